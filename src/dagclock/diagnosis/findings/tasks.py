"""Tasks that wait for a run that never comes, or for a retry that there is no time for."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from dagclock.diagnosis.changes import changes_ahead
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.finding import Finding, finding, on_each_release
from dagclock.diagnosis.forecast import Forecast
from dagclock.model.task import Empty, ExternalTask, Sensor, Task
from dagclock.timetables import DagRunInfo, crons_of

# So many coming runs are compared, and a few more after each clock change.
RUNS_COMPARED, RUNS_AFTER_A_CHANGE = 32, 3
MOST_STEPS = 64


class SensorMatch(NamedTuple):
    """For one run, the other DAG's run that its sensor waits for, and that DAG's newest by then."""

    own: DagRunInfo
    awaited: DagRunInfo | None
    newest: DagRunInfo


@on_each_release
def sensors(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    judged = set()
    for task in forecast.dag.tasks:
        awaits = task.operator.awaits if isinstance(task.operator, Sensor) else None
        if not isinstance(awaits, ExternalTask) or (task.line, awaits) in judged:
            continue
        judged.add((task.line, awaits))
        namesakes = dag.deployment.by_id.get(awaits.dag_id, [])
        if len(namesakes) == 1 and (other := namesakes[0].forecasts.get(forecast.release.name)):
            yield from _about_sensor(task, awaits, forecast, other)


def _about_sensor(
    task: Task, awaits: ExternalTask, own: Forecast, other: Forecast
) -> Iterator[Finding]:
    def about(code: str, case: str, **facts: object) -> Finding:
        return finding(code, "warning", task.line, case, other=awaits.dag_id, **facts)

    lacking = [task_id for task_id in awaits.task_ids if task_id not in other.dag.graph.tasks]
    if lacking and not other.dag.unmodelled:
        yield about("sensor-never-matches", "no-task", task_id=lacking[0])
        return
    if other.dag.condition and not (other.first or other.release.asset_runs_have_dates):
        yield about("sensor-never-matches", "no-dates")
        return
    if not (_has_fixed_dates(own) and _has_fixed_dates(other)):
        return
    matches = list(_matches(own, other, awaits.execution_delta))
    deltas = {each.own.logical_date - each.newest.logical_date for each in matches}
    better = deltas.pop() if len(deltas) == 1 and own.dag is not other.dag else None
    if misses := [each.own for each in matches if not each.awaited]:
        yield about(
            "sensor-never-matches",
            "never" if len(misses) == len(matches) else "sometimes",
            date=misses[0].logical_date,
            sought=misses[0].logical_date - awaits.execution_delta,
            better=better,
        )
    elif matches and own.dag is not other.dag and all(map(_is_stale, matches)):
        run, awaited, newest = matches[0]
        assert awaited
        times = {"due": run.run_after, "awaited": awaited.run_after, "newest": newest.run_after}
        yield about("sensor-stale-run", "", better=better, **times)


def _is_stale(match: SensorMatch) -> bool:
    """A run that is due at the same instant has not ended, so the one before may be meant."""
    own, awaited, newest = match
    if not awaited or awaited.run_after >= newest.run_after:
        return False
    return newest.run_after < own.run_after or awaited.run_after < newest.logical_date


def _has_fixed_dates(forecast: Forecast) -> bool:
    """With catchup off, a timedelta's dates hang on when the DAG was last held up."""
    dag = forecast.dag
    is_fixed = crons_of(dag.timetable) or (dag.timetable.ticks and dag.catchup and not dag.reparse)
    return bool(is_fixed and forecast.first and not dag.timetable.is_partitioned)


def _matches(own: Forecast, other: Forecast, delta: timedelta) -> Iterator[SensorMatch]:
    """For runs that are far enough ahead for both DAGs to be under way."""
    assert other.first
    since = max(own.now, other.first.run_after + max(delta, timedelta()))
    changes = sorted({c.at for each in (own, other) for c in changes_ahead(each.zone, since)})
    later = (run for run in own.runs_from(since) if run.logical_date >= since)
    runs = [*islice(later, RUNS_COMPARED)]
    runs += (run for at in changes for run in islice(own.runs_from(at), 1, 1 + RUNS_AFTER_A_CHANGE))
    for run in runs:
        sought, latest = run.logical_date - delta, other.dag.restriction.latest
        if run.logical_date >= since and sought <= (latest or sought):
            yield SensorMatch(run, _run_dated(other, sought), next(other.runs_from(run.run_after)))


def _run_dated(forecast: Forecast, date: datetime) -> DagRunInfo | None:
    assert forecast.first
    # A trigger timetable with an interval dates each run this long before it is due.
    lag = (
        forecast.dag.timetable.restricted_date(forecast.first.run_after)
        - forecast.first.logical_date
    )
    near = islice(forecast.runs_from(date + lag), MOST_STEPS)
    earlier = takewhile(lambda run: run.logical_date <= date, near)
    return next((run for run in earlier if run.logical_date == date), None)


@on_each_release
def timeout_before_retry(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    if not (timeout := forecast.dag.dagrun_timeout):
        return
    cut_short = {
        task: fitting
        for task in forecast.dag.tasks
        if not isinstance(task.operator, Empty)
        if (fitting := _retries_within(task, timeout)) < task.retries
    }
    if cut_short:
        task = min(cut_short, key=cut_short.__getitem__)
        yield finding(
            "timeout-before-retry",
            "warning",
            dag.line_of("dagrun_timeout"),
            "some" if cut_short[task] else "none",
            timeout=timeout,
            task_id=task.task_id,
            delay=task.retry_delay,
            retries=task.retries,
            fitting=cut_short[task],
        )


def _retries_within(task: Task, timeout: timedelta) -> int:
    """At the very most: if each try fails at once, and no backoff lengthens a delay."""
    delay = task.retry_delay
    if task.retry_backoff:
        delay = min(delay, task.max_retry_delay or delay)
    return (timeout - timedelta.resolution) // delay if delay > timedelta() else task.retries


CHECKS = (sensors, timeout_before_retry)
