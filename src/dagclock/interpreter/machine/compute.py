"""Python's own operators and functions, applied only to known data and within the budget."""

import ast
import operator
import re
from collections.abc import Callable
from pathlib import PurePath
from string import Formatter

from dagclock.errors import InvalidSchedule, Unknowable
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Behaviour,
    Call,
    Dict,
    List,
    Model,
    Opaque,
    Scalar,
    Set,
    Stream,
    Value,
)

MAX_BITS = 4096
CHARACTERS_A_STEP = 50
HUGE_WIDTH = re.compile(r"\d{5}")
PERCENT_FIELD = re.compile(r"%(?:\([^)]{0,200}\))?([-+ #\d.*]*)")

ARITHMETIC: dict[type[ast.AST], Callable[..., Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.matmul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.BitAnd: operator.and_,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class NoSuchZone(KeyError, ValueError):
    """Each library of zones raises one or the other."""


def first_unknown(state: State, value: Value) -> Opaque | None:
    """What keeps `value` from being plain data. Its size is charged to the budget."""
    if type(value) is int and value.bit_length() < 64:
        return None
    if isinstance(value, Scalar):
        state.spend(_weight(value))
        return None
    if isinstance(value, Opaque):
        return value
    if not isinstance(value, (tuple, List, Dict)) or isinstance(value, (Set, Stream)):
        return state.unknown(value.label if isinstance(value, Model) else "a set or an iterator")
    state.spend(len(value))
    for item in (*value, *value.values()) if isinstance(value, Dict) else value:
        if unknown := first_unknown(state, item):
            return unknown
    return getattr(value, "rest", None)


def _weight(value: Value) -> int:
    if isinstance(value, (str, bytes)):
        return len(value) // CHARACTERS_A_STEP
    if isinstance(value, range):
        # Sliced first, because a range can be too long for len().
        return len(value[: 10**9])
    if isinstance(value, PurePath):
        return len(str(value)) // CHARACTERS_A_STEP
    return value.bit_length() // 64 if isinstance(value, int) else 0


def compute(
    state: State, function: Callable[..., object], /, *args: Value, **named: Value
) -> Value:
    """`function` must be one of the reader's own choosing, and change none of its arguments."""
    if unknown := first_unknown(state, (*args, *named.values())):
        return unknown.derive(*args, *(each for each in named.values() if isinstance(each, Opaque)))
    try:
        result = function(*args, **named)
    except Unknowable as problem:
        return state.unknown(str(problem))
    except InvalidSchedule as problem:
        return state.fail(NoSuchZone, str(problem))
    except RecursionError:
        raise
    except Exception as problem:
        return state.fail(type(problem), f"{type(problem).__name__}: {problem}")
    if isinstance(result, int) and result.bit_length() > MAX_BITS:
        raise state.too_costly("a number is too large")
    if type(result) is list:
        state.spend(len(result))
        return List(result)
    return result if isinstance(result, (Scalar, tuple, List, Dict)) else state.unknown("a value")


def apply(state: State, function: Callable[..., object], call: Call) -> Value:
    if unknown := call.more or call.keywords.rest:
        return unknown.derive()
    return compute(state, function, *call.args, **call.keywords.named())


def pure(function: Callable[..., object]) -> Behaviour:
    return lambda state, call: apply(state, function, call)


def arithmetic(state: State, op: ast.AST, left: Value, right: Value) -> Value:
    if isinstance(left, int) and isinstance(right, int):
        bits = right if isinstance(op, ast.LShift) else 0
        if isinstance(op, ast.Pow):
            bits = (abs(left).bit_length() - 1) * right
        if bits > MAX_BITS:
            raise state.too_costly("a number is too large")
    elif isinstance(op, ast.Mult):
        for items, times in ((left, right), (right, left)):
            if isinstance(times, int) and isinstance(items, str | bytes):
                state.spend(len(items) * max(times, 0) // CHARACTERS_A_STEP)
            elif isinstance(times, int) and isinstance(items, tuple | List):
                state.spend(len(items) * max(times, 0))
    elif isinstance(op, ast.Mod) and isinstance(left, str | bytes):
        widths = PERCENT_FIELD.findall(str(left))
        if any("*" in width for width in widths):
            return state.unknown("a format of variable width")
        _afford_fields(state, widths, right)
    return compute(state, ARITHMETIC[type(op)], left, right)


def formatted(state: State, value: Value, conversion: int, spec: Value) -> Value:
    """One field of an f-string."""
    if isinstance(value, Model):
        return state.unknown(value.label)  # Text holds on to nothing.
    if conversion != -1:
        value = compute(state, {"s": str, "r": repr, "a": ascii}[chr(conversion)], value)
    if isinstance(spec, str):
        _afford_fields(state, [spec], ())
    return compute(state, format, value, spec)


def _afford_fields(state: State, specs: list[str], values: Value) -> None:
    if any(HUGE_WIDTH.search(spec) for spec in specs):
        raise state.too_costly("a format is too wide")
    before = state.steps
    first_unknown(state, values)
    # A named or numbered value may be written into every field.
    repeats = len(specs) * (state.steps - before) if isinstance(values, Dict) else 0
    widths = sum(int(width) for spec in specs for width in re.findall(r"\d+", spec))
    state.spend(len(specs) + repeats + widths // CHARACTERS_A_STEP)


TEXT_METHODS = frozenset(
    """capitalize casefold center count endswith find format index isalnum isalpha isdigit islower
    isnumeric isupper join ljust lower lstrip partition removeprefix removesuffix replace rfind
    rjust rpartition rsplit rstrip split splitlines startswith strip title upper zfill""".split()  # noqa: SIM905
)


def text_method(state: State, text: str, name: str, call: Call) -> Value:
    """Calls one of `TEXT_METHODS`, after charging for the largest result that it could have."""
    first, second, *_ = [*call.args, None, None]
    # Some searches take as long as the product of the two lengths.
    state.spend(_weight(text) * (1 + _weight(first)))
    if name == "format":
        try:
            fields = list(Formatter().parse(text))
        except ValueError as problem:
            return state.fail(ValueError, f"ValueError: {problem}")
        if any(re.search(r"[.\[]", key or "") or "{" in (spec or "") for _, key, spec, _ in fields):
            return call.result()
        _afford_fields(
            state, [spec or "" for _, _, spec, _ in fields], Dict(enumerate(call.values))
        )
    elif name in ("center", "ljust", "rjust", "zfill") and isinstance(first, int):
        state.spend(max(first, 0) // CHARACTERS_A_STEP)
    elif name == "replace" and isinstance(first, str) and isinstance(second, str):
        state.spend(text.count(first) * len(second) // CHARACTERS_A_STEP)
    elif name == "join" and isinstance(first, str | tuple | List | Dict):
        state.spend(len(first) * len(text) // CHARACTERS_A_STEP)
    return apply(state, getattr(text, name), call)


def truth(value: Value) -> bool | Opaque:
    if isinstance(value, Opaque):
        return value
    if isinstance(value, Model):
        return value.truth
    if isinstance(value, Dict) and value.doubt:
        return value.doubt
    if isinstance(value, List) and value.rest and not value:
        return value.rest
    return isinstance(value, Stream) or bool(value)
