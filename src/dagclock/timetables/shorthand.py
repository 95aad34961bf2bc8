"""Which timetable a plain `schedule=` value stands for."""

from datetime import tzinfo

from dagclock.model.release import Release
from dagclock.model.timetable import Span, Timetable
from dagclock.timetables.cron import Cron
from dagclock.timetables.delta import Delta
from dagclock.timetables.interval import IntervalTimetable
from dagclock.timetables.simple import ContinuousTimetable, NullTimetable, OnceTimetable
from dagclock.timetables.trigger import TriggerTimetable


def timetable_for(schedule: str | Span | None, timezone: tzinfo, release: Release) -> Timetable:
    """Raises `InvalidSchedule` where Airflow would fail to import the DAG.

    >>> from datetime import UTC
    >>> from dagclock.model.release import NEWEST
    >>> [timetable_for("@daily", UTC, version).name for version in NEWEST.values()]
    ['CronDataIntervalTimetable', 'CronTriggerTimetable']
    """
    if schedule is None:
        return NullTimetable()
    if schedule == "@once":
        return OnceTimetable(release)
    if schedule == "@continuous":
        return ContinuousTimetable(release)
    is_cron = isinstance(schedule, str)
    ticks = (
        Cron.of(schedule, timezone, release)
        if isinstance(schedule, str)
        else Delta(schedule, release)
    )
    # Airflow 3 reads the cron setting for timedeltas too.
    has_intervals = release.settings.create_cron_data_intervals or (
        not is_cron and release.timedelta_always_has_intervals
    )
    return IntervalTimetable(ticks, release) if has_intervals else TriggerTimetable(ticks, release)
