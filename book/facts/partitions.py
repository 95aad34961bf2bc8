"""Partitions, `@asset` and watchers."""

import asyncio
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pydoc import locate
from tempfile import TemporaryDirectory

from tests.airflow.inside.facts.bench import fact
from tests.airflow.inside.installed import worker

TILLS = "s3://leaf-kettle/tills"


def _dags(**arguments):
    """A DAG for each keyword, whose value is its schedule and so on."""
    return f"""
import pendulum
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow import sdk
from airflow.sdk import DAG, Asset

TILLS, START = Asset({TILLS!r}), pendulum.datetime(2024, 12, 31)
""" + "".join(
        f"""
with DAG({dag_id!r}, start_date=START, schedule={given}):
    EmptyOperator(task_id="work")
"""
        for dag_id, given in arguments.items()
    )


def _mapped(mapper):
    mapping = f"default_partition_mapper={mapper}"
    return f"sdk.PartitionedAssetTimetable(TILLS, {mapping})"


def _keys(real, dag_id):
    return [run.partition_key for run in real.runs(dag_id)]


@fact(on="from 3.2")
def task_reads_its_partition_key(real):
    """A task finds out what to work on from `dag_run.partition_key`

    in its `key_format`

    Use the partition key
    """
    source = real.source("dags/night_export.py")
    source = source.replace("2025, 1, 6", "2024, 12, 31")
    source = source.replace('print("Exporting the sales of", ', "return (")
    real.run_task_code()
    real.deploy(source, unpause=True)
    real.run_until("2024-12-31 03:00")
    table = "xcom_v2" if real.minor >= (3, 4) else "xcom"
    yield real.sql(f"SELECT value FROM {table}")[0][0] == '"2024-12-30"'


@fact(on="from 3.2")
def mappers_for_other_periods(real):
    """There are mappers for the hour, week, month, quarter and year too

    Each expects the default `key_format`, or else an `input_format` to
    match yours

    An update whose key it cannot read is dropped
    """
    expected = {
        "Hour": "2025-05-14T10",
        "Week": "2025-05-12 (W20)",
        "Month": "2025-05",
        "Quarter": "2025-Q2",
        "Year": "2025",
    }
    usual = {name: _mapped(f"sdk.StartOf{name}Mapper()") for name in expected}
    own = _mapped("sdk.StartOfMonthMapper(input_format='%d.%m.%Y')")
    real.deploy(_dags(**usual, own=own), unpause=True)
    for key in ["2025-05-14T10:30:00", "14.06.2025"]:
        yield real.do("asset_event", uri=TILLS, partition_key=key)
    for name, key in expected.items():
        yield _keys(real, name) == [key]
    yield _keys(real, "own") == ["2025-06"]


@fact(on="from 3.2")
def keys_meet_only_as_text(real):
    """Keys are compared as text

    With the default `key_format`, two daily crons at different hours have
    no key in common

    Give both a format without the time, or map both to the day
    """
    source = real.source("dags/daily_margin.py")
    source = source.replace("2025, 1, 6", "2024, 12, 31")
    by_day = "from airflow.sdk import StartOfDayMapper\n" + source.replace(
        "& PRICES", "& PRICES, default_partition_mapper=StartOfDayMapper()"
    )
    short = ', key_format="%Y-%m-%d"'
    for day, text, keys in [
        ("2024-12-31", source.replace(short, ""), []),
        ("2025-01-01", by_day.replace(short, ""), ["2025-01-01"]),
        ("2025-01-02", source, ["2025-01-02"]),
    ]:
        before = len(real.runs("margin"))
        real.deploy(text, unpause=True)
        real.run_until(f"{day} 13:00")
        yield _keys(real, "margin")[before:] == keys
    before = len(real.runs("margin"))
    for name, key in [("orders", "2025-02-01"), ("prices", "2025-2-1")]:
        uri = f"s3://leaf-kettle/{name}"
        yield real.do("asset_event", uri=uri, partition_key=key)
    yield len(real.runs("margin")) == before


@fact(on="from 3.3")
def day_window_wants_every_hour(real):
    """`DayWindow` is every hour of the day

    a wait policy such as `wait_policy=MinimumCount(-2)` lets the run go
    without them

    the same, with a `RollupMapper`

    a window then has a gap
    """
    rollup = "sdk.RollupMapper(upstream_mapper=sdk.StartOfDayMapper(), {})"
    whole = _mapped(rollup.format("window=sdk.DayWindow()"))
    policy = "window=sdk.DayWindow(), wait_policy=sdk.MinimumCount(-2)"
    most = _mapped(rollup.format(policy))
    real.deploy(_dags(whole=whole, most=most, paused=whole), unpause=True)
    real.do("pause", "paused")
    real.do("scheduler_down")  # For speed, until a run could be near.
    first_run_after = {}
    for hour in range(24):
        if hour == 20:
            real.do("scheduler_up")
        key = f"2024-12-30T{hour:02}:00:00"
        real.do("asset_event", uri=TILLS, partition_key=key)
        for (dag_id,) in real.sql("SELECT dag_id FROM dag_run"):
            first_run_after.setdefault(dag_id, hour + 1)
        if hour == 0:
            real.do("unpause", "paused")
    yield first_run_after == {"most": 22, "whole": 24}


@fact(on="from 3.2")
def keyed_update_in_a_pause_is_lost(real):
    """an update that comes during the pause is not kept"""
    real.deploy(_dags(job="sdk.PartitionedAssetTimetable(TILLS)"))
    real.do("asset_event", uri=TILLS, partition_key="during")
    real.do("unpause", "job")
    real.do("asset_event", uri=TILLS, partition_key="after")
    yield _keys(real, "job") == ["after"]


@fact(on="from 3.3")
def missing_partition_can_be_made(real):
    """with a backfill or a trigger

    set `catchup=True` on a producer
    """
    hourly = "sdk.CronPartitionTimetable('@hourly', timezone='UTC')"
    real.deploy(_dags(off=hourly, on=f"{hourly}, catchup=True"))
    real.run_until("2024-12-31 02:30")
    real.do("unpause", "on")
    real.do("unpause", "off")
    keys = [f"2024-12-31T0{hour}:00:00" for hour in range(3)]
    yield _keys(real, "on") == keys
    yield _keys(real, "off") == keys[2:]
    real.do("trigger", "off", partition_key=keys[1])
    real.do("backfill", "off", **{"from": keys[0], "to": keys[0]})
    yield _keys(real, "off") == keys[::-1]


@fact(on="from 3.4")
def extra_update_ends_the_lag(real):
    """until you update the asset once more by hand"""
    daily = "sdk.CronTriggerTimetable('0 7 * * *', timezone='UTC')"
    both = f"sdk.AssetAndTimeSchedule(timetable={daily}, assets=[TILLS])"
    real.deploy(_dags(job=both), unpause=True)
    for at in ["01 05:00", "02 05:00", "02 12:00", "03 05:00"]:
        real.run_until(f"2025-01-{at}")
        real.do("asset_event", uri=TILLS)
    real.run_until("2025-01-03 08:00")
    yield [(run.ds, run.started_at[:13]) for run in real.runs("job")] == [
        ("2024-12-31", "2025-01-01T05"),
        ("2025-01-01", "2025-01-02T05"),
        ("2025-01-02", "2025-01-02T12"),  # By hand.
        ("2025-01-03", "2025-01-03T07"),
    ]


@fact(on=3)
def asset_decorator_makes_all_three(real):
    """`@asset` decorator makes the DAG, the task and the asset from a
    function, and names them after it

    each with its own pause switch
    """
    real.deploy("dags/tea_catalogue.py")
    (task,) = real.dag("tea_list").tasks
    yield [task.task_id, task.outlets[0].name] == ["tea_list", "tea_list"]
    real.do("unpause", "catalogue")
    paused = real.story.checkpoint()["paused"]
    yield paused == {"tea_list": True, "catalogue": False}


WATCHED = """
from airflow.providers.standard.sensors.date_time import DateTimeSensorAsync
from airflow.providers.standard.triggers.file import FileDeleteTrigger

WATCHER = sdk.AssetWatcher(name="inbox", trigger=FileDeleteTrigger({path!r}))
with DAG("job", schedule=[Asset("inbox", watchers=[WATCHER])]):
    EmptyOperator(task_id="work")
with DAG("sensor", schedule="@once", start_date=START):
    DateTimeSensorAsync(task_id="wait", target_time="2026-01-01")
"""


def _start_a_triggerer():
    """Its first step. Returns the triggers that it takes on, by class."""
    from airflow.jobs.job import Job
    from airflow.models import Trigger
    from airflow.utils.session import create_session

    with create_session() as session:
        job = Job(job_type="TriggererJob", state="running")
        session.add(job)
        session.commit()
        Trigger.assign_unassigned(job.id, 10, 30, session=session)
        ids = Trigger.ids_for_triggerer(job.id, session=session)
        rows = [session.get(Trigger, one) for one in ids]
        return {row.classpath.rpartition(".")[2]: row for row in rows}


@fact(on=3)
def watcher_works_in_the_triggerer(real):
    """watcher that you set up

    a **watcher** lets something outside Airflow update an asset

    an `AssetWatcher`, which holds a trigger

    Triggers run in the triggerer

    deferred sensors

    If no triggerer is running, nothing watches, and nothing fails

    a watcher

    a watcher needs a triggerer that is running
    """
    from airflow.models import Trigger

    file = Path(real.until_the_end(TemporaryDirectory()), "orders.csv")
    file.touch()
    source = _dags() + WATCHED.format(path=str(file))
    real.deploy(source, unpause=True)
    real.deploy(source)  # A parse notes the watchers of unpaused DAGs alone.
    real.run_until("2024-12-31 01:00")
    yield not real.runs("job") and not real.sql("SELECT * FROM import_error")
    check = "airflow jobs check --job-type TriggererJob"
    yield real.rejects(check)
    taken = _start_a_triggerer()
    yield not real.rejects(check)
    yield taken.keys() == {"FileDeleteTrigger", "DateTimeTrigger"}
    row = taken["FileDeleteTrigger"]
    trigger = locate(row.classpath)(**worker.trigger_arguments(row))
    Trigger.submit_event(row.id, asyncio.run(anext(trigger.run())))
    real.run_until("2024-12-31 01:01")
    yield [run.run_type for run in real.runs("job")] == ["asset_triggered"]


@fact()
def only_aliases_are_in_airflow_2(real):
    """Except for aliases, all of this is new in Airflow 3"""
    if real.major == 3:
        names = vars(import_module("airflow.sdk"))["__all__"]
        yield {"AssetAlias", "AssetWatcher", "asset"} <= set(names)
        return
    from airflow import datasets, decorators
    from airflow.models import DagRun
    from airflow.timetables import datasets as timetables

    yield hasattr(datasets, "DatasetAlias")
    yield not find_spec("airflow.sdk")
    yield not hasattr(DagRun, "partition_key")
    yield not hasattr(datasets.Dataset("orders"), "watchers")
    yield not {"asset", "dataset"} & set(dir(decorators))
    yield not any("AndTime" in name for name in dir(timetables))
