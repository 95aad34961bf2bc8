"""What a task does, where that is about scheduling: sensors, triggers and their like."""

from datetime import datetime, time, timedelta
from functools import partial
from typing import Literal

from dagclock.dagfile.declared.run_dates import MovedDate
from dagclock.dagfile.rules.settings import (
    NotPlayable,
    TaskArguments,
    one_of,
    seconds,
    span,
    text,
    texts,
)
from dagclock.errors import Unknowable
from dagclock.interpreter.libraries.dates import parse_date
from dagclock.interpreter.machine.values import Value
from dagclock.model.instants import YEARS, to_utc, zone
from dagclock.model.task import (
    DateAndTime,
    Empty,
    ExternalTask,
    LatestOnly,
    RunDate,
    Sensor,
    TimeAfterInterval,
    TimeOfDay,
    TriggerRun,
)

MINUTE = timedelta(seconds=60)
NOT_PLAYED = ("SubDagOperator", "ExternalTaskMarker", "WaitSensor", "DayOfWeekSensor")
Mode = Literal["poke", "reschedule", "deferrable"]
Awaited = ExternalTask | TimeOfDay | TimeAfterInterval | DateAndTime | None


def operator_of(arguments: TaskArguments) -> Sensor | TriggerRun | LatestOnly | Empty | None:
    task = arguments.task
    if task.operator in NOT_PLAYED:
        arguments.not_played(f"what {task.operator} does")
    if task.operator in ("EmptyOperator", "DummyOperator"):
        # With one of these, it goes to a worker like any other task.
        callbacks = map(arguments.given.get, ("on_execute_callback", "on_success_callback"))
        return None if any(callbacks) else Empty()
    if task.is_sensor:
        return _sensor(arguments)
    if task.operator not in ("LatestOnlyOperator", "TriggerDagRunOperator"):
        return None
    if task.own_work:
        arguments.not_played(f"what a subclass of {task.operator} does")
    return LatestOnly() if task.operator == "LatestOnlyOperator" else _trigger(arguments)


def _sensor(arguments: TaskArguments) -> Sensor:
    task, settings = arguments.task, arguments.notes.release.settings
    name = task.operator.removesuffix("Async")
    awaits = AWAITED[name](arguments) if name in AWAITED else None
    if name in AWAITED and (task.own_work or not awaits):
        arguments.not_played(f"what this {name} waits for")
        awaits = None
    arguments.note_any_of("exponential_backoff", "silent_fail", "never_fail", "start_from_trigger")
    mode: Mode = arguments.read("mode", one_of("poke", "reschedule"), "poke")
    # A sensor that the file has written has no such argument.
    can_defer = not task.own_work and name not in ("sensor", "PythonSensor", "DateTimeSensor")
    if name != task.operator or (
        can_defer and arguments.read("deferrable", bool, settings.default_deferrable)
    ):
        mode = "deferrable"
    poke_interval = arguments.read("poke_interval", seconds, MINUTE)
    if name == "ExternalTaskSensor" and mode == "deferrable":
        default = arguments.notes.rules.deferred_poll_interval or poke_interval
        poke_interval = arguments.read("poll_interval", seconds, default)
    return Sensor(
        awaits=awaits,
        mode=mode,
        poke_interval=poke_interval,
        timeout=arguments.read("timeout", seconds, timedelta(seconds=settings.default_timeout)),
        soft_fail=arguments.read("soft_fail", bool, False),
    )


def _external_task(arguments: TaskArguments) -> Awaited:
    given, read = arguments.given, arguments.read
    dag_id = read("external_dag_id", text, None)
    task_id = read("external_task_id", text, None)
    task_ids = (task_id,) if task_id else read("external_task_ids", texts, None)
    delta = read("execution_delta", span, None)
    if isinstance(moved := given.get("execution_date_fn"), MovedDate):
        delta = -moved.date.plus
    names_tasks = given.get("external_task_id") or given.get("external_task_ids")
    moves_date = given.get("execution_delta") or given.get("execution_date_fn")
    if (names_tasks and task_ids is None) or (moves_date and delta is None):
        return None
    if not dag_id or given.get("external_task_group_id"):
        return None
    return ExternalTask(
        dag_id=dag_id,
        task_ids=task_ids or (),
        execution_delta=delta or timedelta(),
        allowed_states=read("allowed_states", texts, ()) or ("success",),
        skipped_states=read("skipped_states", texts, ()),
        failed_states=read("failed_states", texts, ()),
        check_existence=read("check_existence", bool, False),
    )


def _time_of_day(arguments: TaskArguments) -> Awaited:
    target = arguments.given.get("target_time")
    return TimeOfDay(target) if isinstance(target, time) and not target.tzinfo else None


def _time_after_interval(arguments: TaskArguments) -> Awaited:
    delta = arguments.read("delta", span, None)
    return None if delta is None else TimeAfterInterval(delta)


def _date_and_time(arguments: TaskArguments) -> Awaited:
    target = _date(arguments, "target_time")
    return DateAndTime(target) if target else None


AWAITED = {
    "ExternalTaskSensor": _external_task,
    "TimeSensor": _time_of_day,
    "TimeDeltaSensor": _time_after_interval,
    "DateTimeSensor": _date_and_time,
}


def _date(arguments: TaskArguments, name: str) -> datetime | RunDate | None:
    if isinstance(moved := arguments.given.get(name), MovedDate):
        return moved.date
    return arguments.read(name, partial(_instant, arguments), None)


def _instant(arguments: TaskArguments, value: Value) -> datetime:
    home = zone(arguments.notes.release.settings.default_timezone)
    try:
        at = parse_date(value, home) if isinstance(value, str) else value
    except (Unknowable, ValueError):
        raise NotPlayable from None
    if not (isinstance(at, datetime) and at.year in YEARS):
        raise NotPlayable
    return to_utc(at if at.tzinfo else at.replace(tzinfo=home))


def _trigger(arguments: TaskArguments) -> TriggerRun | None:
    given, read, rules = arguments.given, arguments.read, arguments.notes.rules
    if not (dag_id := read("trigger_dag_id", text, None)):
        return None
    name = "logical_date"
    if given.get("execution_date") is not None and rules.has_execution_date:
        name = "execution_date"
    has_no_date = rules.triggers_without_date and name in given and given[name] is None
    waits = read("wait_for_completion", bool, False)
    arguments.note_any_of("trigger_run_id", "run_after", "fail_when_dag_is_paused", "durable")
    defers = waits and read("deferrable", bool, arguments.notes.release.settings.default_deferrable)
    return TriggerRun(
        dag_id=dag_id,
        logical_date=None if has_no_date else _date(arguments, name) or "now",
        reset_dag_run=read("reset_dag_run", bool, False),
        skip_when_already_exists=read("skip_when_already_exists", bool, False),
        wait_for_completion=waits,
        mode="deferrable" if defers else "poke",
        poke_interval=read("poke_interval", seconds, MINUTE),
        allowed_states=read("allowed_states", texts, ()) or ("success",),
        failed_states=read("failed_states", texts, ("failed",)),
    )
