"""A timeline's time axis: where an instant lies, and a few round instants to label."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import NamedTuple

from dateutil import rrule

from dagclock.model.instants import MONTHS, WEEKDAYS, to_utc

MAX_LABELS = 7
IN_DAYS = 2.5 * 86400  # From this many seconds on, days are labelled and hours are not.
MARGIN = 5  # In percent, so that the outer labels are not cut off.
# Each unit with its length in seconds, and the multiples of it that make a round step.
UNITS = (
    (rrule.SECONDLY, 1, (1, 5, 15, 30)),
    (rrule.MINUTELY, 60, (1, 2, 5, 10, 15, 30)),
    (rrule.HOURLY, 3600, (1, 2, 3, 6, 12)),
    (rrule.DAILY, 86400, (1, 2, 3, 4, 7, 14)),
    (rrule.MONTHLY, 30 * 86400, (1, 2, 3, 6)),
    (rrule.YEARLY, 365 * 86400, (1, 2, 5, 10, 50, 200, 2000)),
)


class Label(NamedTuple):
    at: datetime
    top: str
    bottom: str


@dataclass(frozen=True)
class Axis:
    start: datetime
    end: datetime
    tz: tzinfo

    def __contains__(self, at: datetime) -> bool:
        return self.start <= at <= self.end

    def x(self, at: datetime) -> float:
        """In percent of the figure's width. An instant off the axis lies at the figure's edge."""
        if at not in self:
            return 0 if at < self.start else 100
        return MARGIN + (100 - 2 * MARGIN) * ((at - self.start) / (self.end - self.start))

    def labels(self, every: int = 1) -> list[Label]:
        """`every` thins them out: 2 keeps every other one."""
        seconds = (self.end - self.start).total_seconds()
        unit, step = next(
            (unit, step)
            for unit, length, steps in UNITS
            for step in steps
            if seconds / (length * step) < MAX_LABELS and (length >= 86400 or seconds < IN_DAYS)
        )
        first, last = (at.astimezone(self.tz).replace(tzinfo=None) for at in (self.start, self.end))
        # Count from the start of the next larger unit, so that the labels are round.
        kept = {rrule.YEARLY: 1, rrule.MONTHLY: 1, rrule.DAILY: 3, rrule.HOURLY: 3}.get(unit, 4)
        origin = datetime(*first.timetuple()[:kept], *(1, 1)[kept - 1 :])  # type: ignore[arg-type]
        readings = rrule.rrule(unit, origin, interval=step, until=last)  # type: ignore[arg-type]
        times = sorted({to_utc(reading.replace(tzinfo=self.tz)) for reading in readings})
        labels: list[Label] = []
        previous = None
        for at in [at for at in times if at in self][::every]:
            top, bottom = _words(at.astimezone(self.tz), unit)
            is_repeat = bottom == previous and unit != rrule.DAILY
            labels.append(Label(at, top, "" if is_repeat else bottom))
            previous = bottom
        return labels


def _words(local: datetime, unit: int) -> tuple[str, str]:
    month = MONTHS[local.month - 1]
    if unit == rrule.YEARLY:
        return str(local.year), ""
    if unit == rrule.MONTHLY:
        return month, str(local.year)
    if unit == rrule.DAILY:
        return f"{month} {local.day}", WEEKDAYS[local.weekday()]
    clock = f"{local:%H:%M:%S}" if unit == rrule.SECONDLY else f"{local:%H:%M}"
    return clock, f"{month} {local.day}"
