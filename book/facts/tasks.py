"""What holds tasks back, and how one DAG waits for or starts another."""

import re
import time
from pathlib import Path
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact

TOP = """
from datetime import time, timedelta
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.time_sensor import TimeSensor
from airflow.timetables.trigger import CronTriggerTimetable

def job(name, cron=None, zone="UTC", start=(2024, 12, 31), **more):
    schedule = cron and CronTriggerTimetable(cron, timezone=zone)
    start = pendulum.datetime(*start, tz=zone)
    return DAG(name, schedule=schedule, start_date=start, **more)

def work(name="work", **more):
    return BashOperator(task_id=name, bash_command="true", **more)

def sensor(name="wait", **more):
    return ExternalTaskSensor(task_id=name, external_dag_id="theirs", **more)
"""


def _states(real, dag_id, task_id):
    runs = real.runs(dag_id)
    tasks = (task for run in runs for task in run.tasks)
    return [task["state"] for task in tasks if task["task_id"] == task_id]


@fact()
def task_pages_name_their_controls(real):
    """press **Clear**, with *Downstream* on

    **Admin → Pools**

    **Logical Date**
    """
    import airflow

    home = Path(airflow.__file__).parent
    places = ["ui/dist/assets/*.js", "ui/dist/i18n/locales/en/*.json"]
    if real.major == 2:
        places = ["www/static/dist/grid*.js", "www/**/*views.py"]
    files = (file for place in places for file in home.glob(place))
    text = "".join(file.read_text("utf-8") for file in files)
    yield all(s in text for s in ('"Clear', '"Downstream"', "Logical Date"))
    menu = r'href:./pools.,title:.Pools.{,1500}(nav\.admin|"Admin")'
    if real.major == 2:
        menu = r"RESOURCE_POOL, category=permissions.RESOURCE_ADMIN_MENU"
    yield bool(re.search(menu, text))


@fact()
def failing_a_paused_run_drops_its_tasks(real):
    """mark it as failed before you unpause"""
    from airflow.api.common.mark_tasks import set_dag_run_state_to_failed
    from airflow.models.serialized_dag import SerializedDagModel

    real.deploy(TOP + 'with job("a"): work() >> work("next")', unpause=True)
    for date in ("2024-12-31 00:01", "2024-12-31 00:02"):
        real.run_until(date)
        real.do("runs_take", "a", seconds=600)
        real.do("trigger", "a", logical_date=date)
    real.do("pause", "a")
    real.run_until("2024-12-31 00:30")
    ((first,), _) = real.sql("SELECT run_id FROM run ORDER BY id")
    dag = SerializedDagModel.get_dag("a")
    set_dag_run_state_to_failed(dag=dag, run_id=first, commit=True)
    real.do("unpause", "a")
    yield [run.state for run in real.runs("a")] == ["failed", "success"]
    yield _states(real, "a", "next") == ["skipped", "success"]


@fact()
def which_past_a_task_accepts(real):
    """neither `success` nor `skipped`

    the balance carries on without the others

    that is the task to clear or mark
    """
    dag = 'with job("a", "@hourly", catchup=False, max_active_runs=1): '
    tasks = 'work(wait_for_downstream=True) >> work("next")'
    real.deploy(TOP + dag + tasks)
    real.do("task_takes", "a", task_id="work", seconds=0, state="skipped")
    real.do("unpause", "a")
    real.do("task_takes", "a", task_id="work", seconds=0)
    real.do("task_takes", "a", task_id="next", seconds=0, state="failed")
    real.run_until("2024-12-31 04:30")
    yield _states(real, "a", "work") == ["skipped", "success", None]
    real.do("task_takes", "a", task_id="next", seconds=0)
    failed = {"logical_date": "2024-12-31 01:00", "task_id": "next"}
    real.do("mark", "a", **failed, state="success")
    hours = [run.logical_date[11:13] for run in real.runs("a")]
    yield hours == ["00", "01", "02", "04"]
    yield _states(real, "a", "work")[1:] == ["success"] * 3


@fact()
def added_task_has_no_past(real):
    """The run before has no such task

    depends on the release
    """
    source = TOP + 'with job("a", "@hourly"): work()'
    real.deploy(source, unpause=True)
    real.deploy(source + '; work("new", depends_on_past=True)')
    real.run_until("2024-12-31 01:01")
    before, after = real.runs("a")
    yield len(before.tasks) == 1
    yield after.state == ("success" if real.major == 2 else "running")


LIMITED = """
with job("a", "@daily"):
    work("shared", pool="p")
    work("wide", pool="q", pool_slots=2)
    work("lost", pool="none")
    work("single", max_active_tis_per_dag=1)
    work("free")
with job("b", "@daily"):
    work("shared", pool="p")
"""


@fact()
def limits_that_keep_a_task_scheduled(real):
    """A pool is shared by all DAGs

    Its pool is full, missing, or smaller than its `pool_slots`

    The task

    Tasks of all DAGs

    `max_active_tis_per_dag` is reached

    That one task, in all runs

    Pools live in Airflow's database, not in your repository

    Use a pool
    """
    for pool in "pq":
        real.command(f"airflow pools set {pool} 1 Small")
    rows = real.sql("SELECT pool FROM slot_pool WHERE slots = 1")
    yield [name for (name,) in rows] == ["p", "q"]
    real.deploy(TOP + LIMITED)
    for dag_id in "ab":
        real.do("runs_take", dag_id, seconds=600)
        real.do("unpause", dag_id)
    real.run_until("2024-12-31 00:01")
    real.do("trigger", "a", logical_date="2024-12-31 00:01")
    yield _states(real, "b", "shared") == ["scheduled"]
    for task_id in ("shared", "single"):
        yield _states(real, "a", task_id) == ["running", "scheduled"]
    for task_id in ("wide", "lost"):
        yield _states(real, "a", task_id) == ["scheduled"] * 2
    yield _states(real, "a", "free") == ["running"] * 2


@fact()
def parallelism_limits_a_scheduler(real):
    """`parallelism` is reached

    The installation

    All tasks that one scheduler has started
    """

    def hand_over(tasks, executor, session):
        executor.running.update(task.key for task in tasks)
        executors.add(executor)

    executors = set()
    real.set("core", "parallelism", 1)
    scheduler = real.story.airflow.scheduler.runner
    scheduler._parallelism = 1  # Newer releases have read it already.
    scheduler._enqueue_task_instances_with_queued_state = hand_over
    real.deploy(TOP + 'a, b = (work(dag=job(n, "@daily")).dag for n in "ab")')
    for dag_id in "ab":
        real.do("runs_take", dag_id, seconds=600)
        real.do("unpause", dag_id)
    yield _states(real, "b", "work") == ["scheduled"]
    executors.pop().running.clear()  # As another scheduler's would be.
    real.run_until("2024-12-31 00:01")
    yield [_states(real, name, "work") for name in "ab"] == [["running"]] * 2


STALLED = """
with job("theirs"):
    work(pool="p")
with job("mine"):
    sensor(pool="p", poke_interval=3600, deferrable=%s)
"""


def _wait_for_a_task_in_the_same_pool(real, is_deferrable):
    real.do("pool", name="p", slots=1)
    real.deploy(TOP + STALLED % is_deferrable, unpause=True)
    for dag_id in ("mine", "theirs"):
        real.do("trigger", dag_id, logical_date="2024-12-31")
    real.run_until("2024-12-31 01:30")
    return _states(real, "mine", "wait") + _states(real, "theirs", "work")


@fact()
def poking_sensors_can_fill_a_pool(real):
    """can fill a pool while they wait for tasks that need a slot in it"""
    states = _wait_for_a_task_in_the_same_pool(real, False)
    yield states == ["running", "scheduled"]


@fact()
def deferred_task_needs_the_triggerer(real):
    """`deferrable=True`

    the triggerer, which your installation must be running

    no triggerer is running
    """
    from airflow.cli.cli_parser import get_parser
    from tests.airflow.inside import workers

    def start_late(trigger_id):
        time.sleep(2 * 3600)
        run_trigger(trigger_id)

    run_trigger = workers._run_trigger
    real.until_the_end(patch.object(workers, "_run_trigger", start_late))
    states = _wait_for_a_task_in_the_same_pool(real, True)
    yield states == ["deferred", "success"]
    real.run_until("2024-12-31 02:30")
    yield _states(real, "mine", "wait") == ["success"]
    yield get_parser().parse_args(["triggerer"]).func.__name__ == "triggerer"


@fact()
def time_sensor_means_today(real):
    """A `TimeSensor` means that time *today*, on the clocks of the DAG's
    zone, whatever the run's date is

    Clear an old run before the shop opens, and it waits all over again
    """
    sensor = "TimeSensor(task_id='t', target_time=time(9), poke_interval=900)"
    real.deploy(TOP + f"with job('a', zone='Europe/Berlin'): {sensor}", True)
    real.run_until("2024-12-31 08:30")
    real.do("trigger", "a", logical_date="2024-12-31")
    yield real.runs("a")[0].state == "success"
    real.run_until("2025-01-02 07:50")
    real.do("clear", "a", logical_date="2024-12-31")
    real.run_until("2025-01-02 08:30")
    yield real.runs("a")[0].ended_at == "2025-01-02T08:05:00+00:00"


MOVING = """
with job("theirs", "0 5 * * *", start=(2025, 3, 29), catchup=True):
    work()
with job("mine", "0 7 * * *", "Europe/London", (2025, 3, 28), catchup=True):
    sensor("fixed", execution_delta=timedelta(hours=2), timeout=0)
    sensor(
        "asks",
        execution_date_fn=lambda date: date.replace(hour=5),
        start_date=pendulum.datetime(2025, 3, 30),
        timeout=0,
    )
"""


@fact()
def fixed_delta_misses_a_moved_run(real):
    """may lie before the other DAG's `start_date`

    for a run triggered by hand at another time

    `execution_date_fn` a function that returns the date to look for

    only one DAG follows daylight saving
    """
    real.run_until("2025-03-28")
    real.deploy(TOP + MOVING, unpause=True)
    real.run_until("2025-03-30 12:00")  # London's clocks went forward today.
    real.do("trigger", "mine", logical_date="2025-03-29 09:00")
    real.run_until("2025-03-30 12:05")
    fixed, asks = (_states(real, "mine", name) for name in ("fixed", "asks"))
    yield fixed == ["failed", "success", "failed", "failed"]
    yield asks == ["success"]


FAILING = """
with job("theirs", "@daily"):
    work() >> TriggerDagRunOperator(task_id="start", trigger_dag_id="third")
with job("third"):
    work()
with job("mine", "@daily"):
    slow = dict(external_task_id="work", poke_interval=700, timeout=600)
    sensor("patient", **slow)
    sensor("told", failed_states=["failed"], **slow)
"""


@fact()
def when_the_other_dag_fails(real):
    """`failed_states`, is for a day when the import fails

    Without it the sensor would sit out its timeout

    A run that waits, or fails

    No run
    """
    real.deploy(TOP + FAILING)
    real.do("runs_take", "theirs", seconds=0, state="failed")
    for dag_id in ("third", "theirs", "mine"):
        real.do("unpause", dag_id)
    real.run_until("2024-12-31 00:15")
    ends = [(t["state"], t["ended_at"]) for t in real.runs("mine")[0].tasks]
    yield ends == [
        ("failed", "2024-12-31T00:11:40+00:00"),
        ("failed", "2024-12-31T00:00:00+00:00"),
    ]
    yield real.runs("third") == []


@fact()
def operator_dates_a_run_with_the_present(real):
    """Leave that argument out, and it is dated with the present

    pass the interval in `conf`
    """
    start = (
        "TriggerDagRunOperator(task_id='start', trigger_dag_id='b', "
        "conf={'end': '{{ data_interval_end }}'})"
    )
    real.run_until("2024-12-31 09:00")
    dags = f"with job('b'): work()\nwith job('a', '@daily'): {start}"
    real.deploy(TOP + dags, unpause=True)
    yield real.runs("a")[0].logical_date == "2024-12-31T00:00:00+00:00"
    yield real.runs("b")[0].logical_date == "2024-12-31T09:00:00+00:00"
    ((conf,),) = real.sql("SELECT conf FROM run WHERE dag_id = 'b'")
    yield "2024-12-31 00:00:00" in str(conf)
