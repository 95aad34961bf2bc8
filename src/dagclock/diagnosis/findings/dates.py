"""What `start_date`, `end_date` and `catchup` do to the runs."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice, pairwise, takewhile

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.cron import never_fires
from dagclock.diagnosis.findings.finding import Finding, Severity, finding, on_each_release
from dagclock.diagnosis.forecast import Forecast
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT
from dagclock.timetables import DagRunInfo, crons_of

LARGE_BACKLOG = 30
MOST_RUNS_AHEAD, FAR_AHEAD = 200, timedelta(weeks=5)
# A start this near is most likely meant.
SOON = timedelta(days=3)


@on_each_release
def large_backlog(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    if forecast.backlog <= LARGE_BACKLOG or not forecast.runs:
        return
    is_given = "catchup" in dag.found.arguments
    yield finding(
        "large-backlog",
        # Most DAGs of a folder have been running for years, and have no backlog.
        "note" if dag.deployment.is_folder else "warning",
        dag.line_of("catchup" if is_given else "start_date"),
        "given" if is_given else "default",
        since=forecast.runs[0].logical_date or forecast.runs[0].run_after,
        backlog=forecast.backlog_facts,
    )


def moving_start(dag: DeployedDag) -> Iterator[Finding]:
    if "start_date" not in dag.found.moving:
        return
    if dag.forecasts:
        yield from _moving_start(dag)
    elif dag.importing:
        is_minor = dag.deployment.is_folder and dag.timetable and not dag.timetable.can_be_scheduled
        yield finding(
            "start-date-moves", "note" if is_minor else "warning", dag.line_of("start_date")
        )


@on_each_release
def _moving_start(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    start, line = forecast.dag.restriction.earliest, dag.line_of("start_date")
    if not start:
        return
    # With catchup off, a run that is missed would be skipped anyway.
    is_minor = dag.deployment.is_folder and not (forecast.dag.catchup and forecast.first)
    severity: Severity = "note" if is_minor else "warning"
    if not forecast.dag.timetable.can_be_scheduled:
        yield finding("start-date-moves", severity, line, "no-schedule", start=start)
    elif forecast.runs and (lost := _overtaken(forecast)):
        is_weekly = len(lost) > 1 and all((b - a).days in (6, 7) for a, b in pairwise(lost))
        weekday = lost[0].astimezone(forecast.zone).weekday() if is_weekly else None
        case = "weekly" if is_weekly else "loses"
        yield finding(
            "start-date-moves", "warning", line, case, start=start, due=lost[0], day=weekday
        )
    elif forecast.runs:
        yield finding("start-date-moves", severity, line, "pause", start=start)
    else:
        yield finding("start-date-moves", "error", line, "never", start=start)


def _overtaken(forecast: Forecast) -> list[datetime]:
    """When the first few runs were due that the moving start_date passes before they are made."""
    dag = forecast.dag
    if all(cron.wall_clock.hours_are_alike for cron in crons_of(dag.timetable)):
        return []
    ahead = islice(forecast.runs_from(forecast.now), MOST_RUNS_AHEAD)
    pairs = list(pairwise(takewhile(lambda run: run.run_after < forecast.now + FAR_AHEAD, ahead)))

    def gap(pair: tuple[DagRunInfo, DagRunInfo]) -> timedelta:
        return pair[1].run_after - pair[0].run_after

    # Parsing the file again is slow, and the run after the longest gap is the first to go.
    longest = max(map(gap, pairs), default=timedelta()) - timedelta(hours=1)
    lost = []
    for before, run in islice((pair for pair in pairs if gap(pair) >= longest), 3):
        then = run.run_after - MOMENT
        with suppress(TimetableError):
            asked = dag.timetable.next_run(
                before.data_interval, dag.parsed_at(then).restriction, then
            )
            if not asked or asked.run_after <= run.run_after:
                break
            lost.append(run.run_after)
    return lost


@on_each_release
def future_start(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    start = forecast.dag.restriction.earliest
    if not start or start <= forecast.now or "start_date" in dag.found.moving:
        return
    wait, line = start - forecast.now, dag.line_of("start_date")
    severity: Severity = "warning" if wait > SOON else "note"
    case = "days" if wait.days else "today"
    yield finding("start-date-future", severity, line, case, start=start, days=wait.days)


@on_each_release
def no_more_runs(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    """The dates that leave a schedule with nothing to come."""
    timetable, backlog = forecast.dag.timetable, forecast.backlog_facts
    start, end, _ = forecast.dag.restriction
    if start and end and end < start:
        yield finding("end-before-start", "error", dag.line_of("end_date"), start=start, end=end)
    elif end and end < forecast.now:
        line = dag.line_of("end_date")
        yield finding("end-date-passed", "warning", line, end=end, backlog=backlog)
    elif (dates := timetable.event_dates) is not None and not forecast.fault:
        line = dag.line_of("schedule")
        if not dates:
            yield finding("events-over", "warning", line, "empty")
        elif dates[-1] < forecast.now:
            yield finding("events-over", "warning", line, last=dates[-1], backlog=backlog)
    elif timetable.can_be_scheduled and not (forecast.runs or forecast.dag.reparse):
        yield from _no_runs(dag, forecast)


def _no_runs(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    if any(never_fires(cron, forecast.now) for cron in dag.crons):
        return
    (start, end, _), most = forecast.dag.restriction, forecast.dag.max_active_runs
    if most < 1:
        argument, case = "max_active_runs", "max_active_runs"
    elif forecast.fault:
        argument, case = "schedule", "fault"
    elif end:
        argument, case = "end_date", "end_date"
    elif not start:
        argument, case = "start_date", "start_date"
    else:
        argument, case = "schedule", "timetable"
    facts = {"start": start, "end": end, "most": most, "cause": forecast.fault}
    yield finding("no-runs", "error", dag.line_of(argument), case, **facts)


CHECKS = (large_backlog, moving_start, future_start, no_more_runs)
