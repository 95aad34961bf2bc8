"""Chapters 12 and 13."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .stories import (
    DAY,
    HOUR,
    MONDAY,
    Cron,
    dag_file,
    has_intervals,
    one_pause,
    schedule_of,
    wait,
)
from .waiting import two_dags

OLD = Cron("0 6 * * *", (6,))


@stories(
    count=6,
    new=[Cron(f"0 {hour} * * *", (hour,)) for hour in (8, 4, 17)],
    timetable=["trigger", "interval"],
    catchup=[True, False],
    hour=[10, 20],
)
def edits(version, new, timetable, catchup, hour):
    """A live DAG gets an earlier start, a new cron, a later start while it is
    paused, and a new id.
    """

    def deploy(cron, start, **arguments):
        schedule = schedule_of(cron, timetable)
        airflow.deploy(
            dag_file(schedule, start, catchup=catchup), **arguments
        )

    airflow = Airflow(version, now=MONDAY + DAY + hour * HOUR)
    deploy(OLD, MONDAY, unpause=True)
    wait(airflow, HOUR / 4)
    deploy(OLD, MONDAY - 3 * DAY)
    wait(airflow, HOUR / 4)
    deploy(new, MONDAY)
    wait(airflow, DAY)
    airflow.pause("job")
    wait(airflow, 4 * DAY)
    later = MONDAY + 4 * DAY
    deploy(new, later)
    airflow.unpause("job")
    wait(airflow, HOUR / 4)
    deploy(new, later, dag_id="renamed")
    wait(airflow, HOUR / 4)
    airflow.unpause("renamed")
    return {"later": later}


@rule(edits)
def edit_applies_from_the_latest_run(story):
    """A new schedule applies from the latest run, not from the moment of the
    edit, so it can start a run at once

    gets no last turn

    takes the latest scheduled run

    The new schedule applies from the latest run, not from the edit

    does not ask when the schedule changed

    that is a missed run

    does not know that the schedule is new

    applies from the latest run

    has a tick after the last run, and it has passed

    its schedule was edited

    is not needed
    """
    if story.timetable == "trigger":
        edit = story.did("deploy")[2]
        since = story.new.ticks(edit.before[-1].run_after, edit.now)
        expected = since if story.catchup else since[-1:]
        yield edit.made.each("run_after") == expected


@rule(edits, about="interval timetable")
def intervals_do_not_meet(story):
    """With intervals, a move to another hour covers some time again, or
    leaves some out

    Unless the last old interval ends on a tick of the new schedule, there
    must be a gap or an overlap
    """
    if story.timetable == "interval":
        old = story.did("deploy")[2].before
        first_new = story.runs[len(old)]
        yield first_new.data_interval_start != old[-1].data_interval_end


@rule(edits)
def later_start_skips_runs(story):
    """A later `start_date` skips runs, except on a trigger timetable with
    catchup on

    *later* is the usual way to skip a backlog

    turn catchup off

    `catchup=False`

    can lose runs
    """
    first = story.did("unpause")[1].made[0]
    is_ignored = story.timetable == "trigger" and story.catchup
    yield (first.logical_date < story.later) == is_ignored


@rule(edits)
def earlier_start_adds_no_runs(story):
    """An earlier one adds none behind the latest run

    Moving `start_date` *earlier*

    lie behind the latest run

    moved `start_date` back
    """
    edit = story.did("deploy")[1]
    yield bool(edit.before) and not edit.made


@rule(edits)
def new_id_is_a_new_dag(story):
    """A new `dag_id` is a new DAG: it starts paused, and repeats work

    a new DAG: paused, and with no runs to go on from

    would repeat the latest

    so does a renamed one

    only by its `dag_id`

    repeats work
    """
    yield "renamed" in story.did("deploy")[-1].paused
    done = story.runs.of("job").each("logical_date")
    again = story.runs.of("renamed").each("logical_date")
    yield bool(again) and set(again) <= set(done)


@rule(one_pause, on=3)
def plain_cron_covers_no_time(story):
    """In Airflow 3 a plain cron's run is dated on its own tick, and its
    interval is empty

    They are equal

    selects nothing

    a whole tick later

    by default in Airflow 3 it does not

    A plain cron would cover no time in Airflow 3
    """
    if story.timetable == "plain":
        yield not has_intervals(story)
        for run in story.runs:
            (tick,) = story.cron.ticks(run.run_after, run.run_after)
            yield run.logical_date == tick
            yield run.data_interval == (tick, tick)


@stories(count=3, hour=[0, 6, 21], catchup=[True, False])
def there_and_back(version, hour, catchup):
    """A daily DAG goes from intervals to triggers, and later back."""
    cron = Cron(f"0 {hour} * * *", (hour,))
    airflow = Airflow(version, now=MONDAY + (hour + 1) * HOUR)
    for timetable in ("interval", "trigger", "interval"):
        source = dag_file(schedule_of(cron, timetable), catchup=catchup)
        airflow.deploy(source, unpause=not airflow.runs)
        wait(airflow, 2 * DAY)


@rule(there_and_back, on=3)
def leaving_intervals_skips_a_date(story):
    """In Airflow 3, going from intervals to triggers skips a logical date

    goes on from the *end* of the last interval

    went from intervals to triggers
    """
    old = story.did("deploy")[1].before
    yield story.runs[len(old)].logical_date - old[-1].logical_date == 2 * DAY


@rule(there_and_back, on=3)
def going_back_loses_an_interval(story):
    """going back loses an interval

    steps over the date that is taken

    before its scheduler first starts
    """
    old = story.did("deploy")[2].before
    restored = story.runs[len(old)]
    yield restored.data_interval_start - old[-1].data_interval_end == DAY


@rule(edits, about="catchup off")
def edit_makes_the_latest_tick(story):
    """the latest tick of the new schedule since that run

    makes only the last
    """
    if not story.catchup:
        edit = story.did("deploy")[2]
        since = story.new.ticks(edit.before[-1].run_after, edit.now)
        if story.timetable == "trigger":
            yield edit.made.each("run_after") == since[-1:]
        yield len(edit.made) <= 1


@rule(edits, about="catchup on")
def edit_makes_every_tick(story):
    """get them all"""
    if story.catchup and story.timetable == "trigger":
        edit = story.did("deploy")[2]
        since = story.new.ticks(edit.before[-1].run_after, edit.now)
        yield edit.made.each("run_after") == since


@rule(edits, about="catchup on, trigger timetable")
def trigger_timetable_ignores_a_later_start(story):
    """reads `start_date` only to place the very first run

    makes the whole backlog regardless

    ignores a later `start_date`
    """
    if story.catchup and story.timetable == "trigger":
        yield story.did("unpause")[1].made[0].logical_date < story.later


@rule(edits, about="trigger timetable")
def trigger_timetable_needs_catchup_off(story):
    """A trigger timetable needs `False`, or it ignores `start_date`"""
    if story.timetable == "trigger":
        first = story.did("unpause")[1].made[0]
        yield (first.logical_date < story.later) == story.catchup


@rule(edits, about="interval timetable")
def interval_timetable_obeys_a_later_start(story):
    """what an interval timetable does

    obeys the new date

    An interval timetable needs `True`
    """
    if story.timetable == "interval":
        first = story.did("unpause")[1].made[0]
        wanted = story.new.ticks(story.later, story.airflow.now)[0]
        yield first.logical_date >= wanted
        yield first.logical_date == wanted or not story.catchup


@rule(edits, about="catchup on")
def renamed_dag_starts_over(story):
    """starts again from `start_date`"""
    if story.catchup:
        first = story.new.ticks(story.later, story.airflow.now)[0]
        yield story.runs.of("renamed")[0].logical_date == first


@rule(edits, about="interval timetable")
def edit_steps_back_to_a_tick(story):
    """steps *back*

    starts from there

    makes the extra run too
    """
    if story.timetable == "interval" and story.catchup:
        old = story.did("deploy")[2].before
        start = story.runs[len(old)].data_interval_start
        yield start == story.new.tick_before(old[-1].data_interval_end)
        edit = story.did("deploy")[2]
        since = story.new.ticks(old[-1].run_after, edit.now)
        yield edit.made.each("run_after") == since


@rule(edits)
def history_stays_with_the_old_id(story):
    """stays with the old id

    splits the history
    """
    step = story.did("deploy")[-1]
    yield not step.runs.of("renamed")
    yield step.runs.of("job") == step.before


@rule(two_dags, on=3)
def triggered_interval_is_of_the_present(story):
    """its interval comes from the present"""
    for run in story.runs.of("third"):
        yield run.logical_date < run.data_interval_end == run.created_at
