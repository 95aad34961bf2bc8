"""Chapter 6."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .stories import HOUR, MONDAY, dag_file, has_intervals, wait

START = MONDAY + timedelta(hours=9, minutes=10)
EPOCH = datetime.fromtimestamp(0, UTC)
IMPORT = "from airflow.timetables.interval import DeltaDataIntervalTimetable"


@stories(
    count=6,
    step=[timedelta(minutes=17), 7 * HOUR, 96 * HOUR],
    named=[False, True],
    catchup=[False, True],
    mishap=["pause", "outage"],
    steps_missed=[2.25, 3.5],
)
def interrupted(version, step, named, catchup, mishap, steps_missed):
    """A timedelta is on in good time, and later misses some ticks."""
    airflow = Airflow(version, now=START - HOUR)
    schedule = (
        f"DeltaDataIntervalTimetable({step!r})" if named else repr(step)
    )
    source = IMPORT + dag_file(schedule, START, catchup=catchup)
    airflow.deploy(source, unpause=True)
    airflow.run_until(START + 2.5 * step)
    before = airflow.runs
    if mishap == "pause":
        airflow.pause("job")
        wait(airflow, steps_missed * step)
        airflow.unpause("job")
    else:
        airflow.scheduler_down()
        wait(airflow, steps_missed * step)
        airflow.scheduler_up()
    back = airflow.now
    wait(airflow, 2 * step)
    return {
        "before": before,
        "after": airflow.runs[len(before) :],
        "back": back,
    }


def counts_from(anchor, runs, step):
    return runs.each("logical_date") == [
        anchor + n * step for n in range(len(runs))
    ]


@rule(interrupted, about="timedelta")
def timedelta_gives_even_gaps(story):
    """A timedelta gives even gaps of any length, counted from an anchor

    Are even, while nothing is missed

    A timedelta

    fixes the gap between runs

    `timedelta`

    whatever the calendar does

    Any length will do

    says only how far apart they are

    until another tick is missed

    The gap between runs

    a length of time instead: Python's `timedelta`

    Only the gap matters

    A fixed gap is a timedelta

    At a fixed gap
    """
    for runs in (story.before, story.after):
        for earlier, later in pairwise(runs):
            yield later.run_after - earlier.run_after == story.step


@rule(interrupted)
def anchor_is_start_date(story):
    """The anchor is `start_date` if catchup is on, or for as long as no tick
    is missed

    has been `start_date`

    from which a timedelta's ticks are counted
    """
    runs = story.runs if story.catchup else story.before
    yield len(runs) > 1 and counts_from(START, runs, story.step)


@rule(interrupted, on=3, about="catchup off, trigger timetable")
def trigger_timetable_counts_from_its_return(story):
    """Otherwise Airflow 3's trigger timetable counts from the end of the
    pause or outage

    dated at the moment of unpausing

    the latest tick that it missed

    counts from the run that it has just made

    *any* instant is a tick, so the latest is the present

    dated at the end of the outage, and the next is counted from it
    """
    if not story.catchup and not has_intervals(story):
        yield len(story.after) > 1
        yield counts_from(story.back, story.after, story.step)


@rule(interrupted, about="catchup off, interval timetable")
def interval_timetable_falls_back_on_the_grid(story):
    """After a long pause or outage, an interval timetable falls back on a
    grid that starts in 1970

    moves to the grid

    follows the grid

    the hour that you wrote in `start_date` is ignored

    an interval timetable falls back on a grid
    """
    if not story.catchup and has_intervals(story):
        for run in story.after:
            yield not (run.logical_date - EPOCH) % story.step


@rule(interrupted, about="catchup on")
def catchup_keeps_the_anchor(story):
    """does so here only with catchup on

    Both versions keep this anchor

    so would this DAG with catchup on

    keep their anchor and leave no gap

    ties the ticks to that date

    `catchup=True`

    however late they start

    a run for every missed tick

    catchup is on, so that is `start_date`

    every run from `start_date`, each one step after the last
    """
    if story.catchup:
        yield len(story.after) > 2
        yield counts_from(START, story.runs, story.step)


@rule(interrupted, about="catchup off, timedelta")
def timedelta_can_move(story):
    """It can move for good

    only until a tick is missed

    The file and the DAG's history

    may not

    a timedelta has drifted

    A pause over a tick does the same

    a timedelta DAG seems to drift

    can run at different times
    """
    if not story.catchup and (story.back - START) % story.step:
        for run in story.after:
            yield bool((run.logical_date - START) % story.step)


@rule(interrupted, on=2, about="interval timetable")
def plain_timedelta_has_intervals(story):
    """an interval timetable

    the latest interval that has closed

    midnight on Jan 1, 1970, where Unix clocks begin

    would wait for the first interval to end, so start it a period earlier
    """
    if not story.named:
        yield has_intervals(story)
        yield story.before[0].started_at == START + story.step
        if not story.catchup:
            first = story.after[0]
            yield first.run_after <= story.back < first.run_after + story.step
            yield not (first.logical_date - EPOCH) % story.step


@rule(interrupted, on=3, about="trigger timetable")
def plain_timedelta_has_triggers(story):
    """trigger timetable

    cover no time
    """
    if not story.named:
        for run in story.runs:
            yield run.data_interval == (run.run_after, run.run_after)


@rule(interrupted)
def named_delta_has_intervals(story):
    """works in both versions

    name its timetable

    For intervals, name `DeltaDataIntervalTimetable` as the schedule
    """
    if story.named:
        for run in story.runs:
            yield run.data_interval_end - run.logical_date == story.step
