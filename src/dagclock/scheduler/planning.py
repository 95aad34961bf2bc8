"""Asks a DAG's timetable for the next run, the way Airflow's parser and scheduler do."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

from dagclock.dag import Dag
from dagclock.errors import TimetableError
from dagclock.limits import MAX_RUNS
from dagclock.scheduler.decisions import Plan
from dagclock.scheduler.run import Run
from dagclock.scheduler.state import DagState
from dagclock.timetables import Cron, DagRunInfo, DataInterval, IntervalTimetable, Ticks

RETRY = timedelta(minutes=1)
MAX_LISTED = 20_000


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


def next_look(dag: Dag, planned: Plan, now: datetime) -> datetime | None:
    """When the plan falls due, or an earlier time at which a new parse may give another."""
    due = planned.run and planned.run.run_after
    if dag.catchup or not (planned.taken or planned.error):
        return due
    # With catchup off the clock alone moves the plan on, and so ends a stall.
    looks = [_next_move(ticks, dag, now) for ticks in dag.timetable.ticks]
    return min(filter(None, [due, *looks]), default=None)


def _next_move(ticks: Ticks, dag: Dag, now: datetime) -> datetime | None:
    try:
        ticks.before(now), ticks.after(now)
    except TimetableError:
        return None  # A date such as February 30, which no later parse will find.
    try:
        move = ticks.after(ticks.after(ticks.latest_closed_start(now, dag.restriction.earliest)))
    except TimetableError:
        move = now
    if move > now:
        return move
    # A cron recovers once the clock change is past. A span that fails now always will.
    return now + RETRY if isinstance(ticks, Cron) else None


def count_due(dag: Dag, first: DagRunInfo, until: datetime) -> int:
    """How many runs catchup makes from `first` to `until`, without listing them if it can.

    Several crons may share ticks, so past `MAX_LISTED` theirs is a lower bound.
    """
    timetable, latest = dag.timetable, dag.restriction.latest
    if not timetable.periodic:
        return int(first.run_after <= until)
    counts = [ticks.count(ticks.round_up(first.run_after), until) for ticks in timetable.ticks]
    if latest:
        # end_date bounds the start of an interval, but the tick of a trigger.
        bounded = (
            first.logical_date if isinstance(timetable, IntervalTimetable) else first.run_after
        )
        counts = [
            min(count, ticks.count(ticks.round_up(bounded), latest))
            for count, ticks in zip(counts, timetable.ticks, strict=True)
        ]
    if len(counts) == 1 or max(counts, default=0) > MAX_LISTED:
        return max(counts)
    return sum(1 for _ in islice(_runs_from(dag, first, until), MAX_RUNS + 1))


def _runs_from(dag: Dag, first: DagRunInfo, until: datetime) -> Iterator[DagRunInfo]:
    restriction = dag.restriction._replace(catchup=True)
    info: DagRunInfo | None = first
    last: DataInterval | None = None
    with suppress(TimetableError):
        while info and info.run_after <= until and not (last and info.data_interval <= last):
            yield info
            last = info.data_interval
            info = dag.timetable.next_run(last, restriction, until)
