"""Reads what people type into the form, and writes values the way they would type them."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from dagclock.dagfile import Need
from dagclock.dagfile.outside import in_environment
from dagclock.errors import DagclockError
from dagclock.model import instants
from dagclock.model.release import NEWEST, RELEASES, STORED, Release, release_named
from dagclock.model.scenario_format import MAX_SECONDS
from dagclock.views.typed_settings import KEYS, entries_in, entries_named, pairs
from dagclock.views.typed_times import meanings, read_time, read_zone

_SECONDS_IN = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86400),
    **dict.fromkeys(("w", "week"), 7 * 86400),
}
_QUOTED = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*\1""")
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
        if amount:
            parts.append(f"{amount:.0f}{unit}")
    if seconds or not parts:
        parts.append(f"{seconds:f}".rstrip("0").removesuffix(".") + "s")
    return " ".join(parts)


def times(
    text: str, zone: tzinfo, now: datetime | None = None, nearby: Iterable[tzinfo] = ()
) -> list[datetime]:
    """None if it is blank, and two if the clocks skip or repeat it.

    "Yesterday" counts from `now`, or else from the real present.
    """
    now = now or datetime.now(UTC).replace(microsecond=0)
    return meanings(text, zone, now, nearby) if text.strip() else []


def utc_time(text: str) -> datetime | None:
    """None if it is blank."""
    return read_time(text, UTC, datetime.now(UTC).replace(microsecond=0)) if text.strip() else None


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
    """Oldest first. The newest of each line, if it is blank."""
    named = {release_named(name, STORED) for name in text.split(",") if name} or NEWEST.values()
    return tuple(release for release in RELEASES.values() if release in named)


def as_releases(chosen: Iterable[Release]) -> str:
    """
    >>> as_releases(releases("3.1,2"))
    '2.11,3.1'
    """
    names = {release.name for release in chosen}
    return ",".join(name for name in RELEASES if name in names)


def config(text: str) -> dict[str, str]:
    """The settings that bear on scheduling, from an airflow.cfg or from lines of `name = value`.

    >>> config("[core]\\nfernet_key = secret\\ndefault_timezone = CET")
    {'core.default_timezone': 'CET'}
    """
    lines = _lines(text)
    has_sections = any(line.startswith("[") for line in lines)
    entries = entries_in(text.removeprefix("\ufeff")) if has_sections else entries_named(lines)
    return {key: value.strip() for key, value in entries.items() if key in KEYS}


def as_config(settings: Mapping[str, object]) -> str:
    return "\n".join(f"{key.rpartition('.')[2]} = {value}" for key, value in settings.items())


def values(text: str) -> dict[str, str | None]:
    """From lines of `NAME=VALUE`. None is "not set", and a name with no value yet is left out.

    >>> values('when = "0 6 * * *"\\nstage=\\nteam=None')
    {'when': '0 6 * * *', 'team': None}
    """
    given = pairs(_lines(text)).items()
    return {name: _unquoted(value.strip()) for name, value in given if value.strip()}


def as_values(given: Mapping[str, str | None]) -> str:
    return "\n".join(f"{name}={value!r}" for name, value in given.items())


def name_for(need: Need) -> str:
    """The name under which to give it among the values."""
    return need.name if need.kind == "variable" else in_environment(need)


def _unquoted(text: str) -> str | None:
    if _QUOTED.fullmatch(text):
        with suppress(SyntaxError, ValueError):
            return str(ast.literal_eval(text))
    return None if text == "None" else text


def _lines(text: str) -> list[str]:
    """Without blank ones and comments."""
    lines = map(str.strip, text.removeprefix("\ufeff").splitlines())
    return [line for line in lines if line and not line.startswith(("#", ";"))]
