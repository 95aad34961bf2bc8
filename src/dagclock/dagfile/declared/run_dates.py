"""Arguments that name a date by the run's own: templates, and `execution_date_fn`.

Each is followed with a date about which nothing is known but how far it has been moved.
"""

import ast
import re
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from dagclock.dagfile.declared.dags import dags_made
from dagclock.dagfile.declared.record import record
from dagclock.errors import DagclockError
from dagclock.interpreter.language.expressions import evaluate
from dagclock.interpreter.language.statements import run
from dagclock.interpreter.libraries.lookup import look_up
from dagclock.interpreter.machine.compute import apply
from dagclock.interpreter.machine.forks import fork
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


def follow_run_dates(state: State, *, later: State) -> None:
    """Puts a `MovedDate` in the place of each argument that is sure to give one.

    `state` has reached the file's end. `later` is a fresh one, in which the arguments are tried.
    """
    wanted = tried = _arguments(state)
    if any(isinstance(value, Function) for value in wanted.values()):
        # A function can change all that the file has made, so it is tried on a second copy.
        run(later)
        tried, later.steps = _arguments(later), 0
    dags = dags_made(state)
    for place, value in tried.items():
        if place in wanted and (found := _try(later, value)):
            dag, task, name = place
            dags[dag].graph.tasks[task].arguments[name] = found
    record(state).depends_on_release |= record(later).depends_on_release
    state.modules.files |= later.modules.files


def _arguments(state: State) -> dict[tuple[int, int, str], Value]:
    """By the number of the DAG, the number of its task, and the argument's name."""
    return {
        (dag_number, task_number, name): task.arguments[name]
        for dag_number, dag in enumerate(dags_made(state))
        for task_number, task in enumerate(dag.graph.tasks)
        for name in ARGUMENTS.get(task.operator, ())
        if name in task.arguments
    }


def _try(state: State, value: Value) -> MovedDate | None:
    """None if it fails, looks at the clock, or makes something that Airflow may refuse."""
    host = record(state)
    made = len(state.made), len(host.constructed)
    state.clock.step, state.uncaught, host.rejections = None, [], {}
    # The path is taken as certain, so that its faults are noted. What it changes is in doubt.
    paths = (partial(_follow, state, value), lambda: None)
    try:
        found = fork(state, state.unknown("when a task runs"), paths, first_is_likely=True)[0]
    except (DagclockError, RecursionError):
        return None
    fails = state.uncaught or (host.rejections and host.release.name in host.rejections)
    is_plain = not (fails or state.clock.step) and made == (len(state.made), len(host.constructed))
    return found if isinstance(found, MovedDate) and is_plain else None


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
