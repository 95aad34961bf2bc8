"""Chapter 5."""

from dataclasses import dataclass
from datetime import UTC, datetime

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .stories import (
    DAY,
    HOUR,
    dag_file,
    has_intervals,
    one_pause,
    schedule_of,
)

END = datetime(2025, 3, 4, tzinfo=UTC)


@dataclass(frozen=True)
class Days:
    """The last three fields of a cron, and the dates of February that fit."""

    fields: str
    form: str
    february: tuple[int, ...]


# Read off a calendar: Feb 1, 2025 was a Saturday.
DAYS = [
    Days("3,20 2,5 *", "plain", (3, 20)),
    Days("L * *", "last", (28,)),
    Days("* FEB TUE", "plain", (4, 11, 18, 25)),
    Days("1-2 * MON", "both", (1, 2, 3, 10, 17, 24)),
    Days("14 * 3", "both", (5, 12, 14, 19, 26)),
    Days("* * MON#1", "nth", (3,)),
    Days("*/12 * *", "step", (1, 13, 25)),
    Days("*/7 * *", "step", (1, 8, 15, 22)),
    Days("* * L5", "nth", (28,)),
    Days("*/12 */2 *", "step", ()),
    Days("30 2 *", "impossible", ()),
    Days("31 4,6 *", "impossible", ()),
    Days("32 * *", "malformed", ()),
    Days("* * MOON", "malformed", ()),
]


@stories(count=6, days=DAYS, start=[1, 5, 30], hour=[9, 23])
def february(version, days, start, hour):
    """A cron ticks through February, from `start` hours before it."""
    begins = datetime(2025, 2, 1, tzinfo=UTC) - start * HOUR
    airflow = Airflow(version, now=begins - DAY)
    schedule = schedule_of(repr(f"15 {hour} {days.fields}"), "trigger")
    is_broken = days.form == "malformed"
    source = dag_file(schedule, begins, catchup=True)
    airflow.deploy(source, broken=is_broken, unpause=not is_broken)
    airflow.run_until(END)


def ticks_as_the_calendar_says(story):
    ticks = [
        tick for tick in story.runs.each("started_at") if tick.month == 2
    ]
    return ticks == [
        datetime(2025, 2, day, story.hour, 15, tzinfo=UTC)
        for day in story.days.february
    ]


@rule(february)
def cron_is_a_pattern(story):
    """A cron is a pattern over minute, hour, day of month, month and day of
    week

    It does not count from `start_date`, or from the last run

    The day comes before the month: minute, hour, day, month

    The minute comes before the hour

    is matched by itself

    Five fields that pick minutes, hours, days of the month, months and days
    of the week

    does not know when it last ran

    Places on the clock and calendar

    a pattern that Airflow matches against the clock and the calendar

    says where its ticks are

    is a tick, and `*` fits anything
    """
    if story.days.february:
        yield ticks_as_the_calendar_says(story)


@rule(february)
def either_day_field_will_do(story):
    """With both day fields set, a date needs to fit only one

    if it fits *either* field

    the day of month **or** the day of week

    They add up

    The cron means "or"

    That date **or** that weekday

    is not ignored

    has both day fields

    The two day fields are the exception: when neither is `*`
    """
    if story.days.form == "both":
        yield ticks_as_the_calendar_says(story)


@rule(february)
def nth_and_last_weekday(story):
    """`#` and `L` pick one weekday in the month

    `#`, which picks one such weekday in the month

    `L`, for "last"

    The first

    The last

    leave the day of month as `*`
    """
    if story.days.form == "nth":
        yield ticks_as_the_calendar_says(story)


@rule(february, about="cron")
def step_starts_again(story):
    """A step starts again when its field does, so its gaps can be uneven

    starts again in each month

    counts up from the field's lowest value

    Can be uneven

    starts again each month

    does not pick the multiples of its number

    the same in every month

    no step in the day of month is safe

    is only a short way to write a list

    a cron's step could not do it
    """
    if story.days.form == "step":
        yield ticks_as_the_calendar_says(story)
        yield story.runs[-1].ds == "2025-03-01"


@rule(february)
def malformed_cron_fails_to_import(story):
    """A malformed cron is an import error

    fails loudly

    is such an error

    No DAG appears
    """
    if story.days.form == "malformed":
        yield bool(story.airflow.import_errors)
        yield not story.airflow.simulation.dags


@rule(february)
def impossible_date_never_runs(story):
    """An impossible date is not: the DAG just never runs

    Airflow never rounds a missing day to a near one

    The DAG appears, you can unpause it

    skips the short months between

    The cron's date never comes

    is not "at the end of each month"

    well formed and impossible

    has never run, and asks for a day that the month lacks
    """
    if story.days.form == "impossible":
        yield not story.airflow.import_errors
        yield not story.airflow.is_paused("job")
        yield not story.runs


@rule(one_pause, about="interval timetable")
def first_tick_starts_no_run(story):
    """With an interval timetable, the first tick starts no run, so the rarer
    the cron, the longer the wait

    one tick *before* the first run

    The rarer the schedule, the longer

    The rarer the schedule, the longer the wait

    its first interval has not closed

    The first tick passes with no run
    """
    if has_intervals(story) and story.runs:
        second = story.cron.ticks(story.start, story.airflow.now)[1]
        yield story.runs[0].started_at >= second


@rule(one_pause, about="cron")
def cron_returns_to_its_ticks(story):
    """would return to its usual time

    It returns to its ticks

    goes back to its usual ticks

    A cron

    The file

    has no anchor to lose

    as a cron would

    If the time of day matters, use a cron

    Somebody expects the run at a set time

    Write a cron

    At times that one cron describes
    """
    for run in story.steps[-1].made:
        yield bool(story.cron.ticks(run.started_at, run.started_at))


@rule(february)
def last_day_of_the_month(story):
    """The last day

    `L`

    The last day of the month

    L

    day-of-month field, `L` means the last, however long the month
    """
    if story.days.form == "last":
        yield ticks_as_the_calendar_says(story)


@rule(february)
def fields_narrow_each_other(story):
    """Every other field narrows a cron

    does not pair the first day with the first month

    Lists are allowed in both fields at once

    on every listed day of every listed month

    each field is matched by itself

    Keep one of them as `*`
    """
    if story.days.form == "plain":
        yield not story.airflow.import_errors
        yield ticks_as_the_calendar_says(story)
