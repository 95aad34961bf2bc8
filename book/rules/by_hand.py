"""Chapter 4, and the lab."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .stories import (
    CRONS,
    DAY,
    HOUR,
    MONDAY,
    TIMETABLES,
    dag_file,
    has_intervals,
    schedule_of,
    wait,
)


@stories(
    count=4,
    cron=CRONS[:4],
    timetable=["interval", *TIMETABLES],
    date=[MONDAY + n * HOUR for n in (24, 30, 37)],
    first=[MONDAY - n * HOUR for n in (18, 72)],
    last=[MONDAY + n * HOUR for n in (18, 30, 48)],
)
def by_hand(version, cron, timetable, date, first, last):
    """A paused DAG is triggered, then unpaused, cleared and backfilled."""
    airflow = Airflow(version, now=MONDAY + 4 * DAY + 7 * HOUR)
    airflow.deploy(dag_file(schedule_of(cron, timetable), catchup=False))
    airflow.trigger("job")
    wait(airflow, HOUR)
    airflow.trigger("job", logical_date=date)
    wait(airflow, 2 * HOUR)
    airflow.unpause("job")
    wait(airflow, HOUR)
    airflow.clear("job", logical_date=airflow.runs[-1].logical_date)
    wait(airflow, HOUR)
    if airflow.release.major == 3:  # Airflow 2's is not simulated.
        airflow.backfill("job", first, last)


def dates_of(runs):
    return [(run.run_id, run.logical_date, run.data_interval) for run in runs]


@rule(by_hand)
def clearing_keeps_the_dates(story):
    """A cleared run goes again, with the same dates

    has not moved

    with the same dates

    is not deleted

    The same run, with the same dates

    clearing a run keeps its dates

    Clear

    asks for the same orders as before

    do them again

    keeps its old `ds`

    To rerun a run that exists

    exists, so clear it

    If the run exists, clear it

    runs again

    Either can be rerun

    clear it

    the tasks of an existing run done again, with the same dates
    """
    (step,) = story.did("clear")
    yield dates_of(step.runs) == dates_of(step.before)
    yield step.before[-1].started_at < step.runs[-1].started_at == step.now


@rule(by_hand)
def paused_trigger_stays_queued(story):
    """A run triggered on a paused DAG stays queued until you unpause

    A new DAG is paused, and a run that you trigger waits in it

    starts nothing in a paused DAG

    does not help

    queued runs wait

    starts it

    is paused

    The DAG is paused

    A queued **run** has not been started

    a run that exists but has not started
    """
    yield "job" in story.steps[0].paused
    (step,) = story.did("unpause")
    yield step.before.each("state") == ["queued", "queued"]
    for run in step.runs.where(run_type="manual"):
        yield run.started_at == step.now


@rule(by_hand)
def unpausing_starts_both(story):
    """Unpausing starts that run, and the latest scheduled one too, even with
    `catchup=False`

    the latest missed

    does not move the schedule on

    outside the schedule

    the schedule is on too
    """
    (step,) = story.did("unpause")
    latest = story.cron.tick_before(step.now)
    yield step.made.each("run_after") == [latest]
    yield set(step.runs.each("started_at")) == {step.now}


@rule(by_hand, on=3)
def undated_trigger_has_no_date(story):
    """In Airflow 3, a trigger without a date gives a run without `ds`

    no interval at all

    may have no date
    """
    (run,) = story.did("trigger")[0].made
    yield run.logical_date is None and run.ds is None


@rule(by_hand, on=2)
def undated_trigger_is_dated_now(story):
    """Airflow 2 dates such a run at the present"""
    step = story.did("trigger")[0]
    yield step.made.each("logical_date") == [step.now]


@rule(by_hand, about="interval timetable")
def dated_trigger_gets_the_ended_interval(story):
    """With a date and an interval timetable, the UI and the REST API give the
    latest interval that had ended by then

    the latest interval that had *ended* by its logical date

    the interval before the one that you want

    follow the same rule

    has to choose one

    For a manual run, the logical date is not the start of the interval
    """
    if has_intervals(story):
        (run,) = story.did("trigger")[1].made
        ticks = story.cron.ticks(story.date - 7 * DAY, story.date)
        yield list(run.data_interval) == ticks[-2:]


@rule(by_hand, on=3)
def backfill_makes_the_missing_runs(story):
    """In Airflow 3, a backfill makes the missing runs whose logical dates are
    in its range

    makes only the runs that are missing

    Both ends are included

    ignores that

    works even before `start_date`

    are instants and not whole days

    its range is of logical dates

    makes the runs that the schedule would have made in it
    """
    (step,) = story.did("backfill")
    in_range = set(story.cron.ticks(story.first, story.last))
    missing = in_range - set(step.before.each("logical_date"))
    yield step.made.each("logical_date") == sorted(missing)


@rule(by_hand, about="trigger timetable")
def dated_trigger_covers_no_time(story):
    """a trigger timetable gives

    is empty, like any other run's
    """
    if not has_intervals(story):
        (run,) = story.did("trigger")[1].made
        yield run.data_interval_start == run.data_interval_end
        for other in story.runs.where(run_type="scheduled"):
            yield other.data_interval_start == other.data_interval_end


@rule(by_hand, on=3)
def plain_cron_trigger_covers_no_time(story):
    """a plain cron does in Airflow 3"""
    if story.timetable == "plain":
        (run,) = story.did("trigger")[1].made
        yield run.data_interval_start == run.data_interval_end


@rule(by_hand)
def trigger_makes_a_manual_run(story):
    """A *manual* run

    Trigger

    when you trigger it

    makes a new run

    is made

    by triggering the DAG

    An extra run, now

    ask for a run now

    Trigger only for an extra run
    """
    for step in story.did("trigger"):
        yield step.made.each("run_type") == ["manual"]
        yield step.made.each("created_at") == [step.now]
        yield dates_of(step.runs[:-1]) == dates_of(step.before)


@rule(by_hand)
def trigger_keeps_the_given_date(story):
    """keeps the logical date that you gave it

    so does its `ds`

    the date that you gave the trigger
    """
    (run,) = story.did("trigger")[1].made
    yield run.logical_date == story.date
    yield run.ds == f"{story.date:%Y-%m-%d}"


@rule(by_hand)
def every_run_has_a_run_after(story):
    """Every run has that

    the moment of the trigger

    Every run does have `dag_run.run_after`
    """
    yield all(story.runs.each("run_after"))
    step = story.did("trigger")[0]
    yield step.made.each("run_after") == [step.now]
