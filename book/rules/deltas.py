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


@rule(interrupted)
def timedelta_gives_even_gaps(story):
    """A timedelta gives even gaps of any length, counted from an anchor"""
    for runs in (story.before, story.after):
        for earlier, later in pairwise(runs):
            yield later.run_after - earlier.run_after == story.step


@rule(interrupted)
def anchor_is_start_date(story):
    """The anchor is `start_date` if catchup is on, or for as long as no tick
    is missed
    """
    runs = story.runs if story.catchup else story.before
    yield len(runs) > 1 and counts_from(START, runs, story.step)


@rule(interrupted, on=3)
def trigger_timetable_counts_from_its_return(story):
    """Otherwise Airflow 3's trigger timetable counts from the end of the
    pause or outage
    """
    if not story.catchup and not has_intervals(story):
        yield len(story.after) > 1
        yield counts_from(story.back, story.after, story.step)


@rule(interrupted)
def interval_timetable_falls_back_on_the_grid(story):
    """After a long pause or outage, an interval timetable falls back on a
    grid that starts in 1970
    """
    if not story.catchup and has_intervals(story):
        for run in story.after:
            yield not (run.logical_date - EPOCH) % story.step
