"""From the partition mappers and windows that a file writes to the model's own."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import cast, get_args

import pendulum

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.rules.notes import known, spelled
from dagclock.errors import InvalidSchedule, Unknowable
from dagclock.interpreter.machine.values import List, Set, Value
from dagclock.model.instants import zone
from dagclock.model.mappers import (
    KEY_FORMAT,
    Chained,
    FanOut,
    FixedKey,
    Identity,
    Mapper,
    Product,
    Rollup,
    StartOf,
)
from dagclock.model.windows import Period, Window

PERIODS: tuple[Period, ...] = get_args(Period)
# The period whose keys a fan-out gives, unless it is told.
FANS_OUT_TO: dict[Period, Period] = {
    "Day": "Hour",
    "Week": "Day",
    "Month": "Day",
    "Quarter": "Month",
    "Year": "Month",
}


def mapper_from(value: Value, line: int) -> Mapper:
    """Raises `InvalidSchedule` if Airflow refuses it, and `NotKnown` or `Unknowable` if unknown."""
    mapper = _built(value, line)
    if not isinstance(mapper, Mapper):
        raise Unknowable(f"its partition mapper is {spelled(value)}")
    return mapper


def _built(value: Value, line: int) -> object:
    """The model's form of a mapper, window or wait policy, or else the plain value."""
    value = known(value, line)
    if isinstance(value, List | Set | tuple):
        known(getattr(value, "rest", None), line)
        return [_built(item, line) for item in value]
    if not (isinstance(value, Constructed) and value.kind in BUILDERS):
        return value
    args = [_built(each, line) for each in value.args]
    named = {name: _built(each, line) for name, each in value.keywords.named().items()}
    most = named.pop("max_downstream_keys", None)
    try:
        signature(BUILDERS[value.kind]).bind(*args, **named)
    except TypeError as problem:
        raise InvalidSchedule(f"{value.kind}: {problem}") from None
    built = BUILDERS[value.kind](*args, **named)
    if isinstance(built, Mapper) and isinstance(most, int):
        return replace(built, max_downstream_keys=most)
    return built


def _start_of(period: Period) -> Callable[..., Mapper]:
    def build(
        input_format: object = KEY_FORMAT, output_format: object = None, *, timezone: object = "UTC"
    ) -> Mapper:
        tz = zone(timezone) if isinstance(timezone, str) else timezone
        if not isinstance(tz, pendulum.Timezone | pendulum.FixedTimezone):
            raise Unknowable("its mapper's zone is not a name or a pendulum zone")
        output = None if output_format is None else _text(output_format)
        return StartOf(period, tz, _text(input_format), output)

    return build


def _window(period: Period) -> Callable[..., Window]:
    def build(*, direction: object = "forward") -> Window:
        if _text(direction) not in ("forward", "backward"):
            raise InvalidSchedule(f"a window goes forward or backward, not {direction!r}")
        return Window(period, is_backward=direction == "backward")

    return build


def _rollup(*, upstream_mapper: object, window: object, wait_policy: object = None) -> Mapper:
    (upstream,) = _mappers(upstream_mapper)
    if not (isinstance(window, Window | frozenset) and isinstance(wait_policy, int | None)):
        raise Unknowable("its RollupMapper has a window or a wait policy of its own")
    if isinstance(window, Window) != isinstance(upstream, StartOf):
        raise InvalidSchedule(
            "a RollupMapper's mapper and window must both be of times, or neither"
        )
    return Rollup(upstream, window, wait_policy)


def _fan_out(
    *, upstream_mapper: object, window: object, downstream_mapper: object = None
) -> Mapper:
    if isinstance(window, Window) and not downstream_mapper and window.period in FANS_OUT_TO:
        downstream_mapper = StartOf(FANS_OUT_TO[window.period])
    match upstream_mapper, window, downstream_mapper:
        case StartOf() as upstream, Window() as steps, StartOf() as downstream:
            return FanOut(upstream, steps, downstream)
    raise Unknowable("its FanOutMapper is not from one period of time to another")


def _minimum_count(n: object) -> int:
    if not isinstance(n, int):
        raise Unknowable("its MinimumCount is not a whole number")
    if not n:
        raise InvalidSchedule("a MinimumCount cannot be 0")
    return n


def _mappers(*parts: object) -> tuple[Mapper, ...]:
    if not all(isinstance(part, Mapper) for part in parts):
        raise Unknowable("it has a partition mapper of its own")
    return cast(tuple[Mapper, ...], parts)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise Unknowable("its partition mapper is given something else than text")
    return value


def _texts(values: object) -> frozenset[str]:
    if not isinstance(values, list):
        raise Unknowable("its partition mapper is given something else than a list of keys")
    return frozenset(map(_text, values))


# By the name of Airflow's class, each with that class's arguments.
BUILDERS: dict[str, Callable[..., object]] = {
    "IdentityMapper": lambda: Identity(),
    "AllowedKeyMapper": lambda allowed_keys: Identity(_texts(allowed_keys)),
    "FixedKeyMapper": lambda downstream_key: FixedKey(_text(downstream_key)),
    "ChainMapper": lambda first, second, /, *more: Chained(_mappers(first, second, *more)),
    "ProductMapper": lambda first, second, /, *more, delimiter="|": Product(
        _mappers(first, second, *more), _text(delimiter)
    ),
    "RollupMapper": _rollup,
    "FanOutMapper": _fan_out,
    "SegmentWindow": lambda segments: _texts(segments),
    "WaitForAll": lambda: None,
    "MinimumCount": _minimum_count,
    **{f"StartOf{period}Mapper": _start_of(period) for period in PERIODS},
    **{f"{period}Window": _window(period) for period in PERIODS},
}
