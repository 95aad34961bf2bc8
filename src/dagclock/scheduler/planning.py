"""Asks a DAG's timetable for the next run, the way Airflow's parser and scheduler do."""

from bisect import bisect_left
from collections.abc import Callable
from datetime import datetime, timedelta
from heapq import merge

from dagclock.errors import TimetableError
from dagclock.model.instants import earliest
from dagclock.model.run import Run
from dagclock.scheduler.decisions import Plan
from dagclock.scheduler.state import DagState
from dagclock.timetables import DagRunInfo
from dagclock.timetables.cron import LONGEST_REPEAT

SECOND = timedelta(seconds=1)
SECONDS_SEARCHED = [2**power for power in range(32)]  # Up to 68 years.


def plan(state: DagState, now: datetime) -> Plan:
    """The next scheduled run, stepping past those that are due but whose date is taken."""
    now = max(now, state.leapt_to or now)
    dag, last = state.dag.parsed_at(now), state.last
    taken: dict[DagRunInfo, Run] = {}
    try:
        while info := dag.timetable.next_run(last, dag.restriction, now):
            in_the_way = state.holder_of(info)
            if not in_the_way or info.run_after > now:
                break
            if info in taken:
                return Plan(None, tuple(taken.items()), stalled=True)
            taken[info] = in_the_way.run
            resumes = state.release.resumes_from_run_in_the_way
            last = in_the_way.run.data_interval if resumes else info.data_interval
    except TimetableError as problem:
        return Plan(None, tuple(taken.items()), error=str(problem))
    holder = state.named_for.get(info.run_after) if info and info.run_after <= now else None
    # On a real clock, no two @continuous runs are due in the same microsecond.
    if holder and not dag.timetable.is_always_due:
        error = f"its next run would also be named {holder.run.run_id}, which crashes the scheduler"
        return Plan(None, tuple(taken.items()), error=error, id_holder=holder.run)
    return Plan(info, tuple(taken.items()))


def next_look(state: DagState, planned: Plan, now: datetime) -> datetime | None:
    """When the plan falls due, or an earlier time at which a new parse gives another."""
    dag, look = state.dag, planned.run and planned.run.run_after
    if dag.catchup or not dag.timetable.periodic:
        return look
    # With catchup off the clock alone moves the plan on, and so ends a stall.
    if planned.taken or planned.error:
        look = earliest(look, _first_other_plan(state, planned, now))
    if look and dag.timetable.may_take_back(state.last):
        look = _first_due_plan(state, now, look) or look
    if dag.timetable.keeps_its_word:
        return look
    return _first_sooner_plan(state, planned, now, look or now + LONGEST_REPEAT) or look


def _first_other_plan(state: DagState, planned: Plan, now: datetime) -> datetime | None:
    def differs(at: datetime) -> bool:
        later = plan(state, at)
        return (later.run, later.taken) != (planned.run, planned.taken)

    start = now.replace(microsecond=0)
    reach = next(filter(differs, (start + seconds * SECOND for seconds in SECONDS_SEARCHED)), None)
    return reach and _first_second(differs, now, reach)


def _first_due_plan(state: DagState, now: datetime, until: datetime) -> datetime | None:
    def is_due(at: datetime) -> bool:
        return bool((run := plan(state, at).run) and run.run_after <= at)

    reach = until - SECOND
    return _first_second(is_due, now, reach) if reach > now and is_due(reach) else None


def _first_second(holds: Callable[[datetime], bool], now: datetime, reach: datetime) -> datetime:
    """A timetable cannot say when it will move on, so search for that second, up to `reach`."""
    start = now.replace(microsecond=0)
    seconds = range((reach - start) // SECOND)
    found = bisect_left(seconds, True, lo=1, key=lambda n: holds(start + n * SECOND))
    return start + found * SECOND


def _first_sooner_plan(
    state: DagState, planned: Plan, now: datetime, until: datetime
) -> datetime | None:
    """Near a clock change, a later parse can find another run that is due by `until`."""
    since = max(now, state.leapt_to or now, state.dag.restriction.earliest or now)
    all_ticks = state.dag.timetable.ticks
    for turn in merge(*(ticks.turns_near_a_change(since, until) for ticks in all_ticks)):
        # No real parse hits a plan that holds for an instant only, so ask a second later.
        later = turn.replace(microsecond=0) + SECOND
        run = plan(state, later).run if later < until else None
        if run and run != planned.run and run.run_after <= until:
            return turn if turn > now and plan(state, turn).run == run else later
    return None
