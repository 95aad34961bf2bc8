"""Chapter 9."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .stories import CRONS, DAY, HOUR, MONDAY, dag_file, wait

IMPORTS = """
from airflow.timetables import trigger
from airflow.timetables.events import EventsTimetable
"""
EVENTS = [MONDAY + n * HOUR for n in (3, 20, 50)]
SIX, TWICE = CRONS[1:3]


@stories(
    count=5,
    catchup=[True, False],
    late=[7 * HOUR, 11 * HOUR, 31 * HOUR],
    look_back=[5, 30],
)
def built_in(version, catchup, late, look_back):
    """A DAG for each of Airflow's other timetables is switched on late."""
    airflow = Airflow(version, now=MONDAY + late)

    def deploy(dag_id, schedule, start=MONDAY, catchup=catchup):
        source = IMPORTS + dag_file(schedule, start, catchup=catchup)
        airflow.deploy(source, dag_id=dag_id, unpause=True)

    listed = [MONDAY - HOUR, *EVENTS]  # The first is before `start_date`.
    dates = ", ".join(f"pendulum.parse('{at.isoformat()}')" for at in listed)
    deploy("events", f"EventsTimetable([{dates}])")
    six = f"CronTriggerTimetable({SIX}, timezone='UTC'"
    deploy(
        "window", f"{six}, interval=datetime.timedelta(hours={look_back}))"
    )
    if airflow.release.major == 3:
        crons = f"{SIX}, {TWICE}, timezone='UTC'"
        deploy("merged", f"trigger.MultipleCronTriggerTimetable({crons})")
        not_now = f"{six}, run_immediately=False)"
        deploy("dated", not_now, catchup=False)
        deploy("undated", not_now, start=None, catchup=False)
    wait(airflow, 2 * DAY)
    return {"unpaused": MONDAY + late}


@rule(built_in)
def events_run_on_the_list(story):
    """`EventsTimetable` runs on a list of instants, and with catchup off it
    makes up none that it missed

    `EventsTimetable`, with catchup on

    has no run

    a list runs out

    until its list runs out

    The list of events is over

    `airflow.timetables.events`, which works on every release

    is an instant

    `EventsTimetable`

    timetable

    a list if the dates are given

    On listed dates

    To keep it from running old events, set `start_date`
    """
    expected = [at for at in EVENTS if story.catchup or at > story.unpaused]
    yield story.runs.of("events").each("run_after") == expected


@rule(built_in)
def interval_looks_back_from_the_tick(story):
    """`interval=` gives each run a fixed look back, wherever the last one
    ended

    the tick minus `interval`

    *ends* on the tick

    does not join its intervals up

    whatever came before

    `interval` for a rolling window

    unless you give it an `interval`
    """
    for run in story.runs.of("window"):
        (tick,) = SIX.ticks(run.run_after, run.run_after)
        yield run.data_interval == (tick - story.look_back * HOUR, tick)


@rule(built_in, on=3)
def several_crons_are_one_schedule(story):
    """In Airflow 3, `MultipleCronTriggerTimetable` merges several crons into
    one schedule

    in Airflow 3

    `MultipleCronTriggerTimetable` takes a cron for each

    are merged into one schedule

    The multiple-cron timetable
    """
    span = MONDAY, story.airflow.now
    ticks = sorted(SIX.ticks(*span) + TWICE.ticks(*span))
    if not story.catchup:
        missed = [tick for tick in ticks if tick <= story.unpaused]
        ticks = ticks[len(missed) - 1 :]
    yield story.runs.of("merged").each("run_after") == ticks


@rule(built_in, on=3)
def run_immediately_false_runs_a_recent_tick(story):
    """In Airflow 3, `run_immediately=False` matters only without a
    `start_date`, and still runs a recent tick

    `False` means "only if the tick is recent": within a tenth of the time
    between ticks

    Without one, `run_immediately` decides whether a new DAG runs for the tick
    that has just gone by

    Give the DAG a past `start_date`, and Airflow 3 ignores the setting
    """
    is_recent = story.unpaused - SIX.tick_before(story.unpaused) <= DAY / 10
    at_once = story.runs.where(started_at=story.unpaused)
    yield len(at_once.of("dated")) == 1
    yield bool(at_once.of("undated")) == is_recent


@rule(built_in, about="catchup off")
def missed_events_are_gone(story):
    """`EventsTimetable` looks only at events that are yet to come

    can lose a run

    The event had passed

    `EventsTimetable` has catchup off
    """
    if not story.catchup:
        for run in story.runs.of("events"):
            yield run.run_after > story.unpaused


@rule(built_in)
def interval_moves_the_logical_date(story):
    """the interval's start

    `interval` also moves the logical date
    """
    for run in story.runs.of("window"):
        yield run.logical_date == run.run_after - story.look_back * HOUR


@rule(built_in, about="catchup on")
def catchup_keeps_every_event(story):
    """turn catchup on"""
    if story.catchup:
        yield story.runs.of("events").each("run_after") == EVENTS
