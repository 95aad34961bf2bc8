"""Arguments that come up in several chapters."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .inside_a_run import MINUTE
from .stories import DAY, HOUR, MONDAY, wait

DAGS = """
from datetime import timedelta
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.time_delta import TimeDeltaSensor
from airflow.timetables.interval import CronDataIntervalTimetable

START = pendulum.datetime(2025, 1, 6)

def job(dag_id, **arguments):
    with DAG(dag_id, start_date=START, **arguments):
        BashOperator(task_id="work", bash_command="true")

job("once", schedule="@once", catchup=False)
job("misplaced", default_args={"schedule": "@hourly", "catchup": %s})
job("eager", schedule=None, is_paused_upon_creation=False)
limit = {"execution_timeout": timedelta(minutes=7), "retries": 1}
job("hanging", schedule="@once", default_args=limit, max_active_runs=1)

with DAG("chain", schedule="0 */12 * * *", start_date=START, catchup=True):
    a = BashOperator(task_id="a", bash_command=":", wait_for_downstream=True)
    b = BashOperator(task_id="b", bash_command=":")
    a >> b >> BashOperator(task_id="c", bash_command=":")
daily = CronDataIntervalTimetable("@daily", timezone="UTC")
with DAG("delayed", schedule=daily, start_date=START):
    TimeDeltaSensor(
        task_id="wait",
        delta=timedelta(minutes=450),
        mode="reschedule",
        poke_interval=1700,
    )
"""
UNDATED = """
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("undated", schedule="@weekly", catchup=%s):
    BashOperator(task_id="work", bash_command="true")
"""


@stories(count=2, catchup=[False, True], fails=["b", "c"])
def arguments(version, catchup, fails):
    """A DAG for each of several arguments is switched on late."""
    airflow = Airflow(version, now=MONDAY + DAY + 7 * HOUR)
    airflow.deploy(DAGS % catchup)
    airflow.task_takes("hanging", "work", DAY)
    airflow.task_takes("chain", fails, MINUTE, state="failed")
    for dag_id in ("once", "misplaced", "hanging", "chain", "delayed"):
        airflow.unpause(dag_id)
    wait(airflow, MINUTE)
    airflow.trigger("hanging")
    if airflow.release.major == 3:
        airflow.deploy(UNDATED % catchup, broken=catchup)
    wait(airflow, 2 * HOUR)


@rule(arguments)
def once_runs_on_unpausing(story):
    """as soon as the DAG is unpaused, even with catchup off

    `schedule="@once"`
    """
    unpaused = story.did("unpause")[0].now
    yield story.runs.of("once").each("started_at") == [unpaused]


@rule(arguments)
def a_dag_can_start_switched_on(story):
    """`is_paused_upon_creation=False`"""
    yield "once" in story.steps[0].paused
    yield "eager" not in story.steps[0].paused


@rule(arguments)
def default_args_are_not_for_the_dag(story):
    """ignores it there

    ignores `schedule` and `catchup` there

    is ignored too
    """
    by_default = story.airflow.release.major == 2
    yield story.airflow.dag("misplaced").catchup == by_default
    yield not story.steps[-1].made.of("misplaced")


@rule(arguments, on=3, about="catchup off")
def no_catchup_needs_no_start_date(story):
    """with catchup off needs no `start_date`"""
    yield bool(story.airflow.import_errors) == story.catchup


@rule(arguments, about="execution_timeout")
def execution_timeout_limits_each_try(story):
    """limits each try, and a try that reaches it fails and can be retried

    One try of one task

    The try fails, and may be retried

    how long each try of a task may
    """
    work = story.runs.of("hanging")[0].task("work")
    yield (work.state, work.tries) == ("failed", 2)
    yield work.ended_at - work.started_at == 7 * MINUTE


@rule(arguments)
def only_the_next_tasks_are_waited_for(story):
    """waits for the tasks *directly* downstream of it in the run before

    implies `depends_on_past`
    """
    second = story.runs.of("chain")[1]
    yield bool(second.task("a").tries) == (story.fails == "c")
    yield story.airflow.dag("chain").tasks[0].depends_on_past


@rule(arguments)
def time_delta_counts_from_the_interval_end(story):
    """`TimeDeltaSensor`, which counts from the end of its data interval"""
    (run,) = story.runs.of("delayed")
    waited = run.task("wait").ended_at - run.data_interval_end
    yield 450 * MINUTE <= waited < 480 * MINUTE  # Up to its next poke.


@rule(arguments)
def manual_run_counts_towards_the_limit(story):
    """counts towards the limit too"""
    (step,) = story.did("trigger")
    yield step.made.each("state") == ["queued"]
