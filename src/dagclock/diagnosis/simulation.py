"""Sets the scheduler going, and stops it as soon as a question has its answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from dagclock.errors import LimitExceeded
from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.instants import YEARS
from dagclock.model.release import Release
from dagclock.model.task import Empty, Task, TriggerRun
from dagclock.scheduler import DagRecord, Simulation
from dagclock.scheduler.events import Deploy, RunsTake, SchedulerDown
from dagclock.timetables import Timetable

# A start_date that follows the clock can put each run off for ever. This many tries see a monthly
# schedule through every length of month.
MOST_PUT_OFF = 13
# A timetable that fails is asked again each time that its answer may have changed.
MOST_RETRIES = 3_000
LONG_BEFORE = timedelta(days=365)
ENDLESS = timedelta(days=365 * 900)


class Routine(NamedTuple):
    """How far a simulation may go by `run_routine`: to an instant, and to so many runs in all."""

    until: datetime
    runs: int


def deployed(
    dags: Sequence[Dag],
    release: Release,
    now: datetime,
    runs_take: timedelta = timedelta(),
    max_runs: int | None = None,
    *,
    paused: bool = True,
) -> Simulation:
    """A simulation whose scheduler is still down, with these DAGs deployed."""
    simulation = Simulation(release, now, max_runs=max_runs, rest_is_well=True)
    simulation.apply(SchedulerDown())
    simulation.apply(Deploy(tuple(replace(dag, is_paused_upon_creation=paused) for dag in dags)))
    plan_work(simulation, dags, runs_take)
    return simulation


def plan_work(
    simulation: Simulation, dags: Sequence[Dag], runs_take: timedelta = timedelta()
) -> None:
    """Unless `runs_take` is given, the first run of a `@continuous` DAG does not end."""
    for dag in dags:
        if runs_take or dag.timetable.is_always_due:
            simulation.apply(RunsTake(dag.dag_id, runs_take or ENDLESS))


def installed(
    dags: Sequence[Dag],
    release: Release,
    now: datetime,
    runs_take: timedelta = timedelta(),
    max_runs: int | None = None,
) -> Simulation:
    """The same with the DAGs unpaused, so that they set off together at `SchedulerUp`."""
    return deployed(dags, release, now, runs_take, max_runs, paused=False)


def since_their_start(
    dags: Sequence[Dag],
    release: Release,
    now: datetime,
    max_runs: int | None = None,
    runs_take: timedelta = timedelta(),
) -> Simulation:
    """The same, just before the first start_date; for a DAG with no fixed one, a year ago."""
    starts = [(None if d.reparse else d.restriction.earliest) or now - LONG_BEFORE for d in dags]
    return installed(dags, release, min([now, *starts]) - timedelta(seconds=1), runs_take, max_runs)


def check_within(simulation: Simulation, max_runs: int | None, at: datetime) -> None:
    """Raises `LimitExceeded` if the scheduler had made that many runs by `at`."""
    runs = simulation.runs
    if max_runs and len(runs) >= max_runs and runs[-1].created_at <= at:
        raise LimitExceeded(f"this needs more runs than the limit of {max_runs:,}")


def advance(
    simulation: Simulation, until: Callable[[], object], routine: Routine | None = None
) -> None:
    """Move the clock on until the condition holds, or no run is coming."""
    records = simulation.dags.values()
    patience = MOST_PUT_OFF if any(record.dag.reparse for record in records) else MOST_RETRIES
    idle = 0
    # A schedule of centuries soon steps off the calendar.
    with suppress(OverflowError):
        while not until() and idle < patience:
            wake = simulation.next_wake
            if not wake or wake <= simulation.now or wake.year not in YEARS:
                return
            if wake - simulation.now > ENDLESS / 2 and any(
                record.active_runs for record in records
            ):
                return
            made, is_for_a_run = len(simulation.runs), any(r.wake == wake for r in records)
            if routine:
                simulation.run_routine(routine.until, routine.runs - made)
            if len(simulation.runs) == made:
                simulation.run_until(wake)
            if len(simulation.runs) > made:
                idle = 0
            elif is_for_a_run:
                idle += 1


def may_run_again(simulation: Simulation, dag_id: str) -> bool:
    """False once neither the clock nor any other DAG can bring this one another run."""
    waiting, triggered = dict(simulation.dags), set[str]()
    # An update with a partition key reaches only a partitioned DAG, and the other way round.
    coming: dict[bool, set[Asset]] = {False: set(), True: set()}

    def may_run(record: DagRecord) -> bool:
        condition = None if record.paused else record.dag.condition
        heard = coming[bool(record.dag.partitioning)]
        is_met = condition and condition.met_by(heard.union(record.updated))
        return bool(record.wake or record.active_runs or is_met or record.dag.dag_id in triggered)

    while not may_run(waiting[dag_id]):
        if not (live := [name for name, record in waiting.items() if may_run(record)]):
            return False
        for dag in [waiting.pop(name).dag for name in live]:
            coming[has_keys(dag)].update(dag.outlets)
            triggered.update(
                t.operator.dag_id for t in dag.tasks if isinstance(t.operator, TriggerRun)
            )
    return True


def has_keys(dag: Dag) -> bool:
    """Whether the runs that its schedule makes have partition keys."""
    return dag.timetable.is_partitioned or bool(dag.partitioning)


def run_to_next(
    simulation: Simulation,
    dag_id: str,
    count: int,
    most_others: int,
    routine: Routine | None = None,
) -> bool:
    """Move the clock on until the DAG has `count` runs, or will have no more.

    False if the search was given up, because other DAGs make `most_others` runs on the way.
    """
    runs, most = simulation.record(dag_id).runs, len(simulation.runs) + count + most_others
    advance(
        simulation,
        lambda: (
            len(runs) >= count
            or len(simulation.runs) >= most
            or (len(simulation.dags) > 1 and not may_run_again(simulation, dag_id))
        ),
        routine,
    )
    return len(runs) >= count or len(simulation.runs) < most


def plain_dag(timetable: Timetable, start_date: datetime, *, catchup: bool) -> Dag:
    """A DAG with nothing but a timetable and a start."""
    return Dag(
        dag_id="dag",
        timetable=timetable,
        tasks=(Task(task_id="task", operator=Empty()),),
        start_date=start_date,
        catchup=catchup,
    )
