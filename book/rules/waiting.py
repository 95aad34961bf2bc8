"""Chapter 16."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .inside_a_run import MINUTE, hourly
from .stories import HOUR, MONDAY, wait

MODES = {
    "poke": "mode='poke'",
    "reschedule": "mode='reschedule'",
    "deferrable": "deferrable=True",
}


@stories(count=5, mode=list(MODES), slots=[1, 1, None, 2])
def shared_pool(version, mode, slots):
    """A sensor and a task share a pool, which may not exist."""
    airflow = Airflow(version, now=MONDAY - MINUTE)
    sensor = f"FileSensor(task_id='wait', filepath='x', {MODES[mode]}"
    sensor += ", poke_interval=780, priority_weight=2, pool='p')"
    airflow.deploy(hourly(f"{sensor}; task('work', pool='p')"))
    if slots:
        airflow.pool("p", slots)
    airflow.task_takes("job", "wait", 20 * MINUTE)
    airflow.task_takes("job", "work", 9 * MINUTE)
    airflow.unpause("job")
    wait(airflow, 6 * MINUTE)
    run = airflow.runs[0]
    wait(airflow, 21 * MINUTE)
    return {"run": run}


@rule(shared_pool)
def scheduled_means_no_slot(story):
    """A task in `scheduled` is waiting for a slot

    stays `scheduled`

    "ready, but without a slot"

    stays `scheduled` until it gets one

    Its pool is full or missing
    """
    states = [task.state for task in story.run.tasks]
    if "scheduled" in states:
        yield states.count("running") == (story.slots or 0)


@rule(shared_pool)
def missing_pool_gives_no_slot(story):
    """A pool that does not exist gives it none, and no error

    nothing fails if the pool is missing

    cannot make one

    stuck in running, or a task in scheduled
    """
    if not story.slots:
        yield {task.state for task in story.run.tasks} == {"scheduled"}
        yield story.run.state == "running"


@rule(shared_pool)
def only_poke_mode_holds_a_slot(story):
    """A sensor in `poke` mode holds its slot while it waits

    In `reschedule` or deferrable mode it does not

    keeps its slot

    `mode="reschedule"`, the sensor ends after each poke

    only then gives up the slot

    holds a slot
    """
    if story.slots == 1:
        is_held = story.run.task("work").state == "scheduled"
        yield is_held == (story.mode == "poke")


@stories(count=2, limit=[1, 2], runs=[2, 3])
def wide_runs(version, limit, runs):
    """Several runs at once, each with more tasks than may be active."""
    airflow = Airflow(version, now=MONDAY + (runs - 1) * HOUR + MINUTE)
    tasks = "[task(f't{n}', priority_weight=n) for n in range(3)]"
    airflow.deploy(hourly(tasks), max_active_tasks=limit)
    airflow.runs_take("job", HOUR)
    airflow.unpause("job")
    states = [[t.state for t in run.tasks] for run in airflow.runs]
    return {"running": [each.count("running") for each in states]}


@rule(wide_runs, on=2)
def max_active_tasks_for_the_dag(story):
    """`max_active_tasks` is for the whole DAG in Airflow 2

    for the whole DAG
    """
    yield sum(story.running) == story.limit


@rule(wide_runs, on=3)
def max_active_tasks_for_each_run(story):
    """for each run in Airflow 3

    for each run

    limits each run, instead of the whole DAG

    takes that protection away
    """
    yield set(story.running) == {story.limit}


@stories(count=4, delta=[0, 1, 60, 120], date=["logical_date", "ds"])
def two_dags(version, delta, date):
    """A DAG waits for another, and then triggers a third."""
    airflow = Airflow(version, now=MONDAY + HOUR + 7 * MINUTE)
    airflow.deploy(hourly("task('work')", "other"), unpause=True)
    airflow.deploy(hourly("task('work')", "third"), schedule=None)
    sensor = (
        "ExternalTaskSensor(task_id='wait', external_dag_id='other', "
        f"execution_delta=timedelta(minutes={delta}), mode='reschedule')"
    )
    trigger = (
        "TriggerDagRunOperator(task_id='start', trigger_dag_id='third', "
        f"logical_date='{{{{ {date} }}}}')"
    )
    airflow.deploy(hourly(f"{sensor}; {trigger}"), unpause=True)


@rule(two_dags)
def sensor_wants_one_date(story):
    """An `ExternalTaskSensor` looks for one exact logical date: its own,
    minus `execution_delta`

    does not look for the other DAG's latest run

    *exactly its own logical date*

    subtracts it from its own logical date, so it is *mine minus theirs*

    Subtract logical dates, not start times

    Exactly

    Mine minus theirs

    The logical dates do not match

    `execution_delta`

    there is no such run

    The match must be exact

    The second names the first

    a whole period too long matches *yesterday's* run

    breaks when either schedule changes

    Join these for the same day

    another DAG's run

    `ExternalTaskSensor` waits for a DAG that has finished

    an `ExternalTaskSensor`

    a sensor for each DAG
    """
    there = story.runs.of("other").each("logical_date")
    for run in story.runs.of("job"):
        exists = run.logical_date - story.delta * MINUTE in there
        yield (run.task("wait").state == "success") == exists


@rule(two_dags)
def trigger_hands_over_a_date_only(story):
    """`TriggerDagRunOperator` can hand over a logical date, but not a data
    interval

    is not handed over

    If you pass one

    keeps the logical date that you pass

    gets the logical date that it was handed

    use the logical date

    Do this for each of mine

    `TriggerDagRunOperator`, which can hand over a logical date but not a data
    interval
    """
    if story.date == "logical_date":
        pairs = zip(story.runs.of("job"), story.runs.of("third"), strict=True)
        for parent, child in pairs:
            yield child.logical_date == parent.logical_date
            yield child.data_interval != parent.data_interval


@rule(shared_pool)
def highest_priority_goes_first(story):
    """the highest `priority_weight`"""
    if story.slots == 1 and story.mode == "poke":
        yield story.run.task("wait").state == "running"
        yield story.run.task("work").state == "scheduled"


@rule(shared_pool)
def a_running_task_holds_a_slot(story):
    """holds one of them while it runs

    take turns

    takes a slot while it runs
    """
    if story.slots and story.mode == "poke":
        states = [task.state for task in story.run.tasks]
        yield states.count("running") == story.slots


@rule(shared_pool)
def sensor_sees_nothing_between_pokes(story):
    """does not know until its next poke

    sees the file at its next poke

    is started again for the next

    how long the file takes to come

    waits for something, such as a file

    looks, or **pokes**, when it starts, and again after each `poke_interval`
    """
    if story.slots and story.mode != "deferrable":
        # The file comes after the second poke.
        sensor = story.runs[0].task("wait")
        yield sensor.ended_at == story.run.started_at + 2 * 13 * MINUTE


@rule(two_dags)
def operator_starts_an_unscheduled_dag(story):
    """needs no schedule

    The first names the second

    the first can start it
    """
    yield story.airflow.dag("third").timetable.name == "NullTimetable"
    yield bool(story.runs.of("third"))


@rule(wide_runs)
def where_the_limits_are_set(story):
    """`max_active_tasks`

    `default_pool`

    The DAG

    `max_active_tasks` is reached
    """
    dag = story.airflow.dag("job")
    yield dag.max_active_tasks == story.limit
    yield {task.pool for task in dag.tasks} == {"default_pool"}
    yield max(story.running) == story.limit
