"""Asks a DAG's timetable for the next run, the way Airflow's parser and scheduler do."""

from bisect import bisect_left
from datetime import datetime, timedelta

from dagclock.dag import Dag
from dagclock.errors import TimetableError
from dagclock.scheduler.decisions import Plan
from dagclock.scheduler.run import Run
from dagclock.scheduler.state import DagState
from dagclock.timetables import DagRunInfo

SECOND = timedelta(seconds=1)
SECONDS_SEARCHED = [2**power for power in range(32)]  # Up to 68 years.


def parsed_at(dag: Dag, now: datetime) -> Dag:
    return dag.reparse(now) if dag.reparse else dag


def plan(state: DagState, now: datetime) -> Plan:
    """The next scheduled run, stepping past those that are due but whose date is taken."""
    dag, last = parsed_at(state.dag, now), state.last
    taken: dict[DagRunInfo, Run] = {}
    try:
        while info := dag.timetable.next_run(last, dag.restriction, now):
            in_the_way = state.by_logical_date.get(info.logical_date)
            if not in_the_way or info.run_after > now:
                break
            if info in taken:
                return Plan(None, tuple(taken.items()), stalled=True)
            taken[info] = in_the_way
            resumes = state.version.resumes_from_run_in_the_way
            last = in_the_way.data_interval if resumes else info.data_interval
    except TimetableError as problem:
        return Plan(None, tuple(taken.items()), error=str(problem))
    return Plan(info, tuple(taken.items()))


def next_look(state: DagState, planned: Plan, now: datetime) -> datetime | None:
    """When the plan falls due, or an earlier time at which a new parse gives another."""
    dag, due = state.dag, planned.run and planned.run.run_after
    if dag.catchup or not (planned.taken or planned.error) or not dag.timetable.periodic:
        return due
    # With catchup off the clock alone moves the plan on, and so ends a stall.
    return min(filter(None, [due, _first_other_plan(state, planned, now)]), default=None)


def _first_other_plan(state: DagState, planned: Plan, now: datetime) -> datetime | None:
    """A timetable cannot say when it will move on, so search for that second."""
    start = now.replace(microsecond=0)

    def differs(seconds: int) -> bool:
        later = plan(state, start + seconds * SECOND)
        return (later.run, later.taken) != (planned.run, planned.taken)

    if not (reach := next(filter(differs, SECONDS_SEARCHED), None)):
        return None
    return start + bisect_left(range(reach), True, lo=1, key=differs) * SECOND
