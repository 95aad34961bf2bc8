"""A change of the clocks, and the things that one can do to a schedule."""

from datetime import datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from dagclock.model.instants import WEEKDAYS, clock_shift, offset_changes, zone_name

HORIZON = relativedelta(months=13)

# "missing" and "doubled" are what a cron for every hour should do; the next six are trouble.
Kind = Literal[
    "none", "drift", "missing", "doubled", "moved", "once", "lost", "extra", "race", "loop", "stop"
]


class Effect(NamedTuple):
    kind: Kind
    sentence: str


class Crossing(NamedTuple):
    """One version's way across one change."""

    effects: tuple[Effect, ...]

    @property
    def is_stuck(self) -> bool:
        """Whether the schedule stops there for good."""
        return self.effects[-1].kind == "stop"

    @property
    def words(self) -> str:
        return " ".join(effect.sentence for effect in self.effects)


class Change(NamedTuple):
    """The clocks of `zone` jump at `at`."""

    at: datetime
    zone: tzinfo

    @property
    def shift(self) -> timedelta:
        return clock_shift(self.zone, self.at)

    @property
    def day(self) -> str:
        old = reading(self.at, self.zone) - self.shift
        return f"{WEEKDAYS[old.weekday()]} {old:%Y-%m-%d}"

    @property
    def words(self) -> str:
        new, way = reading(self.at, self.zone), "forward" if self.shift > timedelta() else "back"
        jump = f"from {new - self.shift:%H:%M} to {new:%H:%M}"
        return f"{self.day}: {zone_name(self.zone)} goes {way} {jump}."


def changes_ahead(zone: tzinfo, now: datetime) -> list[Change]:
    return [Change(at, zone) for at in offset_changes(zone, now, now + HORIZON)]


def reading(at: datetime, zone: tzinfo) -> datetime:
    """What the clocks show, whether for the first time or the second."""
    local = at.astimezone(zone)
    return datetime.combine(local, local.time()).replace(fold=0)
