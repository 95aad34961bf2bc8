"""What a person can ask of one DAG through the API. Each raises `Refused` where the API would."""

from contextlib import suppress
from datetime import datetime
from heapq import heapify

from dagclock.errors import Refused, TimetableError
from dagclock.model.instants import spell
from dagclock.model.run import Run, RunType
from dagclock.scheduler.decisions import Note
from dagclock.scheduler.guards import check_run_count
from dagclock.scheduler.state import DagState
from dagclock.timetables import DagRunInfo


def timetabled_run(state: DagState, info: DagRunInfo, run_type: RunType, now: datetime) -> Run:
    # A scheduled run's dates pass through the database, and so into UTC, before it is named.
    is_backfill = run_type == "backfill"
    date = state.dag.timetable.as_written(info.run_after) if is_backfill else state.date_of(info)
    return Run(
        number=len(state.rows),
        dag_id=state.dag.dag_id,
        run_id=f"{run_type}__{date.isoformat()}",
        run_type=run_type,
        logical_date=info.logical_date,
        data_interval_start=info.data_interval.start,
        data_interval_end=info.data_interval.end,
        run_after=info.run_after,
        created_at=now,
    )


def trigger(state: DagState, logical_date: datetime | None, now: datetime) -> Run:
    """A manual run, not yet stored."""
    date = now
    if state.release.every_run_has_logical_date:
        date = logical_date = logical_date or now
    if logical_date in state.by_logical_date:
        raise Refused(f"{state.dag.dag_id} already has a run dated {spell(logical_date)}")
    run_id = f"manual__{date.isoformat()}"
    if run_id in state.manual_run_ids:
        raise Refused(f"{state.dag.dag_id} already has a run with the id {run_id}")
    try:
        interval = logical_date and state.dag.timetable.manual_interval(logical_date)
    except TimetableError as problem:
        raise Refused(str(problem)) from None
    state.manual_run_ids.add(run_id)
    return Run(
        number=len(state.rows),
        dag_id=state.dag.dag_id,
        run_id=run_id,
        run_type="manual",
        logical_date=logical_date,
        data_interval_start=interval.start if interval else None,
        data_interval_end=interval.end if interval else None,
        run_after=date,
        created_at=now,
    )


def clear(state: DagState, logical_date: datetime, now: datetime) -> None:
    """Have a run's tasks done again. Its dates stay as they are."""
    row = state.by_logical_date.get(logical_date)
    if not row:
        raise Refused(f"{state.dag.dag_id} has no run dated {spell(logical_date)}")
    if not row.has_tasks:
        return
    if row.ended_at:
        row.state, row.started_at, row.ended_at = "queued", None, None
        state.enqueue(row)
    elif any(entry.row is row for entry in state.working):
        state.working = [entry for entry in state.working if entry.row is not row]
        heapify(state.working)
        state.push(state.awaiting_date, now, row, state.work)


def backfill(state: DagState, first: datetime, last: datetime, now: datetime) -> list[DagRunInfo]:
    """The runs that a backfill with default options asks for."""
    dag_id, timetable = state.dag.dag_id, state.dag.timetable
    if not state.release.scheduler_runs_backfills:
        raise Refused(f"Airflow {state.release.major} has no API for backfills, only a command")
    if not timetable.periodic:
        raise Refused(f"{dag_id} has no repeating schedule, so there is no range to fill")
    if state.backfill_is_open:
        raise Refused(f"another backfill of {dag_id} has not finished")
    if first > last:
        raise Refused("the range ends before it begins")
    if first >= now:
        raise Refused("the whole range is in the future")
    ended = []
    # Airflow logs a timetable's error, and keeps the runs that it has listed so far.
    with suppress(TimetableError):
        for ticks in timetable.ticks:
            check_run_count(ticks.count(ticks.round_up(first), min(last, now)))
        for info in timetable.runs_between(first, last):
            if info.data_interval.end >= now:
                break
            ended.append(info)
            check_run_count(len(ended))
    missing = [info for info in ended if info.logical_date not in state.by_logical_date]
    if not missing:
        state.notes.append(Note(now, "backfill-empty"))
    if not ended:
        raise Refused(
            f"no run of {dag_id} from {spell(first)} to {spell(last)} has an ended interval"
        )
    state.backfill_is_open = True
    return missing
