"""Sets the scheduler going, and stops it as soon as a question has its answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.instants import YEARS
from dagclock.model.release import Release
from dagclock.model.task import Task
from dagclock.scheduler import Scheduler
from dagclock.scheduler.state import DagState
from dagclock.timetables import ContinuousTimetable, Timetable

# A start_date that follows the clock can put each run off for ever. This many tries see a monthly
# schedule through every length of month.
MOST_PUT_OFF = 13
# A timetable that fails is asked again each time that its answer may have changed.
MOST_RETRIES = 3_000
ENDLESS = timedelta(days=365 * 900)


def installed(
    dags: Sequence[Dag],
    release: Release,
    now: datetime,
    runs_take: timedelta = timedelta(),
    max_runs: int | None = None,
) -> Scheduler:
    """A scheduler that is still down, with these DAGs deployed and unpaused.

    Unless `runs_take` is given, the first run of a `@continuous` DAG does not end.
    """
    scheduler = Scheduler(release, now, max_runs=max_runs)
    scheduler.set_up(False)
    scheduler.deploy(list(dags))
    for dag in dags:
        scheduler.state(dag.dag_id).paused = None  # It takes effect when the scheduler comes up.
        is_continuous = isinstance(dag.timetable, ContinuousTimetable)
        scheduler.runs_take(dag.dag_id, runs_take or ENDLESS * is_continuous)
    return scheduler


def advance(scheduler: Scheduler, until: Callable[[], object]) -> None:
    """Move the clock on until the condition holds, or no run is coming."""
    states = scheduler.dags.values()
    patience = MOST_PUT_OFF if any(state.dag.reparse for state in states) else MOST_RETRIES
    idle = 0
    # A schedule of centuries soon steps off the calendar.
    with suppress(OverflowError):
        while not until() and idle < patience:
            wake = min((state.wake for state in states if state.wake), default=None)
            if not wake or wake <= scheduler.now or wake.year not in YEARS:
                return
            if wake - scheduler.now > ENDLESS / 2 and any(state.working for state in states):
                return
            made = len(scheduler.runs)
            scheduler.run_until(wake)
            idle = 0 if len(scheduler.runs) > made else idle + 1


def may_run_again(scheduler: Scheduler, dag_id: str) -> bool:
    """False once neither the clock nor any chain of assets can bring this DAG another run."""
    waiting, coming = dict(scheduler.dags), set[Asset]()

    def may_run(state: DagState) -> bool:
        condition = None if state.paused else state.dag.condition
        return bool(state.wake or (condition and condition.met_by(coming.union(state.updated))))

    while not may_run(waiting[dag_id]):
        if not (live := [name for name, state in waiting.items() if may_run(state)]):
            return False
        coming.update(asset for name in live for asset in waiting.pop(name).dag.outlets)
    return True


def run_to_next(scheduler: Scheduler, dag_id: str, count: int, most_others: int) -> bool:
    """Move the clock on until the DAG has `count` runs, or will have no more.

    False if the search was given up, because other DAGs make `most_others` runs on the way.
    """
    runs, most = scheduler.state(dag_id).runs, len(scheduler.runs) + count + most_others
    advance(
        scheduler,
        lambda: (
            len(runs) >= count
            or len(scheduler.runs) >= most
            or (len(scheduler.dags) > 1 and not may_run_again(scheduler, dag_id))
        ),
    )
    return len(runs) >= count or len(scheduler.runs) < most


def plain_dag(timetable: Timetable, start_date: datetime, *, catchup: bool) -> Dag:
    """A DAG with nothing but a timetable and a start."""
    return Dag(
        dag_id="dag",
        timetable=timetable,
        tasks=(Task(task_id="task"),),
        start_date=start_date,
        catchup=catchup,
    )


def upstream(dag: Dag, others: Callable[[str], Sequence[Dag]]) -> list[Dag]:
    """`dag`, then each DAG whose updates reach it. `others` gives an asset URI's producers."""
    found = {dag.dag_id: dag}
    waiting = [dag]
    while waiting:
        condition = waiting.pop().condition
        for asset in condition.assets if condition else ():
            fresh = [producer for producer in others(asset.uri) if producer.dag_id not in found]
            found |= {producer.dag_id: producer for producer in fresh}
            waiting += fresh
    return list(found.values())


def producers_among(dags: Sequence[Dag], uri: str) -> list[Dag]:
    return [dag for dag in dags if any(asset.uri == uri for asset in dag.outlets)]


def starting_at(dag: Dag, start: datetime) -> Dag:
    """`dag` with no run before `start`."""
    parse = dag.reparse
    if parse:
        moved = starting_at(replace(parse(start), reparse=None), start)

        def reparse(now: datetime) -> Dag:
            later = replace(parse(now), reparse=None)
            return replace(starting_at(later, start) if now > start else moved, reparse=reparse)

        return replace(moved, reparse=reparse)
    start = max(start, dag.restriction.earliest or start)
    # A task is not held to the new start, since a run can be dated earlier than it is due.
    tasks = tuple(
        task if task.start_date and task.start_date > start else replace(task, start_date=None)
        for task in dag.tasks
    )
    return replace(dag, start_date=start, tasks=tasks)
