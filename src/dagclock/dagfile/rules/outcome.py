"""One version's rules applied to one declared DAG: the `Dag` it gives, or why it gives none."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Literal, TypeVar

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import SCHEDULE_NAMES, DagObject
from dagclock.dagfile.declared.record import decides
from dagclock.dagfile.results import ParsedDag, Rejection, Unknown
from dagclock.dagfile.rules.arguments import check_arguments
from dagclock.dagfile.rules.conditions import assets_within
from dagclock.dagfile.rules.notes import Notes, Raises, known, spelled
from dagclock.dagfile.rules.params import check_params
from dagclock.dagfile.rules.periods import dag_period, task_periods
from dagclock.dagfile.rules.schedules import Schedule, schedule_from
from dagclock.dagfile.rules.settings import NotPlayable, seconds, whole
from dagclock.dagfile.rules.tasks import KEY, KEY_ADVICE, outlets_given, tasks_of
from dagclock.errors import InvalidSchedule
from dagclock.interpreter.machine.compute import truth
from dagclock.interpreter.machine.values import Opaque, Value
from dagclock.model.assets import Asset
from dagclock.model.dag import Dag, Unmodelled
from dagclock.timetables import ContinuousTimetable, NullTimetable

T = TypeVar("T")
NOT_PLAYED: dict[str, Literal["runs", "tasks"]] = {
    "fail_fast": "tasks",
    "fail_stop": "tasks",
    "allowed_run_types": "runs",
}
UNKNOWN_ID = "?"


@dataclass
class RuledDag:
    """`parsed` has the `Dag` for now, even if `notes` holds a rejection for its spelling."""

    declared: DagObject
    parsed: ParsedDag
    notes: Notes
    outlets: tuple[Asset, ...]
    unknown_outlets: list[Unknown]
    # Unknowns that do not bear on when this DAG's own runs are due.
    side_unknowns: list[Unknown]
    moving: tuple[str, ...] = ()  # Which of its dates are taken from the clock.


def apply_rules(dag: DagObject, notes: Notes) -> RuledDag:
    given, settings = dag.arguments, notes.release.settings
    side, dates, outlets = notes.apart(), notes.apart(), notes.apart()
    if dag.doubt:
        notes.unknowns.append(decides(dag.doubt, "whether this DAG is made"))
    if cause := dag.altered or given.rest:
        notes.unknowns.append(decides(cause, "the DAG"))
    check_arguments(dag, notes)

    def option(name: str, default: Value, notes: Notes = notes) -> Value:
        if name not in given and not given.rest:
            return default
        with notes.about(name, line := dag.line_of(name)):
            value = known(given.find(name), line)
            return default if value is None else value
        return None

    dag_id = _dag_id(dag, side)
    period = dag_period(dag, dates)
    schedule = _schedule(dag, period.timezone, notes)
    catchup = option("catchup", settings.catchup_by_default and "catchup" not in given)
    most_active = option("max_active_runs", settings.max_active_runs_per_dag)
    most_failed = option("max_consecutive_failed_dag_runs", 0, side)
    paused = option("is_paused_upon_creation", settings.dags_are_paused_at_creation, side)
    if schedule:
        _check_schedule(dag, schedule, catchup, most_active, notes)
    check_params(dag, notes, is_scheduled=bool(schedule and schedule.can_be_scheduled))
    tasks = tasks_of(dag, task_periods(dag, period, dates), outlets)
    notes.unknowns += dates.unknowns
    unknown_outlets = outlets.unknowns + _hidden_outlets(dag, notes)
    for name, reach in NOT_PLAYED.items():
        if given.get(name) not in (None, False):
            notes.unmodelled.append(Unmodelled(dag.line_of(name), f"the DAG's {name}", reach))
    most_tasks = _limit(dag, "max_active_tasks", whole, settings.max_active_tasks_per_dag, notes)
    most_tasks = _limit(dag, "concurrency", whole, most_tasks, notes) or most_tasks
    timeout = _limit(dag, "dagrun_timeout", seconds, None, notes)

    made = Dag(
        dag_id=dag_id,
        timetable=schedule.timetable if schedule else NullTimetable(),
        tasks=tasks,
        dagrun_timeout=timeout or None,
        max_active_tasks=most_tasks,
        catchup=bool(catchup),
        condition=schedule and schedule.condition,
        timezone=period.timezone or UTC,
        start_date=period.start,
        end_date=period.end,
        limit_is_from_setting="max_active_runs" not in given,
        max_active_runs=most_active if isinstance(most_active, int) else 0,
        max_consecutive_failed_dag_runs=most_failed if isinstance(most_failed, int) else 0,
        is_paused_upon_creation=paused is None or bool(paused),
        partitioning=schedule and schedule.partitioning,
        needs_assets_and_time=bool(schedule and schedule.needs_assets_and_time),
        batch_asset_events=schedule and schedule.batch_asset_events,
        unmodelled=tuple(sorted(set(notes.unmodelled))),
        misplaced=dag.misplaced,
    )
    faults = [fault for fault in (*notes.fatal, *notes.invalid) if fault.cause != "spelling"]
    parsed = ParsedDag(
        dag=None if notes.unknowns or faults else made,
        unknowns=_distinct(notes.unknowns),
        timetable=schedule and schedule.timetable,
        condition=made.condition,
        timezone=period.timezone,
        start_date=period.start if dates.unknowns else made.restriction.earliest,
        end_date=period.end if dates.unknowns else made.restriction.latest,
        catchup=None if catchup is None else bool(catchup),
    )
    if dag.altered:
        parsed = ParsedDag(unknowns=parsed.unknowns)
    return RuledDag(
        dag, parsed, notes, made.outlets, unknown_outlets, side.unknowns + outlets.unknowns
    )


def _distinct(unknowns: list[Unknown]) -> tuple[Unknown, ...]:
    """One for each cause, though it may hide several arguments."""
    causes: dict[tuple[int, str], Unknown] = {}
    for unknown in unknowns:
        causes.setdefault((unknown.line, unknown.source or unknown.what), unknown)
    return tuple(sorted(causes.values()))


def _dag_id(dag: DagObject, notes: Notes) -> str:
    with notes.about("dag_id", line := dag.line_of("dag_id")):
        dag_id = known(dag.arguments.find("dag_id"), line)
        if dag_id is None:
            raise Raises(TypeError, "the DAG has no dag_id")
        if not (isinstance(dag_id, str) and KEY.fullmatch(dag_id)):
            kind = notes.own_error if isinstance(dag_id, str) else TypeError
            raise Raises(kind, f"{spelled(dag_id)} is not a dag_id: {KEY_ADVICE}")
        return dag_id
    return UNKNOWN_ID


def _schedule(dag: DagObject, timezone: tzinfo | None, notes: Notes) -> Schedule | None:
    given, name = dag.arguments, dag.schedule_name
    with notes.about("schedule", line := dag.line_of(name), "schedule"):
        if sum(truth(given.get(each)) is True for each in SCHEDULE_NAMES) > 1:
            raise InvalidSchedule("a DAG takes only one of " + ", ".join(SCHEDULE_NAMES))
        value = given[name] if name else given.rest or notes.rules.default_schedule
        return schedule_from(value, timezone or UTC, notes, line)
    return None


def _check_schedule(
    dag: DagObject, schedule: Schedule, catchup: Value, most_active: Value, notes: Notes
) -> None:
    given, airflow = dag.arguments, f"Airflow {notes.release.major}"
    defaults = dag.first_defaults
    has_start = given.find("start_date") or "start_date" in defaults or defaults.rest
    if notes.rules.every_schedule_needs_start_date:
        needs = any(truth(given.get(name)) is True for name in SCHEDULE_NAMES)
        reason = f"{airflow} needs a start_date for a DAG that has a schedule"
    else:
        needs = bool(catchup) and schedule.can_be_scheduled
        reason = f"{airflow} needs a start_date for a DAG with catchup=True"
    if needs and not has_start:
        notes.fatal.append(Rejection(dag.line, reason, "start_date", raises=ValueError))
    continuous = isinstance(schedule.timetable, ContinuousTimetable)
    if continuous and isinstance(most_active, int) and most_active > 1:
        line = dag.line_of(dag.schedule_name)
        notes.fatal.append(Rejection(line, "@continuous needs max_active_runs=1", "schedule"))


def _limit(dag: DagObject, name: str, convert: Callable[[Value], T], default: T, notes: Notes) -> T:
    """A limit on the DAG's tasks. Its runs fall due just the same if that is not known."""
    if (value := dag.arguments.get(name)) is None:
        return default
    try:
        return convert(value)
    except NotPlayable:
        source = (
            f"that hangs on {value.what}" if isinstance(value, Opaque) else f"of {spelled(value)}"
        )
        notes.unmodelled.append(Unmodelled(dag.line_of(name), f"a {name} {source}", "tasks"))
        return default


def _hidden_outlets(dag: DagObject, notes: Notes) -> list[Unknown]:
    """The ways in which assets may be updated, beyond the outlets that can be read."""
    tasks, found = dag.graph.tasks, []
    for cause in (*dag.hidden_tasks, *(task.unseen for task in tasks if task.unseen)):
        found.append(decides(cause, "what its tasks update"))
        notes.unmodelled.append(Unmodelled(cause.line, f"any outlet of {cause.what}", "assets"))
    for outlet in (outlet for task in tasks for outlet in outlets_given(task)):
        if isinstance(outlet, Constructed) and outlet.is_alias:
            found.append(Unknown(outlet.line, "what a task updates depends on an asset alias"))
            notes.unmodelled.append(Unmodelled(outlet.line, "an asset alias", "assets"))
        elif isinstance(outlet, Opaque):
            what = f"an outlet that hangs on {outlet.what}"
            notes.unmodelled.append(Unmodelled(outlet.line, what, "assets"))
    awaited = assets_within(dag.arguments.get("schedule"))
    for asset in (each for each in awaited if each.is_watched):
        found.append(Unknown(asset.line, "an asset is updated by its watchers"))
        notes.unmodelled.append(
            Unmodelled(asset.line, "an asset's watcher, which needs a running triggerer", "runs")
        )
    return found
