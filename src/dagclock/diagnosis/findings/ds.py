"""A `ds` that is not the date on the DAG's own clocks."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import islice

from dagclock.diagnosis.changes import changes_ahead
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.context import date_used
from dagclock.diagnosis.findings.finding import Finding, Severity, finding, on_each_release
from dagclock.diagnosis.forecast import Forecast
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT, to_utc, zone_name
from dagclock.timetables import Cron, DagRunInfo, crons_of

DAY = timedelta(days=1)
RUNS_TRIED = 24


@on_each_release
def ds_on_another_day(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    zone, timetable = forecast.zone, forecast.dag.timetable
    if zone_name(zone) == "UTC" or not forecast.runs:
        return
    if timetable.is_always_due or timetable.is_partitioned:
        return
    # Of several runs a day, some are bound to fall on the far side of midnight in UTC.
    is_daily = bool(timetable.event_dates) or any(len(c.wall_clock.times) == 1 for c in dag.crons)
    # In an audit, it matters only where a task is seen to use the date.
    matters = is_daily and (not dag.deployment.is_folder or date_used(dag))
    with suppress(TimetableError, OverflowError):
        for date in (run.logical_date for run in _runs_near_midnight(forecast)):
            if date.date() != date.astimezone(zone).date():
                severity: Severity = "warning" if matters else "note"
                line = dag.line_of("schedule")
                yield finding("ds-other-day", severity, line, date=date, ds=str(date.date()))
                return


def _runs_near_midnight(forecast: Forecast) -> Iterator[DagRunInfo]:
    """Some of the coming runs, on each side of each clock change."""
    timetable, (earliest, latest, _) = forecast.dag.timetable, forecast.dag.restriction
    since, crons = max(forecast.now, earliest or forecast.now), crons_of(timetable)
    for at in (since, *(change.at for change in changes_ahead(forecast.zone, since))):
        for cron in crons:
            for tick in _ends_of_a_day(cron, at):
                yield from islice(timetable.runs_between(tick, latest), 1)
        if not crons:
            yield from islice(forecast.runs_from(at), RUNS_TRIED)


def _ends_of_a_day(cron: Cron, at: datetime) -> tuple[datetime, datetime]:
    """The first and the last tick of the first whole day after `at` that has any."""

    def end_of_day(within: datetime) -> datetime:
        return to_utc(datetime.combine(cron.reading(within) + DAY, time(), cron.timezone))

    first = cron.after(end_of_day(at) - MOMENT)
    return first, cron.before(end_of_day(first))


CHECKS = (ds_on_another_day,)
