"""Chapter 2."""

from datetime import UTC

from dagclock.book.rules import rule

from .by_hand import by_hand
from .stories import DAY, backlog, has_intervals, mishaps, one_pause


@rule(mishaps, backlog)
def no_run_starts_before_it_is_due(story):
    """`run_after` is when a run is due

    It can start later, never sooner

    When the run is due

    at which a run is due

    when it is due

    `run_after`, the tick at which a run is due
    """
    for run in story.runs:
        if run.started_at:
            yield run.started_at >= run.run_after


@rule(mishaps)
def logical_date_starts_the_interval(story):
    """A scheduled run's logical date is the start of that interval, and `ds`
    is its day in UTC

    The start of that interval

    The logical date's day

    cut from the UTC date

    where its interval begins

    the day of the logical date in UTC

    is a UTC date

    `ds` is a UTC date

    where its label comes from

    where the current interval began

    a UTC date

    A scheduled run with that logical date would

    Logical date

    for a scheduled run, the start of its data interval
    """
    for run in story.runs.where(run_type="scheduled").in_zone(story.zone):
        yield run.logical_date == run.data_interval_start
        yield run.ds == f"{run.logical_date.astimezone(UTC):%Y-%m-%d}"


@rule(one_pause, about="interval timetable")
def interval_timetable_fires_at_the_end(story):
    """An interval timetable fires at the end of the time between two ticks

    One tick to the next

    ends only at the next *tick*

    waits for its last interval to close

    An interval timetable

    `CronDataIntervalTimetable`

    cover the time from one tick to the next, and start at its end

    runs to the next tick

    whatever lies between two ticks

    has no fixed length

    moves with the ticks

    waits for the next tick to close it

    The interval has not closed

    Process the day

    After each calendar period, to process it
    """
    if has_intervals(story):
        for run in story.runs:
            start, end = run.data_interval
            yield story.cron.ticks(start, run.run_after) == [start, end]
            yield run.run_after == end


@rule(one_pause, about="trigger timetable")
def trigger_timetable_fires_on_the_tick(story):
    """A trigger timetable fires on the tick, and by default covers no time

    No time at all

    empty interval

    covers no time

    has no interval to wait for

    has nothing to do with catchup

    `CronTriggerTimetable`

    start on the tick and, by default, cover no time

    no interval to wait for

    does not stretch over it

    can be empty

    with no `interval`

    Do this now
    """
    if not has_intervals(story):
        for run in story.runs:
            yield run.data_interval == (run.run_after, run.run_after)


@rule(one_pause, on=2, about="interval timetable")
def plain_cron_has_intervals(story):
    """A plain cron gets the first in Airflow 2

    Airflow 2 assumes that every job is like that

    Airflow 2

    interval timetable

    Airflow 2's interval timetable

    Intervals
    """
    if story.timetable == "plain":
        yield has_intervals(story)


@rule(one_pause, on=3, about="trigger timetable")
def plain_cron_has_triggers(story):
    """the second in Airflow 3

    Airflow 3 changed the default

    Airflow 3

    Airflow 3's trigger timetable

    Triggers

    as with a cron
    """
    if story.timetable == "plain":
        yield not has_intervals(story)


@rule(one_pause)
def named_timetable_is_obeyed(story):
    """`CronTriggerTimetable`, which both versions have

    on either version

    `schedule=`

    now waits as Airflow 2 did

    two to choose from

    naming the timetable

    Write the timetable out if the schedule must mean the same on Airflow 2

    Each version has both timetables, and only the *default* differs
    """
    if story.timetable != "plain":
        yield has_intervals(story) == (story.timetable == "interval")


@rule(mishaps)
def logical_dates_are_unique(story):
    """no other run of the DAG can have the same one

    cannot have two with the same one

    cannot share a logical date

    is taken

    The logical date was taken
    """
    yield len(set(story.runs.each("logical_date"))) == len(story.runs)


@rule(one_pause, on="before 3.2")
def id_holds_the_logical_date(story):
    """from the logical date"""
    for run in story.runs:
        yield run.run_id == f"scheduled__{run.logical_date.isoformat()}"


@rule(one_pause, on="from 3.2")
def id_holds_run_after(story):
    """the end of the interval

    from `run_after`, which shows once a run has an interval
    """
    for run in story.runs:
        yield run.run_id == f"scheduled__{run.run_after.isoformat()}"
        yield (run.run_after != run.logical_date) == has_intervals(story)


@rule(one_pause, about="interval timetable")
def interval_run_is_dated_a_tick_back(story):
    """The tick before it starts

    a whole interval earlier

    by the tick before

    the *latest* tick

    an interval timetable

    the one for the day before

    the latest label is yesterday's

    keeps its interval timetable

    has yesterday's date

    With intervals, it is due a tick later

    need not be when the run executes
    """
    if has_intervals(story):
        for run in story.runs:
            yield run.logical_date == story.cron.tick_before(run.run_after)


@rule(one_pause, about="trigger timetable")
def trigger_run_is_dated_on_its_tick(story):
    """The tick on which it starts

    labels a run with its own tick

    by the tick on which it is due

    their logical dates are their ticks

    logical date is the tick itself

    the *next* tick

    a day that has only just begun

    moves only as far as the tick on which the run starts
    """
    if not has_intervals(story):
        for run in story.runs:
            ticks = story.cron.ticks(run.run_after, run.run_after)
            yield ticks == [run.logical_date]


@rule(one_pause)
def a_daily_tick_waits_a_day(story):
    """tick every day"""
    if has_intervals(story) and len(story.cron.weekdays) == 7:
        for run in story.runs:
            yield run.run_after - run.logical_date <= DAY


@rule(mishaps)
def the_local_day_is_that_of_the_tick(story):
    """convert the logical date to your zone"""
    for run in story.runs.in_zone(story.zone):
        on_the_wall = run.logical_date.replace(tzinfo=UTC)
        yield bool(story.cron.ticks(on_the_wall, on_the_wall))


@rule(by_hand)
def a_late_start_leaves_the_date_behind(story):
    """After a delay or a rerun it is earlier still"""
    (unpause,), (clear,) = story.did("unpause"), story.did("clear")
    for delayed in unpause.made:
        rerun = clear.runs.where(run_id=delayed.run_id)[0]
        yield rerun.logical_date == delayed.logical_date <= delayed.run_after
        yield delayed.run_after < delayed.started_at < rerun.started_at


@rule(one_pause, by_hand)
def a_trigger_timetable_is_no_trigger(story):
    """has nothing to do with triggering a DAG by hand"""
    by_request = story.runs.where(run_type="manual")
    yield len(by_request) == len(story.did("trigger"))
