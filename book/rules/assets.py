"""Chapter 8."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .inside_a_run import MINUTE
from .partitions import URIS
from .stories import HOUR, MONDAY, wait

DAGS = f"""
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

try:
    from airflow.sdk import Asset
except ImportError:
    from airflow.datasets import Dataset as Asset

A, B = Asset({URIS["A"]!r}), Asset({URIS["B"]!r})
START = pendulum.datetime(2025, 1, 6)

with DAG("source", schedule=None, start_date=START):
    BashOperator(task_id="work", bash_command="true", outlets=[A])
with DAG("job", schedule=[A], start_date=START, max_active_runs=1):
    BashOperator(task_id="work", bash_command="true")
with DAG("both", schedule=A & B, start_date=START):
    BashOperator(task_id="work", bash_command="true")
"""


@stories(
    count=4,
    ends=["success", "failed", "skipped"],
    burst=[3, 4],
    batching=[False, True],
)
def updates(version, ends, burst, batching):
    """A producer's task ends. Then come a burst of updates, one of a second
    asset, and one during a pause.
    """
    config = {"batch_asset_events": True} if batching else None
    airflow = Airflow(version, now=MONDAY, config=config)
    airflow.deploy(DAGS, unpause=True)
    airflow.runs_take("job", 30 * MINUTE)
    airflow.task_takes("source", "work", 2 * MINUTE, state=ends)
    airflow.trigger("source")
    wait(airflow, HOUR)
    from_task = airflow.runs.of("job")
    for _ in range(burst):
        airflow.asset_event(URIS["A"])
        wait(airflow, 4 * MINUTE)
    wait(airflow, 30 * HOUR)
    from_burst = airflow.runs.of("job")[len(from_task) :]
    airflow.asset_event(URIS["B"])
    wait(airflow, HOUR)
    airflow.pause("job")
    airflow.asset_event(URIS["A"])
    wait(airflow, HOUR)
    airflow.unpause("job")
    wait(airflow, HOUR)
    return {"from_task": from_task, "from_burst": from_burst}


@rule(updates)
def success_updates_the_outlets(story):
    """A task updates its `outlets` by succeeding, whatever it wrote

    Airflow never looks at the data
    """
    # The task's command is `true`, which writes nothing.
    expected = [MONDAY + 2 * MINUTE] if story.ends == "success" else []
    yield story.from_task.each("started_at") == expected


@rule(updates, on="from 3.4")
def each_update_makes_a_run(story):
    """each update makes a run of its own, unless you turn on batching"""
    yield len(story.from_burst) == (2 if story.batching else story.burst)


@rule(updates, on="before 3.4")
def waiting_updates_merge(story):
    """updates that pile up merge"""
    yield (
        len(story.from_burst) == 2
    )  # The first, and all that came during it.


@rule(updates)
def and_takes_updates_of_any_age(story):
    """An "and" takes whatever updates are waiting, however old"""
    (second,) = (
        step
        for step in story.did("asset_event")
        if step.event["uri"] == URIS["B"]
    )
    yield story.runs.of("both").each("started_at") == [second.now]


@rule(updates)
def update_in_a_pause_starts_no_run(story):
    """An update during a pause starts no run, and nor does unpausing"""
    (pause,) = story.did("pause")
    yield len(story.runs.of("job")) == len(pause.runs.of("job"))


@rule(updates, on=3)
def asset_run_has_no_dates(story):
    """In Airflow 3 an asset-triggered run has no logical date, no interval
    and no `ds`
    """
    for run in story.runs.of("job"):
        yield (run.logical_date, run.data_interval, run.ds) == (None,) * 3
