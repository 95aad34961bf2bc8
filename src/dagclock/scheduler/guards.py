"""Stops, early and with the cause, a simulation that would be too long or never end."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

from dagclock.errors import LimitExceeded, TimetableError
from dagclock.model.dag import Dag
from dagclock.model.instants import spell
from dagclock.model.limits import MAX_RUNS, MAX_TRIES
from dagclock.model.timetable import TimeRestriction
from dagclock.scheduler.planning import plan
from dagclock.scheduler.rows import Chain, RunRow
from dagclock.scheduler.state import DagState

# An "and" can let an update go round a cycle a few times, and then stop it.
SPARE_HOPS = 100
MAX_PUT_OFF = 10_000
RUNS_SAMPLED = 200


def check_run_count(count: int) -> None:
    if count > MAX_RUNS:
        raise LimitExceeded(
            f"this would make {count:,} runs or more; a simulation is limited to {MAX_RUNS:,}"
        )


def check_try_count(count: int) -> None:
    if count > MAX_TRIES:
        raise LimitExceeded(
            f"this would try tasks {count:,} times or more; a simulation is limited to "
            f"{MAX_TRIES:,}"
        )


def check_takes_time(state: DagState) -> None:
    """Call before a scheduled run is stored."""
    last = state.rows[-1] if state.dag.timetable.is_always_due and state.rows else None
    if not last or last.run.run_type != "scheduled" or last.ended_at != last.run.created_at:
        return
    if not last.tasks:
        raise LimitExceeded(
            f"{last.run.dag_id} is @continuous and its runs get no tasks, so they take no time; "
            "how many there are depends on the speed of the scheduler"
        )
    raise LimitExceeded(
        f"{last.run.dag_id} is @continuous and its runs take no time, so they would never stop; "
        "give them a duration with runs_take before it is unpaused"
    )


def check_backfill_ends(dag: Dag, first: datetime, last: datetime, now: datetime) -> None:
    """Airflow lists every run of the range, also those to come, before it makes any."""
    timetable, whole = dag.timetable, TimeRestriction(first, last, catchup=True)
    if timetable.is_always_due and last >= now:
        raise LimitExceeded(
            f"Airflow would not answer this backfill until {spell(last)}: {dag.dag_id} is "
            "@continuous, so it lists runs for as long as the range lasts"
        )
    if not timetable.can_stall:
        return
    with suppress(TimetableError):
        beyond, start = last + timedelta(days=366), timetable.next_run(None, whole, first)
        listed = timetable.skip(start, whole, beyond) if start else None
        if not (listed and listed.last) or listed.runs > MAX_RUNS:
            return
        again = timetable.next_run(listed.last.data_interval, whole, first)
        if again and again.run_after <= beyond:
            raise LimitExceeded(
                f"Airflow would never answer this backfill of {dag.dag_id}: its timetable keeps "
                f"going back to {spell(again.logical_date)}"
            )


def lengthened(row: RunRow, now: datetime, dags: int) -> Chain:
    """The chain of a run that this one sets off. Raises if it goes round and round at once."""
    length, at_once = row.chain
    at_once = at_once + 1 if row.started_at == now else 0
    if at_once > dags + SPARE_HOPS:
        raise LimitExceeded(
            f"a cycle of assets or triggers (through {row.run.dag_id}) makes runs without end, "
            "since they take no time; break the cycle, or give one of its DAGs a duration with "
            "runs_take"
        )
    return Chain(length + 1, at_once)


def check_not_put_off(state: DagState) -> None:
    """Call when a parse has moved a run that was about to be made."""
    if state.dag.reparse and state.times_put_off > MAX_PUT_OFF:
        raise LimitExceeded(
            f"a date of {state.dag.dag_id} is taken from the clock, so each parse puts its next "
            f"run off; a simulation is limited to {MAX_PUT_OFF:,} such delays"
        )


def check_what_is_coming(states: Collection[DagState], now: datetime, until: datetime) -> None:
    """Raises if the DAGs, going on until then as they have so far, would pass a limit."""
    runs = {state: len(state.rows) + _coming(state, now, until, len(states)) for state in states}
    check_run_count(sum(runs.values()))
    check_try_count(sum(count * _tries_in_a_run(state) for state, count in runs.items()))


def _tries_in_a_run(state: DagState) -> int:
    ended = (row for row in state.rows[-RUNS_SAMPLED:] if row.ended_at)
    return min((sum(ti.tries for ti in row.tasks.values()) for row in ended), default=0)


def _coming(state: DagState, now: datetime, until: datetime, dags: int) -> int:
    """A low estimate of the runs that a DAG has yet to make."""
    dag, recent = state.dag, state.rows[-RUNS_SAMPLED:]
    durations = [row.ended_at - row.run.created_at for row in recent if row.ended_at]
    if state.paused or not durations:
        return 0
    end = min(until, dag.restriction.latest or until)
    if recent[-1].chain.length > dags + SPARE_HOPS:  # It is in a cycle that feeds itself.
        elapsed = now - recent[0].run.created_at
        return max(0, int((end - now) / elapsed * len(recent) / 2)) if elapsed else 0
    may_pause = dag.max_consecutive_failed_dag_runs and any(row.failed_by for row in recent)
    if may_pause or not (first := plan(state, now).run):
        return 0
    due = MAX_RUNS + 1
    if not dag.timetable.is_always_due:
        due = dag.timetable.skip(first, dag.restriction, until).runs
    longest = max(*durations, *(now - row.run.created_at for row in state.running), timedelta())
    if not longest:
        return due
    room = max(0, (end - max(first.run_after, now)) // longest) * dag.max_active_runs
    # With catchup off a freed slot may stand idle, for up to as long as a run takes.
    return min(due, room if dag.catchup or dag.timetable.is_always_due else room // 2)
