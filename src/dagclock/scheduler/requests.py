"""What a person can ask of one DAG through the API. Each raises `Refused` where the API would."""

from contextlib import suppress
from datetime import datetime, timedelta
from heapq import heapify

from dagclock.errors import Refused, TimetableError
from dagclock.model.instants import MOMENT, spell
from dagclock.model.run import Run, RunType
from dagclock.scheduler.decisions import Note
from dagclock.scheduler.guards import check_run_count
from dagclock.scheduler.state import DagState
from dagclock.timetables import DagRunInfo, NullTimetable, Timetable

FAILED_BACKFILL_LINGERS = timedelta(minutes=2)


def timetabled_run(state: DagState, info: DagRunInfo, run_type: RunType, now: datetime) -> Run:
    # A scheduled run's dates pass through the database, and so into UTC, before it is named.
    date = info.logical_date if state.release.scheduled_id_has_logical_date else info.run_after
    if run_type == "backfill":
        date = state.dag.timetable.as_written(info.run_after)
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
    if not logical_date and state.release.undated_manual_id_ends_at_random:
        run_id += "_…"
    elif run_id in state.manual_run_ids:
        raise Refused(f"{state.dag.dag_id} already has a run with the id {run_id}")
    try:
        interval = logical_date and state.dag.timetable.manual_interval(logical_date)
    except TimetableError as problem:
        raise Refused(str(problem)) from None
    state.manual_run_ids.add(run_id)
    if interval and state.release.manual_run_due_when_interval_ends:
        date = interval.end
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
    _check_backfill(state, first, last, now)
    ended = _ended_runs(state.dag.timetable, first, last, now)
    missing = [info for info in ended if info.logical_date not in state.by_logical_date]
    if not missing:
        state.notes.append(Note(now, "backfill-empty"))
    if not ended and state.release.empty_backfill != "accepted":
        if state.release.empty_backfill == "fails":
            state.backfills_barred_until = now + FAILED_BACKFILL_LINGERS
        raise Refused(
            f"no run of {state.dag.dag_id} from {spell(first)} to {spell(last)} has an ended "
            "interval"
        )
    state.backfill_is_open = True
    return missing


def _check_backfill(state: DagState, first: datetime, last: datetime, now: datetime) -> None:
    dag, release = state.dag, state.release
    if not release.scheduler_runs_backfills:
        raise Refused(f"Airflow {release.major} has no API for backfills, only a command")
    has_no_schedule = isinstance(dag.timetable, NullTimetable) and not dag.condition
    if has_no_schedule or (release.backfill_needs_repeats and not dag.timetable.periodic):
        raise Refused(f"{dag.dag_id} has no repeating schedule, so there is no range to fill")
    if state.backfill_is_open or now <= (state.backfills_barred_until or now - MOMENT):
        raise Refused(f"another backfill of {dag.dag_id} has not finished")
    if first > last and release.empty_backfill == "refused":
        raise Refused("the range ends before it begins")
    if min(first, last) >= now:
        raise Refused("the whole range is in the future")


def _ended_runs(
    timetable: Timetable, first: datetime, last: datetime, now: datetime
) -> list[DagRunInfo]:
    ended = []
    # Airflow logs a timetable's error, and keeps the runs that it has listed so far.
    with suppress(TimetableError):
        for ticks in timetable.ticks:
            check_run_count(ticks.count(ticks.round_up(first), min(last, now)))
        # A @continuous interval ends at the present, so it has never ended.
        for info in () if timetable.is_always_due else timetable.runs_between(first, last):
            if info.data_interval.end >= now:
                break
            ended.append(info)
            check_run_count(len(ended))
    return ended
