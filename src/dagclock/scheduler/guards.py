"""Stops, early and with the cause, a simulation that would be too long or never end."""

from datetime import datetime

from dagclock.errors import LimitExceeded
from dagclock.model.assets import Asset
from dagclock.model.limits import MAX_RUNS
from dagclock.model.run import Run
from dagclock.scheduler.planning import plan
from dagclock.scheduler.state import DagState

# An "and" can let an update go round a cycle a few times, and then stop it.
SPARE_HOPS = 100
MAX_PUT_OFF = 10_000


def check_run_count(count: int) -> None:
    if count > MAX_RUNS:
        raise LimitExceeded(
            f"this would make {count:,} runs or more; a simulation is limited to {MAX_RUNS:,}"
        )


def check_takes_time(state: DagState, run: Run) -> None:
    """Call before a scheduled run is stored."""
    if not state.dag.timetable.is_always_due:
        return
    if not state.work.duration:
        raise LimitExceeded(
            f"{run.dag_id} is @continuous and its runs take no time, so they would never stop; "
            "give them a duration with runs_take before it is unpaused"
        )
    if not state.tasks_for(run):
        raise LimitExceeded(
            f"{run.dag_id} is @continuous and its runs get no tasks, so they take no time; how "
            "many there are depends on the speed of the scheduler"
        )


def check_no_cycle(asset: Asset, hops: int, dags: int) -> None:
    """Call when a run ends a chain of `hops` asset-triggered runs that took no time."""
    if hops > dags + SPARE_HOPS:
        raise LimitExceeded(
            f"a cycle of assets (through {asset}) triggers runs without end, since they take no "
            "time; break the cycle, or give one of its DAGs a duration with runs_take"
        )


def check_not_put_off(state: DagState) -> None:
    """Call when a parse has moved a run that was about to be made."""
    if state.dag.reparse and state.times_put_off > MAX_PUT_OFF:
        raise LimitExceeded(
            f"a date of {state.dag.dag_id} is taken from the clock, so each parse puts its next "
            f"run off; a simulation is limited to {MAX_PUT_OFF:,} such delays"
        )


def fewest_runs(state: DagState, now: datetime, until: datetime) -> int:
    """A lower bound on the scheduled runs that a DAG, left alone, makes by `until`."""
    dag, (duration, outcome) = state.dag, state.work
    may_pause = outcome == "failed" and dag.max_consecutive_failed_dag_runs
    if state.paused or may_pause or not (first := plan(state, now).run):
        return 0
    start, end = max(first.run_after, now), min(until, dag.restriction.latest or until)
    if not duration:
        return dag.timetable.skip(first, dag.restriction, until).runs
    room = max(0, (end - start) // duration) * dag.max_active_runs
    if dag.timetable.is_always_due:
        return room
    # With catchup off a freed slot may stand idle, for up to as long as a run takes.
    return min(
        dag.timetable.skip(first, dag.restriction, until).runs, room if dag.catchup else room // 2
    )
