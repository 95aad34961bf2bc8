"""Which timetable a plain `schedule=` value stands for."""

from datetime import tzinfo

from dagclock.timetables.base import Span, Timetable
from dagclock.timetables.cron import Cron
from dagclock.timetables.delta import Delta
from dagclock.timetables.interval import IntervalTimetable
from dagclock.timetables.simple import ContinuousTimetable, NullTimetable, OnceTimetable
from dagclock.timetables.trigger import TriggerTimetable
from dagclock.versions import Version


def timetable_for(schedule: str | Span | None, timezone: tzinfo, version: Version) -> Timetable:
    """Raises `InvalidSchedule` where Airflow would fail to import the DAG.

    >>> from datetime import UTC
    >>> from dagclock.versions import VERSIONS
    >>> [timetable_for("@daily", UTC, version).name for version in VERSIONS.values()]
    ['CronDataIntervalTimetable', 'CronTriggerTimetable']
    """
    if schedule is None:
        return NullTimetable()
    if schedule == "@once":
        return OnceTimetable(version)
    if schedule == "@continuous":
        return ContinuousTimetable(version)
    is_cron = isinstance(schedule, str)
    ticks = Cron(schedule, timezone) if isinstance(schedule, str) else Delta(schedule, version)
    # Airflow 3 reads the cron setting for timedeltas too.
    has_intervals = version.settings.create_cron_data_intervals or (
        not is_cron and version.timedelta_always_has_intervals
    )
    return IntervalTimetable(ticks, version) if has_intervals else TriggerTimetable(ticks, version)
