"""Instants and zones. Inside the library every instant is a `datetime` in UTC."""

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


def _suggestion(name: str) -> str:
    spellings = {
        spelling.lower(): known
        for known in sorted(zone_names())
        for spelling in (known, known.rpartition("/")[2])
    }
    close = get_close_matches(name[:100].lower().replace(" ", "_"), spellings, n=1, cutoff=0.7)
    return f"; did you mean {spellings[close[0]]!r}?" if close else ""


def zone_name(tz: tzinfo) -> str:
    """A zone's IANA name, or its fixed offset."""
    return str(getattr(tz, "key", None) or tz.tzname(None))


def to_utc(value: datetime) -> datetime:
    """The same instant as a plain `datetime` in UTC. `value` must carry a zone."""
    return datetime.combine(value.date(), value.time(), UTC) - (value.utcoffset() or timedelta())


def instant(value: str | datetime, default_zone: tzinfo | None = None) -> datetime:
    """Read ISO 8601 text or a `datetime`. One without an offset is in `default_zone`, if given.

    >>> instant("2025-01-01T09:00+01:00").isoformat()
    '2025-01-01T08:00:00+00:00'
    """
    try:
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


def spell(value: datetime, tz: tzinfo = UTC) -> str:
    """An instant as messages write it.

    >>> spell(instant("2025-01-01T08:00Z"), zone("Europe/Berlin"))
    'Wed 2025-01-01 09:00 CET'
    """
    local = to_utc(value).astimezone(tz)
    seconds = f":{local:%S}" if local.second else ""
    return f"{WEEKDAYS[local.weekday()]} {local:%Y-%m-%d %H:%M}{seconds} {local.tzname()}"


def offset_changes(tz: tzinfo, start: datetime, end: datetime) -> list[datetime]:
    """The instants from `start` to `end` at which the zone's clocks change.

    >>> berlin = zone("Europe/Berlin")
    >>> changes = offset_changes(berlin, instant("2025-01-01T00:00Z"), instant("2025-06-01T00:00Z"))
    >>> [spell(change, berlin) for change in changes]
    ['Sun 2025-03-30 03:00 CEST']
    """
    years = range(start.year, end.year + 1) if tz.utcoffset(None) is None else ()
    return [at for year in years for at in _changes_in(tz, year) if start <= at <= end]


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
    changes = []
    for midnight, following in pairwise(range(first - 1, last, 86400)):
        if (changed := offset(following)) != offset(midnight):
            day = range(midnight, following + 1)
            index = bisect_left(day, True, key=lambda second: offset(second) == changed)
            changes.append(datetime.fromtimestamp(day[index], UTC))
    return changes
