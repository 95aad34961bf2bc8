"""Which operators run their own code, and what stands in for the outside world in the others."""

from collections.abc import Callable
from copy import copy
from datetime import UTC, datetime, timedelta
from math import ceil

import time_machine
from airflow.exceptions import AirflowException, AirflowSkipException

from .installed import worker

MOMENT = timedelta(microseconds=1)
# The modules of the operators that are about scheduling.
PLAYED = (
    "sensors.external_task",
    "sensors.date_time",
    "sensors.time",
    "sensors.time_sensor",
    "sensors.time_delta",
    "operators.trigger_dagrun",
    "operators.latest_only",
)


def is_played(task) -> bool:
    modules = (kind.__module__ for kind in type(task).__mro__)
    is_marker = type(task).__name__ == "ExternalTaskMarker"
    return not is_marker and any(name.endswith(PLAYED) for name in modules)


def is_sensor(task) -> bool:
    return isinstance(task, worker.BaseSensorOperator)


def played(task):
    """A copy to run. A real clock never stands still, so an operator that looks at the very
    instant of a tick, of its target or of its timeout is already past it."""
    task = copy(task)
    if is_sensor(task):
        _look_with(task, type(task).poke)
    elif choose := getattr(type(task), "choose_branch", None):
        vars(task)["choose_branch"] = lambda context: _just_after(choose, context)
    return task


def waiting_until(sensor, ready: datetime, state: str):
    """A copy of any other sensor. Its loop is Airflow's, and its condition is the scenario's."""
    sensor = copy(sensor)

    def poke(_sensor, _context) -> bool:
        if datetime.now(UTC) < ready:
            return False
        if state != "success":
            raise (AirflowException if state == "failed" else AirflowSkipException)(state)
        return True

    def execute(context, **_event):
        running = context["task"]
        if getattr(running, "deferrable", False) and not poke(running, context):
            now, step = datetime.now(UTC), timedelta(seconds=running.poke_interval)
            trigger = worker.DateTimeTrigger(now + ceil((ready - now) / step) * step)
            timeout = timedelta(seconds=running.timeout)
            running.defer(trigger=trigger, method_name="execute", timeout=timeout)
        return worker.BaseSensorOperator.execute(running, context)

    _look_with(sensor, poke)
    vars(sensor).update(execute=execute, template_fields=(), start_from_trigger=False)
    return sensor


def _look_with(sensor, poke: Callable) -> None:
    def look(context):
        running = context["task"]
        if not getattr(running, "deferrable", False):
            vars(running)["timeout"] = sensor.timeout - MOMENT.total_seconds()
        return _just_after(poke, context)

    vars(sensor)["poke"] = look


def _just_after(method: Callable, context):
    with time_machine.travel(datetime.now(UTC) + MOMENT, tick=False):
        return method(context["task"], context)
