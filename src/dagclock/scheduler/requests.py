"""What a person can ask of one DAG through the API. Each raises `Refused` where the API would."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from dagclock.errors import Refused, TimetableError
from dagclock.model.dag import Dag
from dagclock.model.instants import spell
from dagclock.model.release import Release
from dagclock.model.run import Run, RunType
from dagclock.scheduler.decisions import Note
from dagclock.scheduler.guards import check_backfill_ends, check_run_count
from dagclock.scheduler.rows import RunRow
from dagclock.scheduler.state import DagState
from dagclock.timetables import DagRunInfo, NullTimetable, Timetable

FAILED_BACKFILL_LINGERS = timedelta(minutes=2)


def timetabled_run(state: DagState, info: DagRunInfo, run_type: RunType, now: datetime) -> Run:
    if partition := state.dag.timetable.partition(
        info.run_after, of_backfill=run_type == "backfill"
    ):
        return Run(
            number=len(state.rows),
            dag_id=state.dag.dag_id,
            run_id=f"{run_type}__{info.run_after.isoformat()}__{partition.key}__…",
            run_type=run_type,
            run_after=info.run_after,
            created_at=now,
            partition_key=partition.key,
        )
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


def trigger(
    state: DagState, logical_date: datetime | None, now: datetime, key: str | None = None
) -> Run:
    """A manual run, not yet stored. `key` is its partition's."""
    release, dag, named_for = state.release, state.dag, now
    check_has_partitions(release, key)
    if key is not None and release.checks_triggered_key:
        _check_key(dag, key)
    if release.every_run_has_logical_date:
        named_for = logical_date = logical_date or now
    run_id = manual_id(named_for)
    if dag.timetable.is_partitioned:
        run_id += "__…"
    elif not logical_date and release.undated_manual_id_ends_at_random:
        run_id += "_…"
    run = _manual_run(state, run_id, logical_date, logical_date, now)
    if run.data_interval_end and release.manual_run_due_when_interval_ends:
        return replace(run, run_after=run.data_interval_end)
    return replace(run, run_after=named_for, partition_key=key)


def _check_key(dag: Dag, key: str) -> None:
    try:
        if not (dag.partitioning and dag.condition):
            dag.timetable.check_key(key)
            return
        for asset in dag.condition.assets:
            dag.partitioning.mapper_for(asset).check_own(key)
    except (TimetableError, ValueError) as problem:
        raise Refused(f"{dag.dag_id} takes no such partition key: {problem}") from None


def check_has_partitions(release: Release, key: str | None) -> None:
    if key is not None and not release.has_partitions:
        raise Refused(f"{release} has no partitions")


def trigger_from_task(state: DagState, logical_date: datetime | None, now: datetime) -> Run:
    """The run that a `TriggerDagRunOperator` asks for, not yet stored."""
    if not state.release.operators_come_from_provider:
        return trigger(state, logical_date, now)
    run_id = manual_id(logical_date) if logical_date else f"{manual_id(now)}_…"
    # Whatever its logical date, it gets the interval of a run triggered for the present.
    run = _manual_run(state, run_id, logical_date, logical_date and now, now)
    return replace(run, run_type=state.release.triggered_run_type)


def manual_id(date: datetime) -> str:
    return f"manual__{date.isoformat()}"


def _manual_run(
    state: DagState,
    run_id: str,
    logical_date: datetime | None,
    interval_for: datetime | None,
    now: datetime,
) -> Run:
    if logical_date in state.by_logical_date:
        raise Refused(f"{state.dag.dag_id} already has a run dated {spell(logical_date)}")
    if run_id in state.manual_run_ids and not run_id.endswith("…"):
        raise Refused(f"{state.dag.dag_id} already has a run with the id {run_id}")
    try:
        interval = interval_for and state.dag.timetable.manual_interval(interval_for)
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
        run_after=now,
        created_at=now,
    )


def find(state: DagState, run: datetime | str) -> RunRow:
    """A run by its logical date, or the first with this id."""
    if isinstance(run, datetime):
        row, words = state.by_logical_date.get(run), f"dated {spell(run)}"
    else:
        row, words = next((r for r in state.rows if r.run.run_id == run), None), repr(run)
    if not row:
        raise Refused(f"{state.dag.dag_id} has no run {words}")
    return row


def backfill(state: DagState, first: datetime, last: datetime, now: datetime) -> list[DagRunInfo]:
    """The runs that a backfill with default options asks for."""
    _check_backfill(state, first, last, now)
    ended = _ended_runs(state.dag.timetable, first, last, now)
    check_backfill_ends(state.dag, first, last, now)
    missing = _missing(state, ended, now)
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


def _missing(state: DagState, infos: list[DagRunInfo], now: datetime) -> list[DagRunInfo]:
    keys, missing = {row.run.partition_key for row in state.rows}, []
    ids = {row.run.run_id for row in state.rows}
    for info in infos:
        partition = state.dag.timetable.partition(info.run_after, of_backfill=True)
        # After a change of schedule, an earlier backfill's run can have the id but another date.
        run_id = timetabled_run(state, info, "backfill", now).run_id
        if not (partition.key in keys if partition else state.holder_of(info) or run_id in ids):
            missing.append(info)
            keys.add(partition and partition.key)
    return missing


def _check_backfill(state: DagState, first: datetime, last: datetime, now: datetime) -> None:
    dag, release = state.dag, state.release
    if not release.scheduler_runs_backfills:
        raise Refused(f"Airflow {release.major} has no API for backfills, only a command")
    has_no_schedule = isinstance(dag.timetable, NullTimetable) and not dag.condition
    if has_no_schedule or (release.backfill_needs_repeats and not dag.timetable.periodic):
        raise Refused(f"{dag.dag_id} has no repeating schedule, so there is no range to fill")
    if state.backfill_is_open or state.backfills_barred_until:
        raise Refused(f"another backfill of {dag.dag_id} has not finished")
    if any(task.depends_on_past for task in dag.tasks):
        raise Refused("with depends_on_past, a backfill must be told to run old dates again")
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
            if info.data_interval.end >= now and not timetable.is_partitioned:
                break
            ended.append(info)
            check_run_count(len(ended))
    return ended
