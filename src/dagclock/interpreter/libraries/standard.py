"""The parts of Python and its standard library that files commonly compute their arguments with."""

import builtins
import itertools
import posixpath
from collections.abc import Callable, Iterable
from functools import partial, reduce
from pathlib import PurePosixPath

from dagclock.interpreter.machine.compute import apply, compute, pure, truth
from dagclock.interpreter.machine.containers import as_set, copied, items_of, listed, merged
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Behaviour,
    Call,
    Dict,
    Imported,
    List,
    Method,
    Opaque,
    Scalar,
    Set,
    Stream,
    Value,
)
from dagclock.interpreter.objects.calls import invoke
from dagclock.interpreter.objects.classes import Descriptor, as_dataclass
from dagclock.interpreter.objects.functions import Function, Partial

PLAIN_TYPES = {f"builtins.{kind.__name__}": kind for kind in (str, int, float, bool, dict, list)}


class Suppressor(Opaque):
    """What `contextlib.suppress` gives."""


def simple(function: Callable[..., Value], *counts: int) -> Behaviour:
    """A function of the state and of `counts` positional arguments, which may be partly known."""

    def behave(state: State, call: Call) -> Value:
        if len(call.args) not in counts or call.more or call.keywords or call.keywords.rest:
            return call.result()
        return function(state, *call.args)

    return behave


def _length(state: State, value: Value) -> Value:
    if isinstance(value, Dict):
        return value.doubt or len(value)
    if isinstance(value, List | tuple):
        return getattr(value, "rest", None) or len(value)
    return compute(state, len, value)


def _tuple(state: State, value: Value = ()) -> Value:
    items = items_of(state, value)
    return items if items.rest or isinstance(items, Set) else tuple(items)


def _in_step(combine: Callable[..., Iterable[Value]]) -> Behaviour:
    """`zip` and its like, which need every item's place."""

    def behave(state: State, call: Call) -> Value:
        columns = [items_of(state, value) for value in call.args]
        if call.more or any(column.rest or isinstance(column, Set) for column in columns):
            unknown = next((column.rest for column in columns if column.rest), call.result())
            return unknown.derive(*columns)
        made = Stream()
        for item in combine(*columns):
            state.spend(1)
            made.append(item)
        return made if call.keywords.keys() <= {"strict"} else call.result()

    return behave


def _enumerate(state: State, call: Call) -> Value:
    start = call.args[1] if call.args[1:] else call.keywords.find("start", 0)
    if not call.args or not isinstance(start, int):
        return call.result()
    numbered = _in_step(lambda items: enumerate(items, start))
    return numbered(state, Call(call.args[:1], Dict(), call.origin))


def _over_items(function: Callable[..., object]) -> Behaviour:
    """`sorted` and its like, to which the order of a set does not matter."""

    def behave(state: State, call: Call) -> Value:
        if len(call.args) != 1:
            return apply(state, function, call)
        items = items_of(state, call.args[0])
        return apply(state, function, call.with_args(listed(items, items.rest)))

    return behave


def _reduce(state: State, function: Value, values: Value, *start: Value) -> Value:
    items = items_of(state, values)
    if items.rest or isinstance(items, Set) or not (start or items):
        return (items.rest or state.unknown("reduce(...)")).derive(*items, *start)
    return reduce(
        lambda *pair: invoke(state, function, Call([*pair], Dict(), state.origin())),
        [*start, *items],
    )


def _is_instance(state: State, value: Value, kinds: Value) -> Value:
    keys = [getattr(kind, "key", None) for kind in (kinds if type(kinds) is tuple else [kinds])]
    plain = isinstance(value, Scalar | Dict) or type(value) is List
    if plain and all(key in PLAIN_TYPES for key in keys):
        return isinstance(value, tuple(PLAIN_TYPES[str(key)] for key in keys))
    return value.derive() if isinstance(value, Opaque) else state.unknown("isinstance(...)")


def _partial(state: State, call: Call) -> Value:
    if not call.args or call.more:
        return call.result(harmless=False)
    return Partial(call.args[0], call.args[1:], call.keywords)


def _wraps(state: State, wrapped: Value) -> Value:
    def rename(state: State, wrapper: Value) -> Value:
        if isinstance(wrapper, Function):
            wrapper.renamed = getattr(wrapped, "name", state.unknown("a wrapped function"))
            if isinstance(wrapped, Function):
                wrapper.wrapped = wrapped.wrapped or wrapped
        return wrapper

    return Method(simple(rename, 1))


def _describe(kind: str, state: State, function: Value) -> Descriptor:
    return Descriptor(kind, function)


def builtin_exception(value: Value) -> type[BaseException] | None:
    """The exception class that `value` names, if it is built into Python."""
    if isinstance(value, Imported) and value.name.startswith("builtins."):
        found = getattr(builtins, value.name.removeprefix("builtins."), None)
        if isinstance(found, type) and issubclass(found, BaseException):
            return found
    return None


PYTHON_FUNCTIONS: dict[str, Behaviour] = {
    **{f"builtins.{f.__name__}": pure(f) for f in (abs, chr, divmod, float, int, ord, range, str)},
    **{f"builtins.{f.__name__}": _over_items(f) for f in (all, any, max, min, sorted)},
    **{
        f"builtins.{kind}": simple(partial(_describe, kind), 1)
        for kind in ("classmethod", "property", "staticmethod")
    },
    "builtins.bool": simple(lambda state, value=False: truth(value), 0, 1),
    "builtins.dict": lambda state, call: call.more or merged(state, *call.args, call.keywords),
    "builtins.enumerate": _enumerate,
    "builtins.isinstance": simple(_is_instance, 2),
    "builtins.len": simple(_length, 1),
    "builtins.list": simple(lambda state, value=(): items_of(state, value), 0, 1),
    "builtins.reversed": _in_step(lambda *columns: itertools.chain(*map(reversed, columns))),
    "builtins.set": simple(lambda state, value=(): as_set(state, items_of(state, value)), 0, 1),
    "builtins.tuple": simple(_tuple, 0, 1),
    "builtins.zip": _in_step(zip),
    "contextlib.suppress": lambda state, call: Suppressor(state.line, call.result().what),
    "copy.copy": simple(partial(copied, deep=False), 1),
    "copy.deepcopy": simple(partial(copied, deep=True), 1),
    "dataclasses.dataclass": as_dataclass,
    "functools.cached_property": simple(partial(_describe, "cached_property"), 1),
    "functools.partial": _partial,
    "functools.reduce": simple(_reduce, 2, 3),
    "functools.wraps": simple(_wraps, 1),
    "itertools.chain": _in_step(itertools.chain),
    "itertools.product": _in_step(itertools.product),
    "pathlib.Path": pure(PurePosixPath),
    "typing.cast": simple(lambda state, kind, value: value, 2),
    **{
        f"os.path.{f.__name__}": pure(f)
        for f in (posixpath.basename, posixpath.dirname, posixpath.join, posixpath.splitext)
    },
}
