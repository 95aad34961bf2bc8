"""A cron that does not mean what it seems to. These hold whatever the DAG's dates and zone are."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from dagclock.diagnosis import cron_words
from dagclock.diagnosis.cron_words import DAY_OF_MONTH, DAY_OF_WEEK, HOUR, MINUTE, MONTH, NAMES
from dagclock.diagnosis.findings.finding import Finding, Severity
from dagclock.diagnosis.phrases import listed, ordinal, spell_reading
from dagclock.diagnosis.subject import Subject
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT
from dagclock.model.plurals import counted
from dagclock.timetables import Cron
from dagclock.timetables.wall_clock import WallClock, parse

YEAR = relativedelta(years=1)
# A step over a field's whole range, which is how "every so many" gets written.
STEP = re.compile(r"(?:\*|\d+|0-59|0-23|1-31|1-12|0-6)/(\d{1,9})")
MOST_STEPS = 70


class Remark(NamedTuple):
    code: str
    severity: Severity
    message: str
    remedy: str


class Unit(NamedTuple):
    """A unit of the calendar, and how to number a reading's place in an endless row of them."""

    name: str
    number: Callable[[datetime], int]
    following: relativedelta


DAYS = Unit("day", datetime.toordinal, relativedelta(days=1, hour=0, minute=0, second=0))
UNITS = {
    MINUTE: Unit(
        "minute",
        lambda at: (at.toordinal() * 24 + at.hour) * 60 + at.minute,
        relativedelta(minutes=1, second=0),
    ),
    HOUR: Unit(
        "hour", lambda at: at.toordinal() * 24 + at.hour, relativedelta(hours=1, minute=0, second=0)
    ),
    DAY_OF_MONTH: DAYS,
    MONTH: Unit(
        "month",
        lambda at: at.year * 12 + at.month,
        relativedelta(months=1, day=1, hour=0, minute=0, second=0),
    ),
    DAY_OF_WEEK: DAYS,
}


def never_fires(cron: Cron, now: datetime) -> bool:
    try:
        cron.after(now)
    except TimetableError:
        return True
    return False


def misleading(subject: Subject) -> Iterator[Finding]:
    line, now = subject.line_of("schedule"), subject.question.now
    for cron in subject.crons:
        if never_fires(cron, now):
            yield Finding(
                "never-fires",
                "error",
                line,
                f"No date to come matches {cron}, so it makes no new run. Airflow imports the DAG "
                "and shows no error.",
                "Check the day against the month. L stands for any month's last day.",
            )
            continue
        for remark in _remarks(cron.wall_clock, cron.reading(now)):
            yield Finding(remark.code, remark.severity, line, remark.message, remark.remedy)


@lru_cache(maxsize=1024)
def _remarks(clock: WallClock, now: datetime) -> list[Remark]:
    remarks: list[Remark] = []
    for check in (_either_day, _uneven_steps, _short_months, _sixth_field):
        with suppress(TimetableError):  # A cron with a year field runs out of dates.
            remarks += check(clock, now)
    return remarks


def _either_day(clock: WallClock, now: datetime) -> Iterator[Remark]:
    if not clock.either_day:
        return
    day, month, weekday = clock.fields[DAY_OF_MONTH : DAY_OF_WEEK + 1]
    first = datetime(now.year, now.month, now.day)
    by_date, by_weekday, by_either = (
        parse(f"0 0 {days}").count(first, first + YEAR - MOMENT)
        for days in (f"{day} {month} *", f"* {month} {weekday}", f"{day} {month} {weekday}")
    )
    yield Remark(
        "day-or-weekday",
        "warning",
        "Both day fields are set, so a day that fits the day of month or the day of week gets a "
        f"run. In the next 12 months that is {counted(by_either, 'day')}; both fit on "
        f"{by_date + by_weekday - by_either}.",
        "Put * in one of the two. For a month's first Monday, write 1#1 as the day of week.",
    )


def _uneven_steps(clock: WallClock, now: datetime) -> Iterator[Remark]:
    for field, unit in UNITS.items():
        written = STEP.fullmatch(clock.fields[field])
        if not written or (clock.either_day and unit is DAYS):
            continue
        step = int(written[1])
        if not (pair := _too_close(clock, now, unit, step)):
            continue
        gap = unit.number(pair[1]) - unit.number(pair[0])
        earlier, later = map(spell_reading, pair)
        span = "relativedelta" if field == MONTH else "timedelta"
        yield Remark(
            "uneven-step",
            "warning",
            f"{written[0]} does not mean every {counted(step, unit.name)}: the count starts again "
            f"when the {NAMES[field]} wraps round. After {earlier} comes {later}, "
            f"{counted(gap, unit.name)} on.",
            f"For even gaps, use schedule={span}({unit.name}s={step}).",
        )


def _too_close(
    clock: WallClock, now: datetime, unit: Unit, step: int
) -> tuple[datetime, datetime] | None:
    """The next two matches that are fewer than `step` units apart."""
    earlier = clock.after(now)
    for _ in range(MOST_STEPS * (step > 1)):
        later = clock.after(earlier + unit.following - MOMENT)
        if unit.number(later) - unit.number(earlier) < step:
            return earlier, later
        earlier = later
    return None


def _short_months(clock: WallClock, now: datetime) -> Iterator[Remark]:
    day, *others = clock.parsed.expanded[DAY_OF_MONTH]
    if others or not isinstance(day, int) or day <= cron_words.SHORTEST_MONTH:
        return
    if "*" not in clock.parsed.expanded[MONTH] or clock.either_day or clock.parsed.nearest_weekday:
        return
    starts = [datetime(now.year, now.month, 1) + relativedelta(months=n) for n in range(1, 13)]
    short = [start for start in starts if (start + timedelta(day - 1)).month != start.month]
    if short:
        names = listed(cron_words.MONTHS[start.month - 1] for start in short)
        yield Remark(
            "short-months",
            "note",
            f"A month without a {ordinal(day)} gets no run: in the next 12 months, {names}.",
            "For the last day of every month, write L as the day of month.",
        )


def _sixth_field(clock: WallClock, now: datetime) -> Iterator[Remark]:
    if len(clock.fields) > cron_words.SECOND:
        yield Remark(
            "sixth-field",
            "warning",
            "Airflow reads a sixth field as the second; Quartz and Spring put the second first. "
            f"Here the cron means: {cron_words.describe_cron(clock)}.",
            "Write five fields, beginning with the minute.",
        )


CHECKS = (misleading,)
