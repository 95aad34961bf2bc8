"""The glossary's terms."""

import asyncio
from pathlib import Path
from pydoc import locate
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact, instant

IMPORTS = """
from datetime import datetime, timedelta
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.trigger import CronTriggerTimetable

try:
    from airflow.sdk import Asset
except ImportError:
    from airflow.datasets import Dataset as Asset

START = datetime(2025, 1, 1)
"""


def _job(schedule, task="", catchup=False):
    return f"""{IMPORTS}
with DAG("job", schedule={schedule}, start_date=START, catchup={catchup}):
    BashOperator(task_id="work", bash_command="true", {task})
"""


def _timetable(real, schedule):
    real.deploy(_job(schedule))
    return real.story.airflow.files["job"].timetable("job")


def _task_states(real):
    return [task["state"] for run in real.runs("job") for task in run.tasks]


@fact()
def each_schedule_becomes_a_timetable(real):
    """turns every `schedule` into a **timetable**

    Every `schedule` becomes one

    which run comes next

    a cron, a preset, a timedelta, assets, a timetable or `None`
    """
    from airflow.timetables.base import TimeRestriction
    from pendulum import datetime

    start = datetime(2025, 1, 1)
    first_dates = {
        '"0 6 * * *"': start.at(6),
        '"@weekly"': start.add(days=4),
        "timedelta(hours=5)": start,
        '[Asset("s3://shop/a"), Asset("s3://shop/b")]': None,
        'CronTriggerTimetable("0 9 * * *", timezone="UTC")': start.at(9),
        "None": None,
    }
    for schedule, expected in first_dates.items():
        run = _timetable(real, schedule).next_dagrun_info(
            last_automated_data_interval=None,
            restriction=TimeRestriction(start, None, catchup=True),
        )
        yield (run and run.logical_date) == expected


@fact()
def a_preset_names_a_schedule(real):
    """A name for a schedule, such as `@daily`

    a name for a common cron
    """
    named = _timetable(real, '"@daily"').serialize()
    yield named == _timetable(real, '"0 0 * * *"').serialize()
    yield named != _timetable(real, '"@weekly"').serialize()


@fact()
def a_dag_orders_its_tasks(real):
    """tasks, their order, and the rules for when to run them

    One step of a DAG
    """
    real.deploy(
        f"""{IMPORTS}
with DAG("job", schedule="@once", start_date=START):
    late = BashOperator(task_id="a", bash_command="true")
    BashOperator(task_id="b", bash_command="true") >> late
""",
        unpause=True,
    )
    real.do("task_takes", "job", task_id="b", seconds=60)
    real.run_until("2025-01-01 01:00")
    ((late, early),) = (run.tasks for run in real.runs("job"))
    yield early["started_at"] == instant("2025-01-01").isoformat()
    yield early["started_at"] < early["ended_at"] == late["started_at"]


@fact()
def a_skip_satisfies_depends_on_past(real):
    """wait until it has succeeded, or been skipped, in the run before"""
    daily = 'CronTriggerTimetable("@daily", timezone="UTC")'
    real.deploy(_job(daily, "depends_on_past=True"), unpause=True)
    for day, state in enumerate(
        ["success", "skipped", "failed", "success"], 1
    ):
        real.do("runs_take", "job", seconds=0, state=state)
        real.run_until(f"2025-01-0{day} 01:00")
    yield _task_states(real) == ["success", "skipped", "failed", None]


@fact()
def a_queued_task_has_a_slot_but_no_worker(real):
    """a task that has a slot and is waiting for a worker

    A named number of slots
    """
    from airflow.models import Pool

    real.do("pool", name="tills", slots=1)
    real.deploy(_job("None", 'pool="tills"'), unpause=True)
    real.do("runs_take", "job", seconds=60)
    no_free_worker = patch.object(real.story.airflow.workers, "work")
    with no_free_worker:
        for day in ("2025-01-01", "2025-01-02"):
            real.run_until(day)
            real.do("trigger", "job", logical_date=day)
        yield _task_states(real) == ["queued", "scheduled"]
        yield Pool.get_pool("tills").open_slots() == 0
    real.story.airflow.settle()
    yield _task_states(real) == ["running", "scheduled"]


@fact()
def an_update_is_noted_until_a_run_uses_it(real):
    """A name for some data, usually a URI

    record that an asset has changed

    A consumer's note that an asset has been updated, kept until a run uses it
    """

    def noted():
        return [
            dag_id for (dag_id,) in real.sql("SELECT * FROM waiting_update")
        ]

    real.deploy(_job('[Asset("s3://shop/a"), Asset("prices")]'), unpause=True)
    real.run_until("2025-01-02")
    yield not noted() and not real.sql("SELECT * FROM update_event")
    real.do("asset_event", uri="s3://shop/a")
    yield noted() == ["job"] and not real.runs("job")
    real.do("asset_event", uri="prices")
    yield not noted() and len(real.runs("job")) == 1
    yield len(real.sql("SELECT * FROM update_event")) == 2


@fact()
def an_own_timetable_needs_a_plugin(real):
    """A file in Airflow's `plugins` folder

    A timetable of your own must be listed in one
    """
    from airflow import settings
    from tests.airflow.inside.files import install_plugins

    listed = real.source("plugins/alternating_weeks.py")
    unlisted = listed.replace("timetables = (AlternatingWeeks,)", "")
    source = "from alternating_weeks import AlternatingWeeks\n"
    source += _job("AlternatingWeeks()")
    yield Path(settings.PLUGINS_FOLDER).name == "plugins"
    install_plugins({"alternating_weeks.py": unlisted})
    yield "not registered" in real.import_error(source)
    install_plugins({"alternating_weeks.py": listed})
    yield not real.import_error(source)


def _triggers_taken_up():
    """By a triggerer that starts now."""
    from airflow.jobs.job import Job
    from airflow.jobs.triggerer_job_runner import TriggererJobRunner
    from airflow.models import Trigger

    job = TriggererJobRunner(Job()).job
    job.job_type = TriggererJobRunner.job_type
    job.prepare_for_execution()
    Trigger.assign_unassigned(job.id, 10, 30)
    return list(
        Trigger.bulk_fetch(Trigger.ids_for_triggerer(job.id)).values()
    )


@fact()
def the_triggerer_takes_up_deferred_tasks(real):
    """waits on behalf of deferred tasks"""
    real.deploy(
        f"""{IMPORTS}
from airflow.sensors.date_time import DateTimeSensorAsync

with DAG("job", schedule="@once", start_date=START):
    DateTimeSensorAsync(task_id="wait", target_time="2025-01-02T00:00+00:00")
""",
        unpause=True,
    )
    yield not _triggers_taken_up()
    real.run_until("2025-01-01 01:00")
    yield _task_states(real) == ["deferred"]
    (trigger,) = _triggers_taken_up()
    yield trigger.task_instance.task_id == "wait"


@fact(on=3)
def a_watcher_turns_a_file_into_an_update(real):
    """updates an asset when something happens outside Airflow

    watchers
    """
    from airflow.models import Trigger
    from tests.airflow.inside.installed import worker

    flag = Path(real.until_the_end(TemporaryDirectory()), "flag")
    source = f"""
from airflow.providers.standard.triggers.file import FileDeleteTrigger
from airflow.sdk import AssetWatcher

watcher = AssetWatcher("flag", trigger=FileDeleteTrigger(filepath="{flag}"))
"""
    source += _job('[Asset("a", watchers=[watcher])]')
    real.deploy(source, unpause=True)
    real.deploy(source)  # A parse sets up watchers only once the DAG is on.
    real.run_until("2025-01-02")
    (row,) = _triggers_taken_up()
    trigger = locate(row.classpath)(**worker.trigger_arguments(row))

    async def fire():
        return await asyncio.wait_for(anext(trigger.run()), timeout=10)

    yield not real.runs("job")
    flag.touch()
    Trigger.submit_event(row.id, asyncio.run(fire()))
    real.story.airflow.settle()
    yield [run.run_type for run in real.runs("job")] == ["asset_triggered"]
