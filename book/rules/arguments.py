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

def job(dag_id, **arguments):
    with DAG(dag_id, start_date=pendulum.datetime(2025, 1, 6), **arguments):
        BashOperator(task_id="work", bash_command="true")

job("once", schedule="@once", catchup=False)
job("misplaced", default_args={"schedule": "@hourly", "catchup": %s})
job("eager", schedule=None, is_paused_upon_creation=False)
limit = {"execution_timeout": timedelta(minutes=7), "retries": 1}
job("hanging", schedule="@once", default_args=limit)
"""
UNDATED = """
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("undated", schedule="@weekly", catchup=%s):
    BashOperator(task_id="work", bash_command="true")
"""


@stories(count=2, catchup=[False, True])
def arguments(version, catchup):
    """A DAG for each of several arguments is switched on late."""
    airflow = Airflow(version, now=MONDAY + DAY + 7 * HOUR)
    airflow.deploy(DAGS % catchup)
    airflow.task_takes("hanging", "work", DAY)
    for dag_id in ("once", "misplaced", "hanging"):
        airflow.unpause(dag_id)
    if airflow.release.major == 3:
        airflow.deploy(UNDATED % catchup, broken=catchup)
    wait(airflow, 2 * HOUR)


@rule(arguments)
def once_runs_on_unpausing(story):
    """as soon as the DAG is unpaused, even with catchup off"""
    unpaused = story.did("unpause")[0].now
    yield story.runs.of("once").each("started_at") == [unpaused]


@rule(arguments)
def a_dag_can_start_switched_on(story):
    """`is_paused_upon_creation=False`"""
    yield story.steps[0].paused == {"once", "misplaced", "hanging"}


@rule(arguments)
def default_args_are_not_for_the_dag(story):
    """ignores it there

    ignores `schedule` and `catchup` there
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
