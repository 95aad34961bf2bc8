"""A cron in plain words. They are made from the values that each field expands to."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from dagclock.errors import DagclockError, InvalidSchedule
from dagclock.timetables.cron_syntax import (
    DAY_OF_MONTH,
    DAY_OF_WEEK,
    FIELD_NAMES,
    HOUR,
    MINUTE,
    MONTH,
    SECOND,
    SHORTEST_MONTH,
    YEAR,
)
from dagclock.timetables.wall_clock import WallClock, parse
from dagclock.views.phrases import every, listed, ordinal, stretches

ALLOWED = (
    "0 to 59",
    "0 to 23",
    "1 to 31, L or a form like 15W",
    "1 to 12 or JAN to DEC",
    "0 to 7, SUN to SAT, or forms like 5#2 and L5",
    "0 to 59",
    "1970 to 2099",
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
NTH = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", "l": "last"}
PRESETS = "@hourly, @daily, @weekly, @monthly, @quarterly, @yearly, @once and @continuous"
EACH_MONTH = " of the month"
MOST_TIMES_LISTED = 4


class CronField(NamedTuple):
    """One field of a cron. If it is not `valid`, `meaning` says what is wrong with it."""

    name: str
    text: str
    meaning: str
    valid: bool = True


def describe_cron(clock: WallClock) -> str:
    """
    >>> describe_cron(parse("0 9 13 * FRI"))
    'at 09:00 on the 13th of the month or on Friday (either is enough)'
    >>> describe_cron(parse("*/15 9-17 * * 1-5"))
    'every 15 minutes from 09:00 to 17:45 on Monday to Friday'
    """
    words, months, years = _times(clock), _only(clock, MONTH), _only(clock, YEAR)
    if days := _days(clock):
        words += f" {days}"
    elif len(clock.times) <= MOST_TIMES_LISTED:
        words += " every day"
    if months and words.count(EACH_MONTH) == 1 and words.endswith(EACH_MONTH):
        words = words.replace(EACH_MONTH, f" of {months}")
    elif months:
        words += f", in {months}"
    return f"{words}, in {years}" if years else words


def fields_of(expression: str) -> list[CronField]:
    """Each field with its meaning, also where the expression as a whole is not valid."""
    try:
        clock = parse(expression)
    except DagclockError:
        texts = expression.split()
        if not 5 <= len(texts) <= len(FIELD_NAMES):
            return []
        return [_field_alone(index, text) for index, text in enumerate(texts)]
    texts = clock.fields if expression.startswith("@") else expression.split()
    return [
        CronField(FIELD_NAMES[index], text, _meaning(clock, index))
        for index, text in enumerate(texts)
    ]


def fault_in(expression: str) -> str | None:
    """What is wrong with a cron that croniter rejects, if that can be pinned down.

    >>> fault_in("0 24 * * *")
    "its hour field is '24', and takes 0 to 23"
    """
    if expression.strip().startswith("@"):
        return f"the presets are {PRESETS}, with no spaces around them"
    if not (fields := fields_of(expression)):
        return (
            f"it needs five fields ({listed(FIELD_NAMES[:5])}), and has {len(expression.split())}"
        )
    faults = [f"its {f.name} field is {f.text!r}, and {f.meaning}" for f in fields if not f.valid]
    return "; ".join(faults) or None


def what_is_wrong(cron: str, croniter_says: str | None) -> str:
    """Why a cron is refused, naming the field at fault if that can be pinned down."""
    return f"{cron!r} is not a valid cron: {fault_in(cron) or croniter_says}"


def _field_alone(index: int, text: str) -> CronField:
    others = ["0", "0", "*", "*", "*", "0", "*"]
    try:
        clock = parse(" ".join([*others[:index], text, *others[index + 1 :]]))
    except InvalidSchedule:
        return CronField(FIELD_NAMES[index], text, f"takes {ALLOWED[index]}", valid=False)
    except DagclockError:
        return CronField(FIELD_NAMES[index], text, "unknown")
    return CronField(FIELD_NAMES[index], text, _meaning(clock, index))


def _meaning(clock: WallClock, field: int) -> str:
    if not (only := _only(clock, field)):
        return "any day" if field in (DAY_OF_MONTH, DAY_OF_WEEK) else f"every {FIELD_NAMES[field]}"
    if field not in (SECOND, MINUTE, HOUR):
        return only
    return f"{FIELD_NAMES[field]}{'s' * (len(clock.parsed.expanded[field]) > 1)} {only}"


def _only(clock: WallClock, field: int) -> str | None:
    """The values to which a field is narrowed, or None if it is not."""
    if field == DAY_OF_WEEK and clock.parsed.nth_weekday_of_month:
        days = sorted(
            (list(NTH).index(nth), int(day) or 7, nth)
            for day, nths in clock.parsed.nth_weekday_of_month.items()
            for nth in nths
        )
        return listed(f"the {NTH[nth]} {WEEKDAYS[day - 1]}" for _, day, nth in days)
    if field >= len(clock.parsed.expanded) or "*" in clock.parsed.expanded[field]:
        return None
    numbers = sorted(value for value in clock.parsed.expanded[field] if isinstance(value, int))
    if field == DAY_OF_MONTH:
        return _days_of_month(clock, numbers)
    if field == DAY_OF_WEEK:
        return listed(stretches(sorted(n or 7 for n in numbers), lambda n: WEEKDAYS[n - 1]))
    return listed(stretches(numbers, (lambda n: MONTHS[n - 1]) if field == MONTH else str))


def _days_of_month(clock: WallClock, numbers: Sequence[int]) -> str:
    if clock.parsed.nearest_weekday:
        or_last = " (or a shorter month's last day)" * (numbers[0] > SHORTEST_MONTH)
        return f"the weekday nearest the {ordinal(numbers[0])}{or_last}"
    last = ["last day"] * ("l" in clock.parsed.expanded[DAY_OF_MONTH])
    return f"the {listed([*stretches(numbers, ordinal), *last])}"


def _days(clock: WallClock) -> str | None:
    dates, weekdays = _only(clock, DAY_OF_MONTH), _only(clock, DAY_OF_WEEK)
    dates = dates and f"on {dates}{EACH_MONTH}"
    weekdays = weekdays and f"on {weekdays}{EACH_MONTH * bool(clock.parsed.nth_weekday_of_month)}"
    if not (dates and weekdays):
        return dates or weekdays
    if clock.either_day:
        return f"{dates} or {weekdays} (either is enough)"
    return f"{dates} when that falls {weekdays}"


def _times(clock: WallClock) -> str:
    times = clock.times
    if len(times) <= MOST_TIMES_LISTED:
        return f"at {listed(map(_clock_time, times))}"
    gap = times[1] - times[0]
    if all(later - earlier == gap for earlier, later in pairwise(times)):
        is_all_day = times[-1] + gap == times[0] + timedelta(days=1)
        if is_all_day and gap == timedelta(hours=1):
            return f"every hour at {_clock_time(times[0])[2:]}"
        if is_all_day and gap < timedelta(hours=1) and not times[0]:
            return every(gap)
        return f"{every(gap)} from {_clock_time(times[0])} to {_clock_time(times[-1])}"
    has_seconds = any(time.seconds % 60 for time in times[:2])
    parts = (_meaning(clock, field) for field in (SECOND, MINUTE, HOUR)[not has_seconds :])
    return f"at {' of '.join(parts)}".replace("at every", "every")


def _clock_time(time: timedelta) -> str:
    return str(time).zfill(8).removesuffix(":00")
