"""The ways to write a date, a duration and a zone. The computer's own zone is taken to be UTC."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import partial
from typing import Any

import dateutil.parser
import pendulum
from dateutil import relativedelta

from dagclock.errors import Unknowable
from dagclock.interpreter.libraries.zones import (
    PytzZone,
    dateutil_zone,
    named_zone,
    pendulum_zone,
    standard_zone,
    zone_of,
)
from dagclock.interpreter.machine.compute import apply, compute, pure
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Behaviour, Method, Value

DAY = timedelta(days=1)
# Every zone's midnight falls on a quarter of an hour.
QUARTER = timedelta(minutes=15)
# Anything else may borrow parts of today's date.
WHOLE_DATE = re.compile(r"\d{4}-?\d\d-?\d\d([T ][\d:.]+ ?(Z|[+-][\d:]+)?)?")
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


def _zone_if_any(tz: object) -> Any:
    """Where pendulum makes a date from its parts, `tz=None` leaves it without a zone."""
    return None if tz is None else pendulum_zone(tz)


def parse_date(text: str, tz: object = "UTC", **options: Any) -> Any:
    """`pendulum.parse`."""
    _require_plain(text, WHOLE_DATE.fullmatch(text) and options.keys() <= {"strict"})
    return pendulum.parse(text, tz=_zone_if_any(tz), **options)


def _require_plain(text: str, is_plain: object) -> None:
    if not is_plain:
        raise Unknowable(f"how {text[:50]!r} is read as a date")


def _dateutil_parse(text: str, *others: Any, **options: Any) -> datetime:
    _require_plain(text, WHOLE_DATE.fullmatch(text) and not (others or options))
    return dateutil.parser.parse(text)


def _pendulum_datetime(*args: Any, **named: Any) -> datetime:
    if len(args) > 7:
        raise Unknowable("a zone given by position")
    return pendulum.datetime(*args, **named | {"tz": _zone_if_any(named.get("tz", "UTC"))})


def _instance(at: Any, tz: object = "UTC") -> Any:
    if isinstance(at, pendulum.DateTime) or not isinstance(at, datetime):
        return pendulum.instance(at)
    home = _zone_if_any(zone_of(at) if at.tzinfo else tz)
    return pendulum.instance(at.replace(tzinfo=None), home)


def _from_format(text: str, fmt: str, tz: object = "UTC") -> datetime:
    _require_plain(text, len(fmt) <= 50 and all(part in fmt for part in ("YYYY", "M", "D")))
    return pendulum.from_format(text, fmt, tz=_zone_if_any(tz))


def _from_timestamp(seconds: float, tz: object = "UTC") -> datetime:
    return _pendulum_now(datetime.fromtimestamp(seconds, UTC), tz)


def _now(now: datetime, tz: tzinfo | None = None) -> datetime:
    return now.astimezone(tz) if tz else now.astimezone(UTC).replace(tzinfo=None)


def _pendulum_now(now: datetime, tz: object = None) -> pendulum.DateTime:
    return pendulum.instance(now.astimezone(pendulum_zone(tz)))


def _midnight(days: int, now: datetime, tz: object = None) -> datetime:
    return _pendulum_now(now, tz).start_of("day").add(days=days)


def from_clock(
    function: Callable[..., object], step: timedelta = timedelta.resolution
) -> Behaviour:
    return lambda state, call: apply(state, partial(function, state.clock.read(step)), call)


DATE_FUNCTIONS: dict[str, Behaviour] = {
    "datetime.date": pure(date),
    "datetime.date.fromisoformat": pure(date.fromisoformat),
    "datetime.date.today": from_clock(datetime.date, DAY),
    "datetime.datetime": pure(datetime),
    "datetime.datetime.combine": pure(datetime.combine),
    "datetime.datetime.fromisoformat": pure(datetime.fromisoformat),
    "datetime.datetime.fromtimestamp": pure(
        lambda seconds, tz=None: _now(datetime.fromtimestamp(seconds, UTC), tz)
    ),
    "datetime.datetime.now": from_clock(_now),
    "datetime.datetime.strptime": pure(datetime.strptime),
    "datetime.datetime.today": from_clock(_now),
    "datetime.datetime.utcnow": from_clock(_now),
    "datetime.time": pure(time),
    "datetime.timedelta": pure(timedelta),
    "datetime.timezone": pure(timezone),
    "dateutil.parser.isoparse": pure(dateutil.parser.isoparse),
    "dateutil.parser.parse": pure(_dateutil_parse),
    "dateutil.relativedelta.relativedelta": pure(relativedelta.relativedelta),
    "dateutil.tz.gettz": pure(dateutil_zone),
    "dateutil.tz.tzoffset": pure(
        lambda name, offset: timezone(timedelta(0, offset) if type(offset) is int else offset)
    ),
    "dateutil.tz.tzutc": pure(lambda: UTC),
    "pendulum.DateTime": pure(pendulum.DateTime),
    "pendulum.DateTime.now": from_clock(_pendulum_now),
    "pendulum.DateTime.utcnow": from_clock(_pendulum_now),
    "pendulum.Duration": pure(pendulum.Duration),
    "pendulum.date": pure(pendulum.date),
    "pendulum.datetime": pure(_pendulum_datetime),
    "pendulum.duration": pure(pendulum.duration),
    "pendulum.from_format": pure(_from_format),
    "pendulum.from_timestamp": pure(_from_timestamp),
    "pendulum.instance": pure(_instance),
    "pendulum.naive": pure(pendulum.naive),
    "pendulum.now": from_clock(_pendulum_now),
    "pendulum.parse": pure(parse_date),
    "pendulum.time": pure(pendulum.time),
    "pendulum.timezone": pure(named_zone),
    "pendulum.today": from_clock(partial(_midnight, 0), QUARTER),
    "pendulum.tomorrow": from_clock(partial(_midnight, 1), QUARTER),
    "pendulum.yesterday": from_clock(partial(_midnight, -1), QUARTER),
    "pytz.timezone": pure(lambda zone: PytzZone(zone)),
    "zoneinfo.ZoneInfo": pure(lambda key: standard_zone(key)),
    **{
        f"pendulum.{module}{name}": pure(function)
        for module in ("", "tz.", "tz.timezone.")
        for name, function in (("Timezone", named_zone), ("FixedTimezone", pendulum.FixedTimezone))
    },
}

DATE_CONSTANTS: dict[str, Value] = {
    "datetime.UTC": UTC,
    "datetime.datetime.max": datetime.max,
    "datetime.datetime.min": datetime.min,
    "datetime.time.max": time.max,
    "datetime.time.min": time.min,
    "datetime.timezone.utc": UTC,
    "dateutil.tz.UTC": UTC,
    "pendulum.UTC": pendulum.UTC,
    "pendulum.tz.UTC": pendulum.UTC,
    "pytz.UTC": PytzZone("UTC"),
    "pytz.utc": PytzZone("UTC"),
    **{f"dateutil.relativedelta.{day}": getattr(relativedelta, day) for day in WEEKDAYS},
    **{f"pendulum.{day.name}": day for day in pendulum.WeekDay},
}

FIELDS = frozenset(
    """year month day hour minute second microsecond days seconds tzinfo tz timezone timezone_name
    day_of_week key""".split()  # noqa: SIM905
)
# None of these looks at the clock or at the computer's zone.
METHODS = frozenset(
    """add at convert date datetime end_of first_of format isoformat isoweekday last_of localize
    naive next on previous replace set start_of strftime subtract time to_date_string
    to_datetime_string to_iso8601_string total_seconds weekday""".split()  # noqa: SIM905
)


def date_attribute(state: State, value: Value, name: str) -> Value:
    """An attribute of a date, a duration or a zone."""
    if name in FIELDS and hasattr(value, name):
        return compute(state, getattr, value, name)
    if name in ("astimezone", "in_timezone", "in_tz") and hasattr(value, name):
        return Method(pure(partial(_in_zone, value, name)))
    if name in METHODS and hasattr(value, name):
        return Method(pure(partial(_call_method, value, name)))
    return state.unknown(f"the attribute {name} of a {type(value).__name__}")


def _in_zone(at: Any, name: str, tz: Any = None) -> Any:
    if name != "astimezone":
        return at.in_timezone(pendulum_zone(tz))
    return (at if at.tzinfo else at.replace(tzinfo=UTC)).astimezone(tz or UTC)


def _call_method(value: Any, name: str, /, *args: Any, **named: Any) -> Any:
    if name == "localize" and (named or len(args) > 1):
        raise Unknowable("is_dst")
    if name in ("strftime", "format") and re.search(r"%[-_0^#]*(s|\d)", str(args)):
        raise Unknowable("a format that depends on the computer")
    if "tz" in named:
        named["tz"] = _zone_if_any(named["tz"])
    return getattr(value, name)(*args, **named)
