"""Chapter 15."""

from datetime import timedelta

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .stories import HOUR, MONDAY, wait

MINUTE = timedelta(minutes=1)
FAILURES = ("failed", "upstream_failed")


def hourly(tasks, dag_id="job", arguments="catchup=True"):
    """A DAG that runs on the hour. `tasks` and `arguments` are code."""
    return f"""
from datetime import timedelta
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.filesystem import FileSensor
from airflow.timetables.interval import CronDataIntervalTimetable

def task(name, **settings):
    return BashOperator(task_id=name, bash_command="true", **settings)

with DAG(
    {dag_id!r},
    schedule=CronDataIntervalTimetable("@hourly", timezone="UTC"),
    start_date=pendulum.datetime(2025, 1, 5, 23),
    {arguments},
):
    {tasks}
"""


@stories(
    count=6,
    last_rule=["all_done", "all_success", "one_failed"],
    first_ends=["failed", "failed", "success", "skipped"],
    retries=[0, 1],
    timeout=[None, 13],
    pause=[True, False],
)
def two_tasks(version, last_rule, first_ends, retries, timeout, pause):
    """One run of two tasks, which may fail, retry, time out or be paused."""
    airflow = Airflow(version, now=MONDAY - MINUTE)
    first = f"task('first', retries={retries}, retry_delay=timedelta(0, 660))"
    tasks = f"{first} >> task('last', trigger_rule={last_rule!r})"
    limit = timeout and f"timedelta(minutes={timeout})"
    airflow.deploy(hourly(tasks, arguments=f"dagrun_timeout={limit}"))
    airflow.task_takes("job", "first", 7 * MINUTE, state=first_ends)
    airflow.task_takes("job", "last", 3 * MINUTE)
    airflow.unpause("job")
    wait(airflow, 4 * MINUTE)
    if pause:
        airflow.pause("job")
    wait(airflow, 6 * MINUTE)
    airflow.unpause("job")
    wait(airflow, 40 * MINUTE)


@rule(two_tasks)
def leaves_decide_the_state(story):
    """A run takes its state from its leaves

    Only the tasks at the end of the graph count

    its **leaves**: the tasks that have nothing downstream

    fails if a leaf is `failed` or `upstream_failed`

    does not ask whether *any* task failed

    a second leaf that the failure can reach
    """
    (run,) = story.runs
    if run.failed_by != "timeout":
        yield (run.state == "failed") == (run.task("last").state in FAILURES)


@rule(two_tasks)
def all_done_hides_a_failure(story):
    """An `all_done` task at the end can hide a failure

    does not get past an `all_done` task

    can be green with a failed task in it
    """
    (run,) = story.runs
    is_failed = run.task("first").state == "failed"
    if story.last_rule == "all_done" and is_failed and not story.timeout:
        yield run.state == "success"


@rule(two_tasks)
def pause_holds_the_next_task(story):
    """A pause lets running tasks finish, and holds the rest until you unpause

    the tasks that have not begun wait until you unpause

    does not stop

    so do its tasks that have not begun

    carried on

    The DAG is paused

    does not start
    """
    if story.pause:
        (run,) = story.did("unpause")[-1].before
        yield run.task("first").state != "running"
        yield run.task("last").tries == 0


@rule(two_tasks)
def retry_keeps_the_run_active(story):
    """A run that waits for a retry is still active

    is `up_for_retry`

    becomes `up_for_retry`, and the run goes on

    is still active
    """
    for step in story.steps:
        for run in step.runs:
            if run.task("first").state == "up_for_retry":
                yield run.state == "running"


@rule(two_tasks, about="dagrun_timeout")
def run_timeout_counts_the_wait(story):
    """`dagrun_timeout` counts that wait, and can end the run before the retry

    counts from the start of the run

    It reached its `dagrun_timeout`

    counts from the start of the run, and the waits count too

    The whole run, waits included

    The run fails, and nothing is retried

    A run that goes on too long, and fails it

    above a run's worst case

    before the first retry is due

    whatever `retries` says

    Above the worst case of its tasks and their retries

    retries included

    `dagrun_timeout` limits how long a whole run may take
    """
    (run,) = story.runs
    if story.timeout and story.retries and story.first_ends == "failed":
        yield run.ended_at - run.started_at == story.timeout * MINUTE
        yield (run.state, run.task("first").tries) == ("failed", 1)


@stories(count=3, limit=[1, 2, 3], hours=[2, 3], remedy=["mark", "clear"])
def a_failed_past(version, limit, hours, remedy):
    """The first run of a task with depends_on_past fails, and is freed."""
    airflow = Airflow(version, now=MONDAY - MINUTE)
    tasks = "task('work', depends_on_past=True)"
    airflow.deploy(hourly(tasks), max_active_runs=limit)
    airflow.task_takes("job", "work", MINUTE, state="failed")
    airflow.unpause("job")
    wait(airflow, HOUR / 2)
    airflow.task_takes("job", "work", MINUTE)
    wait(airflow, hours * HOUR)
    halted = airflow.runs
    getattr(airflow, remedy)("job", halted[0].logical_date, "work")
    if remedy == "clear":
        airflow.deploy(hourly(tasks), max_active_runs=limit + 1)
    wait(airflow, 20 * MINUTE)
    return {"halted": halted}


@rule(a_failed_past)
def one_failure_halts_the_task(story):
    """With `depends_on_past`, one failure halts that task in all later runs

    They wait, because of `depends_on_past`

    does not fail

    `depends_on_past`

    `depends_on_past` waits for an earlier run

    It is the task inside that waits

    None of those can end

    waits for a success that is not coming

    waits for that one

    no task at work and no further alert

    any failure halts the DAG

    A run failed, and the later ones are all `running`
    """
    for run in story.halted[1:]:
        yield (run.state, run.task("work").tries) == ("running", 0)


@rule(a_failed_past)
def marking_or_clearing_frees_it(story):
    """Mark it as a success, or clear it and give its run a place

    the *oldest* run

    Raise `max_active_runs` by one

    needs no free place

    mark it as a success
    """
    yield len(story.runs) == story.hours + 1
    for run in story.runs:
        yield run.task("work").state == "success"


@stories(count=2, late=[130, 10, 190], takes=[7, 41])
def latest_only(version, late, takes):
    """A backlog of runs, each with a LatestOnlyOperator in the middle."""
    airflow = Airflow(version, now=MONDAY + late * MINUTE)
    tasks = "task('a') >> LatestOnlyOperator(task_id='only') >> task('z')"
    airflow.deploy(hourly(tasks), max_active_runs=1)
    airflow.task_takes("job", "a", takes * MINUTE)
    airflow.unpause("job")
    wait(airflow, 100 * MINUTE)


@rule(latest_only)
def latest_only_goes_by_the_clock(story):
    """`LatestOnlyOperator` skips what follows it once the next run is due

    looks at the clock, and asks whether the *next* run is due yet

    the run is not the latest

    does not look at the other runs

    `LatestOnlyOperator` skips the tasks after it, in all runs but the latest

    slow enough loses its mail

    `skipped`
    """
    for run in story.runs.where(state="success"):
        is_late = run.task("only").ended_at > run.run_after + HOUR
        yield (run.task("z").state == "skipped") == is_late


@rule(two_tasks)
def retries_add_up(story):
    """waiting out its `retry_delay`

    counts only the further ones

    `(retries + 1) * its time + retries * retry_delay`

    a delay between each and the next

    if `retries` counted the first try too

    Take their time away, and share what is left between the delays

    Another try of a task that has failed, after its `retry_delay`
    """
    (run,) = story.runs
    if story.first_ends == "failed" and not story.timeout:
        tries, delays = story.retries + 1, story.retries * 11 * MINUTE
        first = run.task("first")
        yield first.tries == tries
        yield first.ended_at - run.started_at == tries * 7 * MINUTE + delays


@rule(two_tasks)
def upstream_decides_the_start(story):
    """`all_done`: start when the upstream tasks have ended, however they
    ended

    that they all succeed

    are not tried

    Its trigger rule is not met

    flows down to a leaf

    starts when the tasks **upstream** of it have succeeded

    `>>` puts one task upstream of another

    What a task needs of the tasks upstream of it

    `upstream_failed`
    """
    (run,) = story.runs
    first, last = run.task("first"), run.task("last")
    if run.failed_by != "timeout" and story.last_rule != "one_failed":
        is_free = story.last_rule == "all_done" or first.state == "success"
        yield bool(last.tries) == is_free
        if first.state == "failed" and not is_free:
            yield last.state == "upstream_failed"


@rule(two_tasks)
def the_story_decides_how_a_task_ends(story):
    """runs no task's code"""
    if story.first_ends == "failed" and not story.timeout:
        # Its command is `true`, which would succeed.
        yield story.runs[0].task("first").state == "failed"


@rule(two_tasks)
def priority_adds_the_downstream(story):
    """its own weight plus those of all tasks downstream"""
    yield story.airflow.dag("job").graph.priorities == {"first": 2, "last": 1}


@rule(two_tasks)
def run_ends_with_its_last_task(story):
    """ends with its last task

    Every task has ended, so the run has too
    """
    (run,) = story.runs
    if run.failed_by != "timeout" and run.task("last").ended_at:
        yield run.ended_at == run.task("last").ended_at


@rule(two_tasks)
def unpausing_lets_the_run_go_on(story):
    """only puts work off"""
    last = story.runs[0].task("last")
    if story.pause and last.tries:
        step = story.did("unpause")[-1]
        yield step.before[0].state == "running"
        yield last.started_at >= step.now


@rule(two_tasks, about="dagrun_timeout")
def run_timeout_fails_no_task(story):
    """The run has failed, but none of its tasks has

    No task has turned red

    A failed run without a failed task
    """
    (run,) = story.runs
    if story.timeout and story.retries and story.first_ends == "failed":
        yield run.state == "failed"
        yield not any(task.state in FAILURES for task in run.tasks)


@rule(a_failed_past)
def freed_runs_go_in_order(story):
    """go through in order

    is not run

    it runs again
    """
    ends = story.runs.each("ended_at")
    yield ends == sorted(ends)
    first = story.runs[0].task("work")
    is_run_again = first.started_at > story.halted[0].ended_at
    yield is_run_again == (story.remedy == "clear")


@rule(a_failed_past)
def cleared_run_needs_a_place(story):
    """puts the old run back in the queue

    hold all the places
    """
    for step in story.did("clear"):
        is_full = story.hours >= story.limit
        yield (step.runs[0].state == "queued") == is_full
