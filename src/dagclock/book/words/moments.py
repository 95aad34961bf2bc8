"""Dates, weekdays, clock times and zones, at the precision written."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from itertools import chain

from dagclock.book.words.vocabulary import (
    MONTH,
    MONTHS,
    ORDINAL,
    WEEKDAY,
    WEEKDAYS,
    Unreadable,
    number,
    position,
)
from dagclock.model.instants import zone, zone_names

Parts = dict[str, int]

ZONE_ABBREVIATION = r"UTC|GMT|(?!REST|POST|HOST|LAST|TEST|MUST|LIST)[A-Z]{1,3}[SD]T|[CEW]ET|[ECMP]T"
_HALF_DAY = r"[ap]\.?m\b\.?"
CLOCK = (
    rf"(?<![\d:+\N{{MINUS SIGN}}])\d{{1,2}}:\d\d(?::\d\d)?(?!\d)(?:\s?{_HALF_DAY})?"
    rf"|\b\d{{1,2}}\s?{_HALF_DAY}|\b(?:midnight|noon|midday)\b"
)
_OFFSET = r"(?:UTC)?[-+\N{MINUS SIGN}]\d\d:\d\d"
_HALF_A_YEAR = timedelta(days=182)
_DAY = rf"{ORDINAL}|\d{{1,2}}"
_FILLER = re.compile(r"\b(?:at|on|in|of|the)\b|[,()]", re.IGNORECASE)


def _clock(words: str) -> Parts:
    digits = [int(part) for part in re.findall(r"\d+", words)]
    if not digits:
        return {"hour": 0 if words.lower() == "midnight" else 12, "minute": 0}
    if half := re.search("[ap]", words.lower()):
        if not 1 <= digits[0] <= 12:
            raise Unreadable(f"{words!r} is not a time on a twelve-hour clock")
        digits[0] = digits[0] % 12 + (12 if half[0] == "p" else 0)
    return {"minute": 0} | dict(zip(("hour", "minute", "second"), digits, strict=False))


def _month_day(month: str, day: str) -> Parts:
    return {"month": position(month, MONTHS), "day": int(number(day))}


# Tried in order. Each takes its words out, so that what is left can only be a zone.
_READERS: list[tuple[str, Callable[[re.Match[str]], Parts]]] = [
    (
        r"\b(\d{4})-(\d\d)-(\d\d)(?:T|\b)",
        lambda m: {"year": int(m[1]), "month": int(m[2]), "day": int(m[3])},
    ),
    (rf"(?<!-)(?:{CLOCK})", lambda m: _clock(m[0])),
    (rf"\b({MONTH})\.? (?:the )?({_DAY})\b", lambda m: _month_day(m[1], m[2])),
    (rf"(?<!:)\b({_DAY}) (?:of )?({MONTH})\b", lambda m: _month_day(m[2], m[1])),
    (rf"\b{MONTH}\b", lambda m: {"month": position(m[0], MONTHS)}),
    (rf"\b{WEEKDAY}\b", lambda m: {"weekday": position(m[0], WEEKDAYS)}),
    (r"(?<![-+])\b\d{4}\b", lambda m: {"year": int(m[0])}),
    (rf"\b{ORDINAL}\b", lambda m: {"day": int(number(m[0]))}),
]


@lru_cache(1024)  # A claim is checked on each release.
def _read(words: str) -> tuple[Mapping[str, int], str]:
    parts: Parts = {}
    for pattern, reader in _READERS:
        if found := re.search(pattern, words, re.IGNORECASE):
            new = reader(found)
            if twice := new.keys() & parts.keys():
                raise Unreadable(f"they give the {min(twice)} twice")
            parts |= new
            words = f"{words[: found.start()]} {words[found.end() :]}"
    return parts, " ".join(_FILLER.sub(" ", words).split())


def _city(zone: str) -> str:
    return zone.rpartition("/")[2].replace("_", " ")


@cache
def _places() -> frozenset[str]:
    return zone_names() | {_city(name) for name in zone_names()}


def is_place(name: str) -> bool:
    """Whether it is a zone's name, or its city's."""
    return name in _places()


def zone_spellings(value: date | time) -> list[str]:
    if not isinstance(value, datetime | time) or value.tzinfo is None:
        return []
    key = getattr(value.tzinfo, "key", None)
    offset = re.sub(r"(\d\d)$", r":\1", value.strftime("%z"))
    names = (_city(key) if key else None, key, value.tzname(), offset)
    return [name for name in names if name]


def _zone_matches(words: str, value: date | time) -> bool:
    name = words.removesuffix(" time").replace("\N{MINUS SIGN}", "-")
    name = "UTC" if name == "Z" else re.sub("^UTC(?=[-+])", "", name)
    spellings = zone_spellings(value)
    if name in spellings:
        return True
    if not (re.fullmatch(f"{ZONE_ABBREVIATION}|{_OFFSET}", name) or name in _places()):
        raise Unreadable(f"{words!r} is not part of a date, a time or a zone")
    if not spellings:
        raise Unreadable("they name a zone, and the value has none")
    return False


def moment_matches(words: str, value: date | time) -> bool:
    """Whether every part that the words give is the value's, read in the value's own zone."""
    parts, rest = _read(words)
    if not parts:
        raise Unreadable("they hold no date, weekday or clock time")
    if missing := [part for part in parts if not hasattr(value, part)]:
        raise Unreadable(f"the value has no {missing[0]}")
    if rest and not _zone_matches(rest, value):
        return False
    weekday = value.isoweekday() if isinstance(value, date) else None
    return all(
        written == (weekday if part == "weekday" else getattr(value, part))
        for part, written in parts.items()
    )


@lru_cache(256)  # Each rerun asks again.
def _has_a_clock_time(words: str) -> bool:
    return bool(re.search(CLOCK, words, re.IGNORECASE))


def clock_zones(words: str, value: object) -> list[list[str]]:
    """If the words give a clock time: for each instant in the value, the names of its zone."""
    if not _has_a_clock_time(words):
        return []
    return [names for moment in instants_in(value) if (names := zone_spellings(moment))]


def instants_in(value: object) -> list[datetime]:
    if isinstance(value, list | tuple | set | frozenset):
        return [moment for item in value for moment in instants_in(item)]
    return [value] if isinstance(value, datetime) else []


def moment_meant(words: str, near: datetime) -> datetime | None:
    """The instant that the words give, in the zone that they name. `near` fills in the rest."""
    written, name = _read(words)
    parts = dict(written)
    weekday = parts.pop("weekday", None)
    offset = _offset_named(name.removesuffix(" time"), near) if name else near.utcoffset()
    if offset is None:
        return None
    try:
        meant = near.astimezone(timezone(offset))
        meant = datetime.combine(meant.date(), meant.timetz()).replace(**parts)  # type: ignore[arg-type]
    except ValueError:
        return None
    if weekday and "day" not in parts:
        meant += timedelta(days=weekday - meant.isoweekday())
    return meant


def _offset_named(name: str, near: datetime) -> timedelta | None:
    """An abbreviation may be out of season: in January, 02:30 EDT is 01:30 EST."""
    if found := re.fullmatch(r"(?:UTC)?([-+])(\d\d):(\d\d)", name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3]))
        return offset if found[1] == "+" else -offset
    zones = chain([near.tzinfo, UTC], map(zone, sorted(zone_names())))
    seasons = (at.astimezone(tz) for tz in zones for at in (near, near + _HALF_A_YEAR))
    return next((at.utcoffset() for at in seasons if name in zone_spellings(at)), None)
