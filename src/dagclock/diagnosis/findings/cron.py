"""A cron that does not mean what it seems to. These hold whatever the DAG's dates and zone are."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.finding import Finding, Severity, finding
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT
from dagclock.timetables import Cron, croniter_differences
from dagclock.timetables.cron_syntax import (
    DAY_OF_MONTH,
    DAY_OF_WEEK,
    FIELD_NAMES,
    HOUR,
    MINUTE,
    MONTH,
    SECOND,
    SHORTEST_MONTH,
)
from dagclock.timetables.wall_clock import WallClock, parse

YEAR = relativedelta(years=1)
# A step over a field's whole range, which is how "every so many" gets written.
STEP = re.compile(r"(?:\*|\d+|0-59|0-23|1-31|1-12|0-6)/(\d{1,9})")
MOST_STEPS = 70
# These cost a run once a year at most, and only on the oldest versions.
RARELY_MET = ("day-past-month-end", "back-to-leap-day")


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


def misleading(dag: DeployedDag) -> Iterator[Finding]:
    line, now = dag.line_of("schedule"), dag.question.now
    for cron in dag.crons:
        if never_fires(cron, now):
            yield finding("never-fires", "error", line, cron=cron.expression)
        else:
            found = _about_fields(cron.wall_clock, cron.reading(now))
            yield from (replace(each, line=line) for each in found)


@lru_cache(maxsize=1024)
def _about_fields(clock: WallClock, now: datetime) -> list[Finding]:
    found: list[Finding] = []
    for check in (_either_day, _uneven_steps, _short_months, _sixth_field):
        with suppress(TimetableError):  # A cron with a year field runs out of dates.
            found += check(clock, now)
    return found


def _either_day(clock: WallClock, now: datetime) -> Iterator[Finding]:
    if not clock.either_day:
        return
    day, month, weekday = clock.fields[DAY_OF_MONTH : DAY_OF_WEEK + 1]
    first = datetime(now.year, now.month, now.day)
    by_date, by_weekday, by_either = (
        parse(f"0 0 {days}").count(first, first + YEAR - MOMENT)
        for days in (f"{day} {month} *", f"* {month} {weekday}", f"{day} {month} {weekday}")
    )
    by_both = by_date + by_weekday - by_either
    yield finding("day-or-weekday", "warning", 0, either=by_either, both=by_both)


def _uneven_steps(clock: WallClock, now: datetime) -> Iterator[Finding]:
    for field, unit in UNITS.items():
        written = STEP.fullmatch(clock.fields[field])
        if not written or (clock.either_day and unit is DAYS):
            continue
        step = int(written[1])
        if not (pair := _too_close(clock, now, unit, step)):
            continue
        earlier, later = pair
        yield finding(
            "uneven-step",
            "warning",
            0,
            written=written[0],
            field=FIELD_NAMES[field],
            unit=unit.name,
            step=step,
            gap=unit.number(later) - unit.number(earlier),
            earlier=earlier,
            later=later,
            span="relativedelta" if field == MONTH else "timedelta",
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


def _short_months(clock: WallClock, now: datetime) -> Iterator[Finding]:
    day, *others = clock.parsed.expanded[DAY_OF_MONTH]
    if others or not isinstance(day, int) or day <= SHORTEST_MONTH:
        return
    if "*" not in clock.parsed.expanded[MONTH] or clock.either_day or clock.parsed.nearest_weekday:
        return
    starts = [datetime(now.year, now.month, 1) + relativedelta(months=n) for n in range(1, 13)]
    if short := [start for start in starts if (start + timedelta(day - 1)).month != start.month]:
        yield finding("short-months", "note", 0, day=day, months=[start.month for start in short])


def _sixth_field(clock: WallClock, now: datetime) -> Iterator[Finding]:
    if len(clock.fields) > SECOND:
        yield finding("sixth-field", "warning", 0, cron=clock)


def depends_on_croniter(dag: DeployedDag) -> Iterator[Finding]:
    crons = [cron.expression for cron in dag.crons] or [dag.invalid_cron or ""]
    for cron in filter(None, crons):
        # The difference that lasted longest is the likeliest to be met.
        if differences := croniter_differences(cron):
            cause, effect, up_to = max(differences, key=lambda each: each.up_to)
            severity: Severity = "note" if cause in RARELY_MET else "warning"
            line = dag.line_of("schedule")
            yield finding("croniter-version", severity, line, effect, cron=cron, up_to=up_to)


CHECKS = (misleading, depends_on_croniter)
