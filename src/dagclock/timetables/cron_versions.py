"""Where the meaning of a cron depends on the croniter that Airflow was installed with.

dagclock answers for the newest. An installation made with Airflow's constraints has a 6.x.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from dagclock.errors import InvalidCron, Unknowable
from dagclock.timetables.cron_days import CronDays
from dagclock.timetables.cron_syntax import (
    DAY_OF_MONTH,
    DAY_OF_WEEK,
    MONTH,
    SECOND,
    CronFields,
    OldReading,
    read_fields,
)

OLDEST_CHECKED, NEWEST_CHECKED = "6.0.0", "8.0.1"
# Every version reads such a minute and hour alike, so crons that differ only there share an answer.
PLAIN_TIME = re.compile(r"^([0-5]?\d|\*(/[1-9]\d?)?) ([01]?\d|2[0-3]|\*(/[1-9]\d?)?) ", re.ASCII)
LEAP_YEAR = 2000
SHORT_MONTHS = ((2, 28), (2, 29), (4, 30), (6, 30), (9, 30), (11, 30))

Cause = (
    OldReading
    | Literal[
        "nearest-weekday",
        "day-that-never-comes",
        "both-day-fields",
        "day-past-month-end",
        "back-to-leap-day",
    ]
)
# What the older croniter does: refuse the cron, accept one that the newest refuses, give other
# times, or raise when it is asked for a time, so that the DAG imports and never runs.
Effect = Literal["rejects", "accepts", "other-ticks", "raises"]

LAST_VERSION: dict[Cause, str] = {
    "day-past-month-end": "6.0.0",  # */10, which skips March 1
    "nearest-weekday": "6.1.0",  # 15W
    "back-to-leap-day": "6.2.0",  # The 29th, missed on the way back from March
    "day-that-never-comes": "6.2.4",  # 0 0 30 2 1
    "step-from-last-value": "6.2.4",  # 59/15, read as */15
    "sunday-as-7": "6.2.4",  # In a cron of six or seven fields
    "day-0": "6.2.4",  # In a cron of six fields, read as day 1
    "not-ascii": "6.2.4",  # Such as a no-break space between fields
    "step-round-the-end": "7.0.0",  # 22-6/3, which goes on one late
    "range-to-last-day": "7.0.0",  # 31-L, read as every day
    "range-to-0": "7.0.0",  # 21-0, of days or months
    "range-of-years": "7.0.0",  # 2030-2030, read as every year
    "full-day-field": "7.0.0",  # 1-31 beside */2, read as *
    "weekday-also-nth": "7.0.0",  # 5,5#2
    "range-with-nth": "7.0.0",  # 1-5#2
    "both-day-fields": "7.0.0",  # 13 beside 5#2, or 15W beside 1
}


class CroniterDifference(NamedTuple):
    """Versions of croniter up to and including `up_to` treat a cron otherwise than the newest."""

    cause: Cause
    effect: Effect
    up_to: str


def croniter_differences(expression: str) -> list[CroniterDifference]:
    """Empty if every version from `OLDEST_CHECKED` on agrees. The cron need not be valid.

    >>> croniter_differences("0 9 15W * *")
    [CroniterDifference(cause='nearest-weekday', effect='rejects', up_to='6.1.0')]
    """
    return list(_differences(PLAIN_TIME.sub("0 0 ", expression)))


@lru_cache(maxsize=1024)
def _differences(expression: str) -> list[CroniterDifference]:
    try:
        newest = _read(expression)
        found = [*_in_reading(expression, newest), *(_in_stepping(newest) if newest else ())]
    except Unknowable:
        return []
    return [CroniterDifference(cause, effect, LAST_VERSION[cause]) for cause, effect in found]


def _read(expression: str, old: OldReading | None = None) -> CronFields | None:
    try:
        return read_fields(expression, old)
    except InvalidCron:
        return None


def _in_reading(expression: str, newest: CronFields | None) -> Iterator[tuple[Cause, Effect]]:
    for old in get_args(OldReading):
        older = _read(expression, old)
        if newest and older and older != newest and _meaning(older) != _meaning(newest):
            yield old, "other-ticks"
        elif bool(older) != bool(newest):
            yield old, "accepts" if older else "rejects"


def _meaning(fields: CronFields) -> object:
    others = fields.expanded[:DAY_OF_MONTH], fields.expanded[MONTH], fields.expanded[SECOND:]
    return others, _days_by_shape(fields)


def _days_by_shape(fields: CronFields) -> list[list[int]]:
    days = CronDays(fields)
    return [days.in_shape(weekday, length) for weekday in range(7) for length in range(28, 32)]


def _in_stepping(fields: CronFields) -> Iterator[tuple[Cause, Effect]]:
    if fields.nearest_weekday:
        yield "nearest-weekday", "rejects"
    if _needs_both_day_fields(fields):
        yield "both-day-fields", "other-ticks"
    dates, months, weekdays = fields.expanded[DAY_OF_MONTH : DAY_OF_WEEK + 1]
    if "*" in dates or fields.nearest_weekday:
        return
    numbers = [day for day in dates if isinstance(day, int)]
    allowed = range(1, 13) if "*" in months else [int(month) for month in months]
    longest = max(monthrange(LEAP_YEAR, month)[1] for month in allowed)
    if "*" not in weekdays and "l" not in dates and min(numbers) > longest:
        yield "day-that-never-comes", "raises"
    for month, length in SHORT_MONTHS:
        # A day that the month lacks is counted on into the next, past whatever lies between.
        lacking = [day for day in numbers if day > length]
        if month not in allowed or length in numbers or not lacking:
            continue
        if "l" in dates or (month + 1 in allowed and min(numbers) < lacking[0] - length):
            yield "day-past-month-end", "other-ticks"
            break
    if 29 in dates and not {1, 28, "l"} & set(dates) and 2 in allowed and 3 in allowed:
        yield "back-to-leap-day", "other-ticks"


def _needs_both_day_fields(fields: CronFields) -> bool:
    """Whether the plain day field takes days from a 5#2 or a 15W in the other."""
    if not (fields.nearest_weekday or fields.nth_weekday_of_month):
        return False
    widened = list(fields.expanded)
    widened[DAY_OF_WEEK if fields.nearest_weekday else DAY_OF_MONTH] = ["*"]
    days = _days_by_shape(fields)
    return any(days) and days != _days_by_shape(replace(fields, expanded=widened))
