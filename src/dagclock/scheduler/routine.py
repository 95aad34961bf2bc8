"""Runs that can only go as the last one did, made without the scheduler's passes."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from dagclock.errors import TimetableError
from dagclock.model.timetable import DagRunInfo, TimeRestriction
from dagclock.scheduler.requests import timetabled_run
from dagclock.scheduler.rows import NO_WORK, RunRow
from dagclock.scheduler.state import DagState


def repeats(state: DagState, now: datetime, until: datetime) -> Iterator[RunRow]:
    """Finished runs of a DAG that is on its own, up to `until` or to where the clocks change.

    Store each before asking for the next.
    """
    if not (state.last and state.last.end == now and _has_just_run_smoothly(state, now)):
        return
    timetable, model = state.dag.timetable, state.rows[-1]
    # None is missed, so catchup makes no difference.
    restriction = TimeRestriction(None, state.dag.restriction.latest, catchup=True)
    with suppress(TimetableError):
        steps, _ = timetable.leap(DagRunInfo(now, state.last), until)
        for _ in range(steps):
            info = timetable.next_run(state.last, restriction, now)
            if not info or state.holder_of(info):
                return
            now = info.run_after
            row = RunRow(timetabled_run(state, info, "scheduled", now), model.graph, model.chain)
            row.state, row.started_at, row.ended_at, row.unfinished = "success", now, now, 0
            for ti in row.tasks.values():
                ti.state, ti.tries, ti.started_at, ti.ended_at = "success", 1, now, now
                ti.note(now)
            yield row


def _has_just_run_smoothly(state: DagState, now: datetime) -> bool:
    """A run came on time and succeeded at once, and nothing sets the later ones apart from it."""
    dag, last = state.dag, state.rows[-1]
    is_held = state.paused or state.is_draining or state.active_runs
    if is_held or dag.condition or dag.reparse or state.work != NO_WORK or state.task_work:
        return False
    if not (last.run.run_type == "scheduled" and last.run.run_after == last.ended_at == now):
        return False
    has_all_tasks = last.graph is dag.graph and len(last.tasks) == len(dag.tasks)
    return has_all_tasks and all(
        ti.state == "success" and ti.task.is_plain and ti.task.end_date == dag.restriction.latest
        for ti in last.tasks.values()
    )
