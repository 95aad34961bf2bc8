"""Time zones as each library makes them, where they differ."""

from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

import pendulum

from dagclock.errors import InvalidSchedule, Unknowable
from dagclock.model.instants import zone, zone_names


class PytzZone(tzinfo):
    """A pytz zone keeps one offset. Unless `localize` picks it, that is the zone's oldest.

    >>> datetime(2025, 1, 1, tzinfo=PytzZone("Europe/Berlin")).isoformat()
    '2025-01-01T00:00:00+00:53'
    """

    def __init__(self, name: str, offset: timedelta | None = None) -> None:
        self.key = next((known for known in zone_names() if known.lower() == name.lower()), name)
        self._rules = zone(self.key)
        oldest = self._rules.utcoffset(datetime(1800, 1, 1)) or timedelta()
        whole_minutes = timedelta(minutes=(oldest.total_seconds() + 30) // 60)
        self._offset = whole_minutes if offset is None else offset

    def localize(self, wall: datetime) -> datetime:
        if wall.tzinfo:
            raise ValueError("localize needs a datetime without a zone")
        # In a missing or repeated hour pytz takes standard time.
        offset = min(self._rules.utcoffset(wall.replace(fold=f)) or timedelta() for f in (0, 1))
        return wall.replace(tzinfo=PytzZone(self.key, offset))

    def fromutc(self, at: datetime) -> datetime:
        local = self._rules.fromutc(at.replace(tzinfo=self._rules))
        return local.replace(tzinfo=PytzZone(self.key, local.utcoffset()))

    def utcoffset(self, _: datetime | None) -> timedelta:
        return self._offset

    def dst(self, _: datetime | None) -> None:
        return None

    def tzname(self, _: datetime | None) -> str:
        return self.key

    def __str__(self) -> str:
        return self.key

    def __repr__(self) -> str:
        return f"PytzZone({self.key!r}, {self._offset!r})"


class DateutilZone(ZoneInfo):
    """Pendulum learns its name from dateutil 4.0. From 2.9 it learns only one offset."""


@cache
def standard_zone(key: str, kind: type[ZoneInfo] = ZoneInfo) -> ZoneInfo:
    """`zoneinfo.ZoneInfo`, from the `tzdata` package on every computer."""
    zone(key)  # For its error, which suggests a spelling.
    with files("tzdata").joinpath(f"zoneinfo/{key}").open("rb") as rules:
        return kind.from_file(rules, key)


def dateutil_zone(name: str = "") -> tzinfo:
    """`dateutil.tz.gettz`."""
    if name not in zone_names():
        raise Unknowable(f"what dateutil makes of the zone {name!r}")
    return UTC if name == "UTC" else standard_zone(name, DateutilZone)


def has_lost_zone(at: object) -> bool:
    """A pendulum date, asked for its zone, tells of none but pendulum's own."""
    return isinstance(at, pendulum.DateTime) and at.timezone is None


def pendulum_zone(given: object) -> tzinfo:
    """What pendulum makes of a `tz` argument. The computer's own zone is taken to be UTC."""
    if given is None or given == "local":
        return pendulum.UTC
    if isinstance(given, DateutilZone):
        raise Unknowable(f"the release of dateutil that makes the zone {given.key!r}")
    if isinstance(name := getattr(given, "key", given), str):
        return zone(name)
    if isinstance(given, int | float):
        return pendulum.FixedTimezone(int(given * 3600))
    if not isinstance(given, tzinfo):
        raise InvalidSchedule(f"{given!r} is not a time zone")
    return pendulum.FixedTimezone(int((given.utcoffset(None) or timedelta()).total_seconds()))


def named_zone(name: object) -> tzinfo:
    """`pendulum.timezone`: a name, or an offset in seconds."""
    if not isinstance(name, str | int):
        raise InvalidSchedule(f"{name!r} is not the name of a time zone")
    return zone(name) if isinstance(name, str) else pendulum.FixedTimezone(name)


def zone_of(at: datetime) -> tzinfo:
    """The zone that pendulum takes from an aware date: the named one, or else a fixed offset."""
    return pendulum_zone(at.tzinfo) if hasattr(at.tzinfo, "key") else offset_of(at)


def offset_of(at: datetime) -> tzinfo:
    seconds = int((at.utcoffset() or timedelta()).total_seconds())
    return pendulum.FixedTimezone(seconds) if seconds else pendulum.UTC
