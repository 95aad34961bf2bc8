"""A change of the clocks, and the things that one can do to a schedule."""

from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from dagclock.diagnosis.facts import Facts
from dagclock.model.instants import clock_shift, offset_changes

HORIZON = relativedelta(months=13)

# "missing" and "doubled" are what a cron for every hour should do; the rest after them is trouble.
EffectKind = Literal[
    "none", "drift", "missing", "doubled", "moved", "once", "lost", "extra", "race", "loop", "stop"
]


class ClockEffect(NamedTuple):
    kind: EffectKind
    facts: Facts


# One release's way across one change.
Crossing = tuple[ClockEffect, ...]


def effect(kind: EffectKind, case: str = "", **values: object) -> ClockEffect:
    return ClockEffect(kind, Facts(case or kind, values))


class ClockChange(NamedTuple):
    """The clocks of `zone` jump at `at`."""

    at: datetime
    zone: tzinfo

    @property
    def shift(self) -> timedelta:
        return clock_shift(self.zone, self.at)

    @property
    def old_reading(self) -> datetime:
        """What the clocks would have shown, had they not jumped."""
        return reading(self.at, self.zone) - self.shift


@lru_cache(maxsize=256)
def changes_ahead(zone: tzinfo, now: datetime) -> list[ClockChange]:
    return [ClockChange(at, zone) for at in offset_changes(zone, now, now + HORIZON)]


def reading(at: datetime, zone: tzinfo) -> datetime:
    """What the clocks show, whether for the first time or the second."""
    local = at.astimezone(zone)
    return datetime.combine(local, local.time()).replace(fold=0)
