"""Chapter 1."""

from dagclock.book.rules import rule

from .stories import WEEK, has_intervals, mishaps, no_schedule, one_pause


def on_time(story):
    """The runs that came while the DAG was simply left on."""
    return [run for step in story.did("wait") for run in step.made]


@rule(one_pause)
def runs_fall_due_on_ticks(story):
    """A schedule marks ticks

    does not count from `start_date`

    both versions the same ticks

    how often to make a run

    marks instants on the calendar

    an instant that a schedule marks
    """
    for run in story.runs:
        yield bool(story.cron.ticks(run.run_after, run.run_after))
    for step in story.did("wait"):
        if due := step.made.each("run_after"):
            yield due == story.cron.ticks(due[0], due[-1])


@rule(one_pause)
def ticks_begin_at_start_date(story):
    """`start_date` says where they begin, and not when to run

    where the first *interval* begins

    a lower bound

    the first tick that is not before it

    Not before it

    No scheduled run comes before `start_date`

    before which a schedule has no ticks

    where the schedule begins

    begins

    must begin after `start_date`

    that run's logical date

    after the tick just gone

    `start_date` to the logical date of the first run that you want
    """
    ticks = story.cron.ticks(story.start, story.airflow.now)
    for run in story.runs:
        yield run.logical_date in ticks
    if story.runs and story.airflow.dag("job").catchup:
        yield story.runs[0].logical_date == ticks[0]


@rule(one_pause, on=2, about="interval timetable")
def airflow_2_waits_for_the_interval(story):
    """Airflow 2 starts a run at the end of the interval between two ticks,
    and labels it with the beginning

    the time from one tick to the next

    when that interval ends

    from the beginning

    waits for its end

    as long as the interval

    the day before the run starts

    in Airflow 2

    the time from one tick of the schedule to the next, and starts at the
    *end* of it

    waits for intervals

    closes at the next tick

    is not a fixed delay

    an interval timetable, dated a period earlier
    """
    if story.timetable == "plain":
        for run in on_time(story):
            yield run.started_at == run.data_interval_end
            yield run.logical_date == story.cron.tick_before(run.started_at)


@rule(one_pause, on=3, about="trigger timetable")
def airflow_3_runs_on_the_tick(story):
    """Airflow 3 starts a run on the tick, and labels it with that tick

    a day that has only just begun

    in Airflow 3

    starts on the tick, takes its label from that tick, and waits for no
    interval

    runs on that tick
    """
    if story.timetable == "plain":
        for run in on_time(story):
            ticks = story.cron.ticks(run.started_at, run.started_at)
            yield ticks == [run.logical_date]


@rule(no_schedule)
def no_schedule_no_runs(story):
    """With `schedule=None`, Airflow starts no run by itself

    starts nothing

    `schedule=None`

    It has no schedule

    `schedule=None` means "only when triggered"

    Only when somebody asks
    """
    yield not story.runs


@rule(one_pause, on=2)
def airflow_2_skips_the_first_tick(story):
    """begins a new wait

    only *opens* the first interval

    does not run on the first tick

    opens an interval

    begins its first interval there

    the first one does not come

    only *opens* the first interval, so no run has been missed
    """
    if story.timetable == "plain" and story.runs:
        first, second = story.cron.ticks(story.start, story.airflow.now)[:2]
        yield story.runs[0].logical_date >= first
        yield story.runs[0].started_at >= second


@rule(one_pause)
def start_date_plus_the_schedule(story):
    """runs wait for intervals, `start_date` is on a tick, and no run is
    skipped
    """
    first, second = story.cron.ticks(story.start, story.start + 2 * WEEK)[:2]
    if story.runs and story.runs[0].logical_date == first:
        holds = story.runs[0].run_after == story.start + (second - first)
        yield holds == (has_intervals(story) and first == story.start)
    elif story.runs and has_intervals(story):
        yield story.runs[0].run_after > story.start + (second - first)


@rule(mishaps)
def runs_are_shown_in_utc(story):
    """are in UTC unless they say otherwise"""
    for run in story.runs:
        yield not run.run_after.utcoffset()
    for run in story.runs.in_zone("Australia/Sydney"):
        yield bool(run.run_after.utcoffset())
