"""Reads what people type into the form, and writes values the way they would type them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from dagclock.errors import DagclockError
from dagclock.model import instants
from dagclock.model.release import STORED, Release
from dagclock.model.scenario_format import MAX_SECONDS
from dagclock.views.typed_times import read_time, read_zone

_SECONDS_IN = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86400),
    **dict.fromkeys(("w", "week"), 7 * 86400),
}
_AMOUNT = re.compile(r"(\d{1,12}(?:\.\d{1,6})?) *([a-z]+)(?:,| |and)*")


def duration(text: str) -> timedelta:
    """
    >>> duration("1h 30m") == duration("1.5 hours") == duration("1 hour and 30 minutes")
    True
    """
    text = text.strip().lower()
    amounts = [
        (float(number), _SECONDS_IN.get(unit.removesuffix("s") if len(unit) > 2 else unit))
        for number, unit in _AMOUNT.findall(text)
    ]
    if _AMOUNT.sub("", text) not in ("", "0") or not all(unit for _, unit in amounts):
        raise DagclockError(f"{text!r} is not a length of time; write it like 90m, 2h or 1 day")
    seconds = sum(number * (unit or 0) for number, unit in amounts)
    if seconds > MAX_SECONDS:
        raise DagclockError(f"{text!r} is over the limit of 100 years")
    return timedelta(seconds=seconds)


def as_duration(seconds: float) -> str:
    """
    >>> as_duration(5400), as_duration(0)
    ('1h 30m', '0s')
    """
    parts = []
    for unit in "dhm":
        amount, seconds = divmod(seconds, _SECONDS_IN[unit])
        parts += [f"{amount:.0f}{unit}"] * bool(amount)
    rest = f"{seconds:f}".rstrip("0").removesuffix(".")
    return " ".join(parts + [f"{rest}s"] * bool(seconds or not parts))


def time(text: str, zone: tzinfo, now: datetime | None = None) -> datetime | None:
    """None if it is blank. "Yesterday" counts from `now`, or else from the real present."""
    now = now or datetime.now(UTC).replace(microsecond=0)
    return read_time(text, zone, now) if text.strip() else None


def as_time(instant: str) -> str:
    """
    >>> as_time("2025-01-01T09:00:00+01:00")
    '2025-01-01 08:00'
    """
    return str(instants.instant(instant, UTC).replace(tzinfo=None)).removesuffix(":00")


def zone(text: str) -> tzinfo:
    """UTC if it is blank."""
    return read_zone(text.strip() or "UTC")


def number(text: str, most: int) -> int | None:
    """None if it is blank."""
    if not (text := text.strip()):
        return None
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise DagclockError(f"{text!r} is not a whole number from 1 to {most:,}")
    return int(text)


def releases(text: str) -> tuple[Release, ...]:
    """Both if it is blank."""
    return tuple(release for major, release in STORED.items() if text in ("", str(major)))
