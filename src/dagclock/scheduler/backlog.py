"""Counts the runs that catchup makes, without making them."""

from contextlib import suppress
from datetime import datetime

from dagclock.errors import TimetableError
from dagclock.model.dag import Dag
from dagclock.model.limits import MAX_RUNS
from dagclock.timetables import Cron, DagRunInfo, DataInterval, IntervalTimetable

MAX_LISTED = 20_000


def count_due(dag: Dag, first: DagRunInfo, until: datetime) -> int:
    """How many runs catchup makes from `first` to `until`.

    Several crons may share ticks, so past `MAX_LISTED` theirs is a lower bound.
    """
    timetable = dag.timetable
    end = min(until, dag.restriction.latest or until)
    if not timetable.periodic:
        return int(first.run_after <= until)
    match timetable.ticks:
        case [Cron() as cron]:
            return _follow(dag, first, until, cron)
        case [ticks] if isinstance(timetable, IntervalTimetable):
            # end_date bounds the start of an interval, but the tick of a trigger.
            return min(ticks.count(first.run_after, until), ticks.count(first.logical_date, end))
        case [ticks]:
            return ticks.count(first.run_after, end)
    counts = (ticks.count(ticks.round_up(first.run_after), end) for ticks in timetable.ticks)
    most = max(counts, default=0)
    return most if most > MAX_LISTED else _follow(dag, first, until)


def _follow(dag: Dag, first: DagRunInfo, until: datetime, cron: Cron | None = None) -> int:
    """Asks the timetable for each run, but leaps over those of `cron` between clock changes."""
    restriction = dag.restriction._replace(catchup=True)
    end = min(until, restriction.latest or until)
    info: DagRunInfo | None = first
    seen, leapt = set[DagRunInfo](), 0
    with suppress(TimetableError):
        while info and info.run_after <= until and info not in seen and len(seen) <= MAX_RUNS:
            seen.add(info)
            last = info.data_interval
            steps, tick = cron.leap(info.run_after, end) if cron else (0, info.run_after)
            if cron and steps:
                leapt, last = leapt + steps, DataInterval(cron.before(tick), tick)
            info = dag.timetable.next_run(last, restriction, until)
    return len(seen) + leapt
