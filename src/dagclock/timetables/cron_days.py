"""The days that a cron expression matches."""

from calendar import SATURDAY, SUNDAY, monthrange
from collections.abc import Container
from datetime import datetime
from functools import lru_cache
from weakref import WeakValueDictionary

from dagclock.timetables.cron_syntax import CronFields


class CronDays:
    """The day of month, month, day of week and year fields, combined as croniter combines them."""

    def __init__(self, parsed: CronFields) -> None:
        _, _, self._dates, self._months, self._weekdays, *further = parsed.expanded
        self._years = further[1] if len(further) > 1 else ["*"]
        self._nth_weekdays = parsed.nth_weekday_of_month  # "5#2" and "L5"
        self._nearest_weekdays = parsed.nearest_weekday  # "15W"
        # With both day fields narrowed a day need fit only one, unless either has a form above.
        narrowed = "*" not in self._dates and "*" not in self._weekdays
        self.either_day = narrowed and not (self._nth_weekdays or self._nearest_weekdays)
        # Months of one length that begin on one weekday are all alike.
        self._by_shape: dict[tuple[int, int], list[int]] = {}

    def in_month(self, year: int, month: int) -> list[int]:
        if not (_allows(self._months, month) and _allows(self._years, year)):
            return []
        return self.in_shape(*monthrange(year, month))

    def in_shape(self, first_weekday: int, length: int) -> list[int]:
        """The days that the two day fields allow in any month of this shape."""
        shape = first_weekday, length
        if shape not in self._by_shape:
            by_date, by_weekday = self._by_date(*shape), self._by_weekday(*shape)
            days = by_date | by_weekday if self.either_day else by_date & by_weekday
            self._by_shape[shape] = sorted(days)
        return self._by_shape[shape]

    def _by_date(self, first_weekday: int, length: int) -> set[int]:
        if self._nearest_weekdays:
            return {_nearest_weekday(day, first_weekday, length) for day in self._nearest_weekdays}
        if "*" in self._dates:
            return set(range(1, length + 1))
        days = (length if day == "l" else int(day) for day in self._dates)
        return {day for day in days if day <= length}

    def _by_weekday(self, first_weekday: int, length: int) -> set[int]:
        def every(weekday: int) -> range:
            # Cron counts from Sunday, and Python from Monday.
            return range(1 + (weekday - 1 - first_weekday) % 7, length + 1, 7)

        if self._nth_weekdays:
            return {
                day
                for weekday, places in self._nth_weekdays.items()
                for place, day in enumerate(every(weekday), 1)
                if place in places or ("l" in places and day + 7 > length)
            }
        if "*" in self._weekdays:
            return set(range(1, length + 1))
        return {day for weekday in self._weekdays for day in every(int(weekday))}


def days_of(parsed: CronFields) -> CronDays:
    """One object for all crons that differ only in their times of day, so they share its caches."""
    fields = parsed.expressions
    return _known.setdefault((len(fields), *fields[2:5], *fields[6:]), CronDays(parsed))


_known = WeakValueDictionary[tuple[object, ...], CronDays]()


def _allows(values: Container[object], number: int) -> bool:
    return "*" in values or number in values


def _nearest_weekday(day: int, first_weekday: int, length: int) -> int:
    """The closest day from Monday to Friday in the same month."""
    day = min(day, length)
    weekday = (first_weekday + day - 1) % 7
    if weekday == SATURDAY:
        return day - 1 if day > 1 else day + 2
    if weekday == SUNDAY:
        return day + 1 if day < length else day - 2
    return day


@lru_cache(maxsize=2048)
def midnights(days: CronDays, year: int) -> tuple[datetime, ...]:
    """The start of each day of `year` that matches."""
    months = range(1, 13)
    return tuple(
        datetime(year, month, day) for month in months for day in days.in_month(year, month)
    )
