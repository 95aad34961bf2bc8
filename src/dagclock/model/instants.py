"""Instants and zones. Inside the library every instant is a `datetime` in UTC."""

import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta, tzinfo
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

import pendulum

from dagclock.errors import DagclockError, InvalidSchedule

MOMENT = timedelta(microseconds=1)
# Far enough from the ends of `datetime` that no schedule or zone steps over them.
YEARS = range(1900, 9000)
# Spelt out, because strftime would follow the computer's language.
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# The zones that people mean by an abbreviation such as CEST, which tzdata gives to dozens.
BEST_KNOWN_ZONES = """
    America/New_York America/Chicago America/Denver America/Los_Angeles America/Anchorage
    America/Halifax America/St_Johns Pacific/Honolulu Europe/London Europe/Dublin Europe/Lisbon
    Europe/Berlin Europe/Athens Europe/Moscow Africa/Lagos Africa/Maputo Africa/Nairobi
    Africa/Johannesburg Asia/Jerusalem Asia/Karachi Asia/Kolkata Asia/Jakarta Asia/Shanghai
    Asia/Hong_Kong Asia/Seoul Asia/Tokyo Australia/Perth Australia/Adelaide Australia/Sydney
    Australia/Brisbane Pacific/Auckland
"""
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)
# Python also reads "09.30" as 0.3 seconds past nine, and "2025-01-31+01:00" as one o'clock.
_ISO_8601 = re.compile(
    r"\d{4}-?(W\d\d-?\d?|\d\d-?\d\d)([Tt _]\d\d(:?\d\d(:?\d\d([.,]\d+)?)?)?( ?[Z+-].*)?)?"
)


@cache
def zone_names() -> frozenset[str]:
    """Every IANA zone name."""
    return frozenset(files("tzdata").joinpath("zones").read_text().split())


@cache
def zone(name: str) -> pendulum.Timezone:
    """The named zone, from the `tzdata` package so that every computer gives the same answer.

    >>> zone("Europe/Berlinn")
    Traceback (most recent call last):
    dagclock.errors.InvalidSchedule: unknown time zone 'Europe/Berlinn'; did you mean 'Europe/Berlin'?
    """  # noqa: E501
    if name.lower() == "utc":
        return pendulum.UTC
    if name not in zone_names():
        raise InvalidSchedule(f"unknown time zone {name!r}{_suggestion(name)}")
    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as rules:
        return pendulum.Timezone.from_file(rules, key=name)


def zone_or_offset(name: str) -> pendulum.Timezone | pendulum.FixedTimezone:
    """A zone to show times in, which unlike a DAG's may also be an offset such as "+05:30"."""
    seconds = offset_seconds(name)
    return zone(name) if seconds is None else pendulum.FixedTimezone(seconds)


def offset_seconds(text: str) -> int | None:
    """
    >>> offset_seconds("+05:30"), offset_seconds("GMT-2"), offset_seconds("CET")
    (19800, -7200, None)
    """
    if not (match := _OFFSET.fullmatch(text)):
        return None
    sign, hours, minutes = match.groups("0")
    return int(sign + hours) * 3600 + int(sign + minutes) * 60


def zones_called(abbreviation: str) -> list[pendulum.Timezone]:
    """The best-known zones whose summer or winter time has this name."""
    seasons = datetime(2025, 1, 1), datetime(2025, 7, 1)
    zones = map(zone, BEST_KNOWN_ZONES.split())
    return [tz for tz in zones if abbreviation.upper() in map(tz.tzname, seasons)]


def _suggestion(name: str) -> str:
    if (seconds := offset_seconds(name)) is not None:
        twin = f"Etc/GMT{-seconds // 3600:+}"
        is_right = seconds % 3600 == 0 and twin in zone_names()
        return f"; that offset is named {twin!r}, with the sign reversed" if is_right else ""
    meant = [known for known in zone_names() if known.lower() == name.lower()]
    meant = meant or [tz.name for tz in zones_called(name)]
    if not meant:
        # By the city alone, and a close miss only: Asia/Mumbai is not a typo for Asia/Dubai.
        places = sorted(known for known in zone_names() if "/" in known and "Etc/" not in known)
        cities = {known.rpartition("/")[2].lower(): known for known in reversed(places)}
        city = name[:100].rpartition("/")[2].lower().replace(" ", "_")
        close = get_close_matches(city, cities, n=1, cutoff=0.82) if len(city) > 3 else []
        meant = [cities[each] for each in close]
    return f"; did you mean {' or '.join(map(repr, meant))}?" if meant else ""


def zone_name(tz: tzinfo) -> str:
    """A zone's IANA name, or its fixed offset."""
    return str(getattr(tz, "key", None) or tz.tzname(None))


def earliest(one: datetime | None, other: datetime | None) -> datetime | None:
    """Of those that are given."""
    return min(one, other) if one and other else one or other


def to_utc(value: datetime) -> datetime:
    """The same instant as a plain `datetime` in UTC. `value` must carry a zone."""
    if value.tzinfo is UTC and type(value) is datetime:
        return value
    return datetime.combine(value.date(), value.time(), UTC) - (value.utcoffset() or timedelta())


def instant(value: str | datetime, default_zone: tzinfo | None = None) -> datetime:
    """Read ISO 8601 text or a `datetime`. One without an offset is in `default_zone`, if given.

    >>> instant("2025-01-01T09:00+01:00").isoformat()
    '2025-01-01T08:00:00+00:00'
    """
    is_plain = isinstance(value, str) and (default_zone is None or default_zone is UTC)
    return (_remembered if is_plain else _instant)(value, default_zone)


def _instant(value: str | datetime, default_zone: tzinfo | None) -> datetime:
    try:
        if isinstance(value, str) and not _ISO_8601.fullmatch(value.strip()):
            raise ValueError(value)
        read = value if isinstance(value, datetime) else datetime.fromisoformat(value.strip())
    except ValueError:
        raise DagclockError(
            f"{value!r} is not a date and time; write it like 2025-01-31T09:00:00Z"
        ) from None
    if read.year not in YEARS:
        raise DagclockError(f"{value!r} is outside the years {YEARS[0]} to {YEARS[-1]}")
    if read.tzinfo is None:
        if default_zone is None:
            raise DagclockError(f"{value!r} has no offset; add Z for UTC, or one like +01:00")
        read = read.replace(tzinfo=default_zone)
        if read.utcoffset() != read.replace(fold=1 - read.fold).utcoffset():
            raise DagclockError(
                f"the clocks of {zone_name(default_zone)} skip or repeat {value!r}; add an offset"
            )
    return to_utc(read)


_remembered = lru_cache(256)(_instant)  # An event's time is read several times.


def spell(value: datetime, tz: tzinfo = UTC) -> str:
    """An instant as messages write it.

    >>> spell(instant("2025-01-01T08:00Z"), zone("Europe/Berlin"))
    'Wed 2025-01-01 09:00 CET'
    """
    local = to_utc(value).astimezone(tz)
    clock = local.time().isoformat("seconds" if local.second else "minutes")
    return f"{WEEKDAYS[local.weekday()]} {local.date()} {clock} {local.tzname()}"


def offset_changes(tz: tzinfo, start: datetime, end: datetime) -> list[datetime]:
    """The instants from `start` to `end` at which the zone's clocks change.

    >>> berlin = zone("Europe/Berlin")
    >>> changes = offset_changes(berlin, instant("2025-01-01T00:00Z"), instant("2025-06-01T00:00Z"))
    >>> [spell(change, berlin) for change in changes]
    ['Sun 2025-03-30 03:00 CEST']
    """
    years = range(start.year, end.year + 1) if tz.utcoffset(None) is None else ()
    return [at for year in years for at in _changes_in(tz, year) if start <= at <= end]


@lru_cache(maxsize=1024)
def clock_shift(tz: tzinfo, change: datetime) -> timedelta:
    """How far the zone's clocks jump at `change`. Negative if they go back."""
    old, new = (at.astimezone(tz).replace(tzinfo=None) for at in (change - MOMENT, change))
    return new - old - MOMENT


@lru_cache(maxsize=1024)
def _changes_in(tz: tzinfo, year: int) -> list[datetime]:
    # zoneinfo does not list its transitions, so look at each midnight and bisect between them.
    def offset(second: int) -> timedelta | None:
        return datetime.fromtimestamp(second, tz).utcoffset()

    first, last = (int(datetime(y, 1, 1, tzinfo=UTC).timestamp()) for y in (year, year + 1))
    midnights = range(first - 1, last, 86400)
    changes = []
    for midnight, (before, changed) in zip(
        midnights, pairwise(map(offset, midnights)), strict=False
    ):
        if changed != before:
            day = range(midnight, midnight + 86400 + 1)
            index = bisect_left(day, True, key=lambda second: offset(second) == changed)
            changes.append(datetime.fromtimestamp(day[index], UTC))
    return changes
