"""Calendar periods for partitions: where one begins, and the smaller steps that make it up."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

Period = Literal["Hour", "Day", "Week", "Month", "Quarter", "Year"]

# The step of each window, and how many it has. A month's days vary.
STEPS: dict[Period, tuple[relativedelta, int]] = {
    "Hour": (relativedelta(minutes=1), 60),
    "Day": (relativedelta(hours=1), 24),
    "Week": (relativedelta(days=1), 7),
    "Quarter": (relativedelta(months=1), 3),
    "Year": (relativedelta(months=1), 12),
}


def start_of(period: Period, wall: datetime) -> datetime:
    """
    >>> start_of("Week", datetime(2025, 1, 1, 9, 30)).isoformat()
    '2024-12-30T00:00:00'
    """
    hour = wall.replace(minute=0, second=0, microsecond=0)
    day = hour.replace(hour=0)
    starts = {
        "Hour": hour,
        "Day": day,
        "Week": day - timedelta(days=day.weekday()),
        "Month": day.replace(day=1),
        "Quarter": day.replace(month=day.month - (day.month - 1) % 3, day=1),
        "Year": day.replace(month=1, day=1),
    }
    return starts[period]


@dataclass(frozen=True)
class Window:
    """Such as the hours of a day. A backward one ends at the instant that it is given."""

    period: Period
    is_backward: bool = False

    def steps(self, start: datetime) -> list[datetime]:
        """Raises `ValueError` if it counts in months and `start` is not the first of one."""
        if self.period in ("Month", "Quarter", "Year") and start.day != 1:
            raise ValueError(f"a {self.period}Window must begin on the first of a month")
        if self.period == "Month":
            other_end = start + relativedelta(months=-1 if self.is_backward else 1)
            step, count = relativedelta(days=1), abs(other_end - start).days
        else:
            step, count = STEPS[self.period]
        places = range(1 - count, 1) if self.is_backward else range(count)
        return [start + step * place for place in places]
