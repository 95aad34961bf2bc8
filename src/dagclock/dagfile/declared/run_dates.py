"""Arguments that name a date by the run's own: templates, and `execution_date_fn`.

Each is followed with a date about which nothing is known but how far it has been moved.
"""

import ast
import re
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from dagclock.dagfile.declared.graph import TaskObject
from dagclock.dagfile.declared.record import record
from dagclock.errors import DagclockError
from dagclock.interpreter.language.expressions import evaluate
from dagclock.interpreter.libraries.lookup import look_up
from dagclock.interpreter.machine.compute import apply
from dagclock.interpreter.machine.forks import maybe
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Call, Dict, Method, Model, Names, Scope, Value
from dagclock.interpreter.objects.functions import Function
from dagclock.interpreter.source import parse
from dagclock.model.task import RunDate

TEMPLATE = re.compile(r"\{\{ *([^{}|]{1,200}?) *(\| *ts *)?\}\}")
ARGUMENTS = {
    "ExternalTaskSensor": ("execution_date_fn",),
    "TriggerDagRunOperator": ("logical_date", "execution_date"),
    "DateTimeSensor": ("target_time",),
    "DateTimeSensorAsync": ("target_time",),
}
UNITS = {"weeks", "days", "hours", "minutes", "seconds"}  # Months differ in length.


@dataclass(eq=False)
class MovedDate(Model):
    date: RunDate
    label = "a date of the run"

    def moved(self, sign: int, span: Value) -> Value:
        if type(span) is not timedelta or self.date.name == "ds" or abs(span.days) > 100_000:
            return None
        return MovedDate(replace(self.date, plus=self.date.plus + sign * span))

    def attribute(self, state: State, name: str) -> Value:
        if name in ("add", "subtract"):
            return Method(partial(self._move, 1 if name == "add" else -1))
        return super().attribute(state, name)

    def _move(self, sign: int, state: State, call: Call) -> Value:
        is_plain = not call.args and call.keywords.keys() <= UNITS
        return (is_plain and self.moved(sign, apply(state, timedelta, call))) or call.result()


def follow_run_dates(state: State, task: TaskObject) -> None:
    """Puts a `MovedDate` in the place of each argument that is sure to give one.

    `state` is one of its own, after the file's end, which is when Airflow does this.
    """
    for name in ARGUMENTS.get(task.operator, ()):
        path = partial(_follow, state, task.arguments.get(name))
        try:
            found = maybe(state, state.unknown("when a task runs"), path)
        except (DagclockError, RecursionError):
            continue
        if isinstance(found, MovedDate) and not state.clock.step:
            task.arguments[name] = found
        state.clock.step = None


def _follow(state: State, value: Value) -> Value:
    logical_date = MovedDate(RunDate("logical_date"))
    if isinstance(value, Function):
        # Its other parameters are filled from the context. One with a default may be its own.
        wanted = [name for name in value.parameters[1:] if name not in value.defaults]
        context = Dict(dict.fromkeys(wanted, state.unknown("the task's context")))
        if value.node.args.kwarg:
            context.rest = state.unknown("the task's context")
        return value.call(state, Call([logical_date], context, state.origin()))
    if not (isinstance(value, str) and (template := TEMPLATE.fullmatch(value))):
        return None
    source = parse(template[1].removesuffix(".isoformat()"))
    names = Names(
        {
            "logical_date": logical_date,
            "ts": logical_date,
            "ds": MovedDate(RunDate("ds")),
            "data_interval_start": MovedDate(RunDate("data_interval_start")),
            "data_interval_end": MovedDate(RunDate("data_interval_end")),
            "macros": look_up(state, "datetime"),
        }
    )
    if "execution_date" in value and record(state).release.dag_rules.has_execution_date:
        names["execution_date"] = logical_date
    match source.tree.body:
        case [ast.Expr(expression)]:
            return evaluate(state, Scope(source, names=names), expression)
    return None
