"""The wall-clock readings that a cron expression matches. No zone is involved yet.

Airflow asks a new croniter for every step. The same readings come far faster as "days that
match" times "times of day that match".
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import MAXYEAR, MINYEAR, datetime, timedelta
from functools import lru_cache

from dagclock.errors import TimetableError
from dagclock.timetables.cron_days import days_of, midnights
from dagclock.timetables.cron_syntax import YEAR, read_fields

YEARS_SEARCHED = 50  # Where croniter gives up.


class WallClock:
    """The naive datetimes that `expression` matches. Raises `InvalidCron` on a bad one."""

    def __init__(self, expression: str) -> None:
        self.expression = expression
        self.parsed = parsed = read_fields(expression)
        self.fields = parsed.expressions
        minutes, hours, *_ = values = parsed.expanded
        seconds = values[5] if len(values) > 5 else [0]
        self.every_hour = hours == ["*"]
        self.has_years = len(values) > YEAR
        self.hours_are_alike = not self.has_years and all(field == ["*"] for field in values[1:5])
        self._days = days_of(parsed)
        self.either_day = self._days.either_day
        self.times = [
            timedelta(0, 3600 * hour + 60 * minute + second)
            for hour in _numbers(hours, 24)
            for minute in _numbers(minutes, 60)
            for second in _numbers(seconds, 60)
        ]

    def __reduce__(self) -> tuple[object, ...]:
        return parse, (self.expression,)

    def after(self, wall: datetime) -> datetime:
        day = datetime(wall.year, wall.month, wall.day)
        days = midnights(self._days, wall.year)
        index = bisect_left(days, day)
        if index < len(days) and days[index] == day:
            later = bisect_right(self.times, wall - day)
            if later < len(self.times):
                return day + self.times[later]
            index += 1
        following = days[index] if index < len(days) else self._nearest_year(wall.year, 1)[0]
        return following + self.times[0]

    def before(self, wall: datetime) -> datetime:
        day = datetime(wall.year, wall.month, wall.day)
        days = midnights(self._days, wall.year)
        index = bisect_right(days, day)
        if index and days[index - 1] == day:
            earlier = bisect_left(self.times, wall - day)
            if earlier:
                return day + self.times[earlier - 1]
            index -= 1
        previous = days[index - 1] if index else self._nearest_year(wall.year, -1)[-1]
        return previous + self.times[-1]

    def matches(self, wall: datetime) -> bool:
        return self.count(wall, wall) == 1

    def count(self, first: datetime, last: datetime) -> int:
        """How many readings match from `first` to `last`, both included."""
        whole_years = sum(len(midnights(self._days, y)) for y in range(first.year, last.year))
        return (
            whole_years * len(self.times)
            + self._count_in_year_before(last + timedelta.resolution, last.year)
            - self._count_in_year_before(first, first.year)
        )

    def _count_in_year_before(self, wall: datetime, year: int) -> int:
        day = datetime(wall.year, wall.month, wall.day)
        days = midnights(self._days, year)
        index = bisect_left(days, day)
        today = bisect_left(self.times, wall - day) if days[index : index + 1] == (day,) else 0
        return index * len(self.times) + today

    def _nearest_year(self, year: int, direction: int) -> tuple[datetime, ...]:
        for distance in range(1, YEARS_SEARCHED + 1):
            other = year + direction * distance
            if MINYEAR < other < MAXYEAR and (days := midnights(self._days, other)):
                return days
        side = "next" if direction > 0 else "previous"
        raise TimetableError(f"the cron {self.expression!r} has no {side} date")


def _numbers(values: Sequence[int | str], size: int) -> range | list[int]:
    return range(size) if "*" in values else sorted(map(int, values))


@lru_cache(maxsize=1024)
def parse(expression: str) -> WallClock:
    return WallClock(expression)
