"""Reads the times and zones that people type or paste. What could mean two things is refused."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from dagclock.errors import DagclockError
from dagclock.model import instants
from dagclock.model.instants import MONTHS, WEEKDAYS, instant, zone_name

LONGEST = 100
DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEKDAY = rf"(?:(?P<weekday>{'|'.join(WEEKDAYS)})[a-z]*,? )?"
_DATES = (
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?P<year>\d{4})",
    rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})",
    rf"{_DAY} {_MONTH},? (?P<year>\d{{4}})",
    rf"(?P<word>{'|'.join(DAYS_FROM_TODAY)})",
    rf"last (?P<last>{'|'.join(WEEKDAYS)})(?:(?:s|nes|rs|ur)?day)?",
)
_TIME = (
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
# Straight after a date, "-09:00" could be an offset or a time.
_ZONE = r"(?P<zone>(?:(?(hour) ?| )[a-z-]|z| ?\+).*)?"
_FORMS = [rf"{_WEEKDAY}{each}(?:(?:t|_|,? at |,? ){_TIME})?{_ZONE}" for each in _DATES]


class UnclearZone(DagclockError):
    """An abbreviation that has several meanings. `instants` is what the text could mean."""

    def __init__(self, message: str, instants: list[datetime]) -> None:
        super().__init__(message)
        self.instants = instants


def read_zone(text: str) -> tzinfo:
    """A zone's name in any letter case, or an offset.

    >>> zone_name(read_zone("europe/berlin")), zone_name(read_zone("GMT+2"))
    ('Europe/Berlin', '+02:00')
    """
    name = _tidied(text)
    if name.upper() == "Z":
        return instants.zone("UTC")
    alike = (known for known in instants.zone_names() if known.lower() == name.lower())
    return instants.zone_or_offset(next(alike, name))


def read_time(text: str, zone: tzinfo, now: datetime) -> datetime:
    """The one instant that `text` means. `zone` is for a time that names none.

    >>> read_time("Wed 2025-01-01 9:00 CET", UTC, datetime.now(UTC)).isoformat()
    '2025-01-01T08:00:00+00:00'
    """
    first, *others = meanings(text, zone, now)
    if others:
        raise DagclockError(f"the clocks skip or repeat {text!r}; add an offset such as +01:00")
    return first


def meanings(
    text: str, zone: tzinfo, now: datetime, nearby: Iterable[tzinfo] = ()
) -> list[datetime]:
    """One instant; or two, in order, if the clocks skip or repeat that time.

    An abbreviation such as CST is looked for in `zone` and the `nearby` zones before all others.
    """
    tidy = _unwrapped(text)
    if tidy.lower() == "now":
        return [now]
    if parts := _parts(text):
        zone = zone_in(text) or zone
        reading = _reading(text, parts, now.astimezone(zone).date())
        if abbreviation := _abbreviation(parts):
            return [_by_abbreviation(reading, abbreviation, [zone, *nearby])]
        return _on_clocks_of(zone, reading)
    if re.match(r"\d\d?[-/.]\d\d?[-/.]\d\d(?!\d)", tidy):
        raise DagclockError(f"{text[:LONGEST]!r} has no full year; write it like 2025-01-31")
    # The rest of ISO 8601, such as 20250131T090000, which is how Airflow writes `ts_nodash`.
    try:
        has_offset = datetime.fromisoformat(tidy).tzinfo
    except ValueError:
        problem = "is not a date and time; write it like 2025-01-31 09:00"
        raise DagclockError(f"{tidy[:LONGEST]!r} {problem}") from None
    in_utc = instant(tidy[:LONGEST], UTC)
    if has_offset:
        return [_within_years(in_utc)]
    return _on_clocks_of(zone, in_utc.replace(tzinfo=None))


def zone_in(text: str) -> tzinfo | None:
    """The zone or the offset that a typed time ends with. An abbreviation is neither.

    >>> zone_name(zone_in("2025-01-31 asia/tokyo")), zone_in("2025-01-31 JST")
    ('Asia/Tokyo', None)
    """
    parts = _parts(text)
    return read_zone(parts["zone"]) if "zone" in parts and not _abbreviation(parts) else None


def whole_day(
    text: str, zone: tzinfo, now: datetime, nearby: Iterable[tzinfo] = ()
) -> tuple[datetime, datetime] | None:
    """The start of the day and that of the next, if `text` is a date without a time."""
    parts, zone = _parts(text), zone_in(text) or zone
    if "hour" in parts:
        return None
    if name := _abbreviation(parts):
        zones = [zone, *nearby]
        (start,) = meanings(text, zone, now, zones)
        own = (tz for tz in zones if start.astimezone(tz).tzname() == name)
        midnight = start.astimezone(next(own, UTC))
        end = datetime.combine(midnight.date() + timedelta(1), midnight.time(), midnight.tzinfo)
        return start, end.astimezone(UTC)
    if parts:
        day = _reading(text, parts, now.astimezone(zone).date()).date()
    else:
        try:
            day = date.fromisoformat(_unwrapped(text))
        except ValueError:
            return None
    start, end = (datetime.combine(day + timedelta(days), time(), zone) for days in (0, 1))
    return start.astimezone(UTC), end.astimezone(UTC)


def _parts(text: str) -> dict[str, str]:
    """By the names of the groups in `_FORMS`. Empty if it has none of those forms."""
    tidy = _unwrapped(text)
    for form in _FORMS if len(tidy) <= LONGEST else ():
        if match := re.fullmatch(form, tidy, re.IGNORECASE):
            return {name: part.strip() for name, part in match.groupdict().items() if part}
    return {}


def _abbreviation(parts: dict[str, str]) -> str | None:
    named = parts.get("zone", "").upper()
    return named if named.isalpha() and named not in ("Z", "UTC", "GMT") else None


def _unwrapped(text: str) -> str:
    return _tidied(text).strip("[]\"'")


def _tidied(text: str) -> str:
    """With single spaces, and a hyphen for the dashes that a word processor puts in its place."""
    return re.sub("[\u2010-\u2013\u2212]", "-", " ".join(text.split()))


def _reading(text: str, parts: dict[str, str], today: date) -> datetime:
    """What the clock showed."""
    try:
        day = _day_in_either_order(text, parts) if "one" in parts else _day(parts, today)
        clock = _clock(parts)
    except ValueError as problem:
        raise DagclockError(f"{text!r} is not a date and time: {problem}") from None
    weekday = WEEKDAYS[day.weekday()]
    if parts.get("weekday", weekday).title() != weekday:
        raise DagclockError(f"{text!r} has the wrong weekday: {day} is a {weekday}")
    return datetime.combine(day, clock)


def _day(parts: dict[str, str], today: date) -> date:
    if word := parts.get("word"):
        return today + timedelta(days=DAYS_FROM_TODAY[word.lower()])
    if last := parts.get("last"):
        return today - timedelta(days=(today.weekday() - WEEKDAYS.index(last.title())) % 7 or 7)
    month = parts["month"]
    number = int(month) if month.isdecimal() else MONTHS.index(month.title()) + 1
    return date(int(parts["year"]), number, int(parts["day"]))


def _day_in_either_order(text: str, parts: dict[str, str]) -> date:
    """Such as 12/26/2026, if only one date can be meant."""
    year, one, other = (int(parts[name]) for name in ("year", "one", "other"))
    earlier = date(year, min(one, other), max(one, other))
    if earlier.day <= len(MONTHS) and one != other:
        later = date(year, earlier.day, earlier.month)
        raise DagclockError(
            f"{text!r} could have its day or its month first; write {earlier} or {later}"
        )
    return earlier


def _clock(parts: dict[str, str]) -> time:
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    if half := parts.get("half"):
        if not 1 <= hour <= 12:
            raise ValueError("with am or pm, the hour must be in 1..12")
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    return time(hour, minute, second, int(parts.get("fraction", "")[:6].ljust(6, "0")))


def _on_clocks_of(zone: tzinfo, reading: datetime) -> list[datetime]:
    offsets = {zone.utcoffset(reading.replace(fold=fold)) or timedelta() for fold in (0, 1)}
    return sorted(_within_years(instant(reading.isoformat(), timezone(each))) for each in offsets)


def _within_years(at: datetime) -> datetime:
    """An offset can carry a time over the first or the last New Year."""
    return instant(at.isoformat())


def _by_abbreviation(reading: datetime, name: str, likeliest: Sequence[tzinfo]) -> datetime:
    def showing(zones: Iterable[tzinfo]) -> dict[datetime, tzinfo]:
        pairs = ((at, tz) for tz in zones for at in _on_clocks_of(tz, reading))
        return {at: tz for at, tz in pairs if at.astimezone(tz).tzname() == name}

    if len(found := showing(likeliest)) == 1:
        return next(iter(found))
    known = instants.zones_called(name)
    found = showing(known)
    if len(found) == 1:
        return next(iter(found))
    if found:
        choices = " or ".join(f"{at.astimezone(z):%z} ({zone_name(z)})" for at, z in found.items())
        raise UnclearZone(f"{name} could be {choices}; write the offset or the zone", list(found))
    if known:
        raise DagclockError(
            f"{known[0].name} is not on {name} at {reading:%Y-%m-%d %H:%M}; write the zone's name "
            "or an offset in its place"
        )
    raise DagclockError(f"{name} is not a known abbreviation; write an offset, or a zone's name")
