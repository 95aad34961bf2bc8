"""A DAG's `params`. Nobody fills in a form for a scheduled run, so each needs a valid default."""

import operator
from datetime import date, time, timedelta
from pathlib import PurePath

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import DagObject
from dagclock.dagfile.results import Rejection
from dagclock.dagfile.rules.notes import Notes, spelled
from dagclock.interpreter.machine.state import ForeignError
from dagclock.interpreter.machine.values import Dict, List, Model, Opaque, Set, Value

JSON_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "array": (List,),
    "object": (Dict,),
}
NUMBER_LIMITS = {"minimum": operator.ge, "maximum": operator.le}
LENGTH_LIMITS = {"minLength": operator.ge, "maxLength": operator.le}
NOT_JSON = date | time | timedelta | PurePath | bytes | Set


def check_params(dag: DagObject, notes: Notes, *, is_scheduled: bool) -> None:
    line = dag.line_of("params")
    for name, value in [*dag.params.items(), *dag.function_params.items()]:
        default, schema = _default_and_schema(value)
        if notes.rules.params_are_json and isinstance(default, NOT_JSON):
            kind = "set" if isinstance(default, Set) else type(default).__name__
            reason = f"the param {name!r} is a {kind}; Airflow 3 takes only what JSON can hold"
            notes.fatal.append(Rejection(line, reason, raises=ForeignError))
        elif is_scheduled and name in dag.params and (fault := _fault(default, schema)):
            reason = f"a DAG with a schedule needs a valid default for each param: {name!r} {fault}"
            notes.fatal.append(Rejection(line, reason, raises=notes.own_error))


def _default_and_schema(param: Value) -> tuple[Value, Dict]:
    """The default is `...` if there is none."""
    if not (isinstance(param, Constructed) and param.kind == "Param"):
        return None if param is ... else param, Dict()
    if param.unknown:
        return param.unknown, Dict()
    schema = param.keywords.get("schema", param.keywords)
    default = param.args[0] if param.args else param.keywords.get("default", ...)
    return default, schema if isinstance(schema, Dict) else Dict()


def _fault(default: Value, schema: Dict) -> str | None:
    """Only the commonest words of JSON Schema are checked."""
    if default is ...:
        return "has none"
    if isinstance(default, Opaque | Model):
        return None
    types = schema.get("type")
    names = List([types]) if isinstance(types, str) else types
    if isinstance(names, List) and _is_known(names) and not _has_type(default, names):
        return f"is {spelled(default)}, which is not of the type {' or '.join(map(str, names))}"
    choices = schema.get("enum")
    is_plain = isinstance(default, str | int | None)
    if is_plain and isinstance(choices, List) and _is_known(choices) and default not in choices:
        return f"is {spelled(default)}, which is not in its enum"
    if isinstance(default, str) and schema.get("format") == "date" and not _is_date(default):
        return f"is {spelled(default)}, which is not a date"
    size: float
    size, limits = (len(default), LENGTH_LIMITS) if isinstance(default, str) else (0, {})
    if isinstance(default, int | float) and not isinstance(default, bool):
        size, limits = default, NUMBER_LIMITS
    for word, holds in limits.items():
        if isinstance(limit := schema.get(word), int | float) and not holds(size, limit):
            return f"is {spelled(default)}, which breaks its {word}"
    return None


def _is_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def _is_known(items: List) -> bool:
    return not items.rest and all(isinstance(item, str | int | float | None) for item in items)


def _has_type(value: Value, names: list[Value]) -> bool:
    kind = int if isinstance(value, float) and value.is_integer() else type(value)
    return any(kind in JSON_TYPES.get(str(name), ()) for name in names)
