"""Arguments that come up in several chapters."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .assets import updates
from .edits import there_and_back
from .inside_a_run import MINUTE, a_failed_past, two_tasks
from .partitions import keyed_updates
from .stories import DAY, HOUR, MONDAY, has_intervals, mishaps, wait
from .waiting import shared_pool

DAGS = """
from datetime import timedelta
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.filesystem import FileSensor
from airflow.sensors.time_delta import TimeDeltaSensor
from airflow.timetables.interval import CronDataIntervalTimetable

START = pendulum.datetime(2025, 1, 6)

def job(dag_id, **arguments):
    with DAG(dag_id, start_date=START, **arguments):
        BashOperator(task_id="work", bash_command="true")

job("once", schedule="@once", catchup=False)
job("misplaced", default_args={"schedule": "@hourly", "catchup": %s})
job("loop", schedule="@continuous", max_active_runs=1)
job("eager", schedule=None, is_paused_upon_creation=False)
limit = {"execution_timeout": timedelta(minutes=7), "retries": 1}
job("hanging", schedule="@once", default_args=limit, max_active_runs=1)

with DAG("chain", schedule="0 */12 * * *", start_date=START, catchup=True):
    a = BashOperator(task_id="a", bash_command=":", wait_for_downstream=True)
    b = BashOperator(task_id="b", bash_command=":")
    a >> b >> BashOperator(task_id="c", bash_command=":")
one_slot = {"max_active_tasks": 1, "default_args": {"retries": 1}}
with DAG("retrying", schedule="@once", start_date=START, **one_slot):
    BashOperator(task_id="a", bash_command=":", priority_weight=2)
    BashOperator(task_id="b", bash_command=":")
with DAG("impatient", schedule="@once", start_date=START):
    first = BashOperator(task_id="first", bash_command=":")
    sensor = FileSensor(
        task_id="wait",
        filepath="x",
        mode="reschedule",
        poke_interval=780,
        timeout=1200,
        soft_fail=True,
    )
    first >> sensor >> BashOperator(task_id="last", bash_command=":")
with DAG("newest", schedule="@daily", start_date=START, catchup=False):
    only = LatestOnlyOperator(task_id="only")
    only >> BashOperator(task_id="last", bash_command=":")
job("child", schedule=None, is_paused_upon_creation=False)
with DAG("parent", schedule="@once", start_date=START):
    TriggerDagRunOperator(
        task_id="start",
        trigger_dag_id="child",
        logical_date="{{ logical_date }}",
        reset_dag_run=True,
        wait_for_completion=True,
        poke_interval=420,
    )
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
    airflow.task_takes("retrying", "a", MINUTE, state="failed")
    airflow.runs_take("loop", 70 * MINUTE, state="failed")
    for dag_id in ("once", "misplaced", "hanging", "chain", "delayed"):
        airflow.unpause(dag_id)
    airflow.task_takes("impatient", "first", 9 * MINUTE)
    airflow.task_takes("impatient", "wait", DAY)
    airflow.runs_take("child", 3 * MINUTE, state="failed")
    for dag_id in ("retrying", "loop", "impatient", "newest", "parent"):
        airflow.unpause(dag_id)
    wait(airflow, MINUTE)
    airflow.trigger("hanging")
    airflow.trigger("newest", logical_date=MONDAY + 5 * HOUR)
    airflow.trigger("eager", logical_date=airflow.now + HOUR)
    airflow.trigger("eager", logical_date=MONDAY - DAY)
    if airflow.release.major == 3:
        airflow.deploy(UNDATED % catchup, broken=catchup)
    wait(airflow, HOUR / 2)
    airflow.clear("parent", logical_date=MONDAY)
    wait(airflow, 90 * MINUTE)


@rule(arguments)
def once_runs_on_unpausing(story):
    """dated at its `start_date`

    `@once` is spent

    If that has passed, the run starts as soon as the DAG is unpaused, even
    with catchup off

    happen a single time, there is `schedule="@once"`
    """
    unpaused = story.did("unpause")[0].now
    yield story.runs.of("once").each("started_at") == [unpaused]
    yield story.runs.of("once").each("logical_date") == [MONDAY]


@rule(arguments)
def a_dag_can_start_switched_on(story):
    """To start a DAG switched on, give it `is_paused_upon_creation=False`"""
    yield "once" in story.steps[0].paused
    yield "eager" not in story.steps[0].paused


@rule(arguments)
def default_args_are_not_for_the_dag(story):
    """ignores it there

    ignores `schedule` and `catchup` there

    `catchup` is ignored too

    the installation's default applies

    to `DAG(...)`

    `catchup` in `default_args`
    """
    by_default = story.airflow.release.major == 2
    yield story.airflow.dag("misplaced").catchup == by_default
    for step in story.did("wait"):
        yield not step.made.of("misplaced")


@rule(arguments, on=3, about="catchup off")
def no_catchup_needs_no_start_date(story):
    """with catchup off needs no `start_date`"""
    yield bool(story.airflow.import_errors) == story.catchup


@rule(arguments, about="execution_timeout")
def execution_timeout_limits_each_try(story):
    """limits each try, and a try that reaches it fails and can be retried

    One try of one task

    The try fails, and may be retried

    `execution_timeout` how long each try of a task may
    """
    work = story.runs.of("hanging")[0].task("work")
    yield (work.state, work.tries) == ("failed", 2)
    yield work.ended_at - work.started_at == 7 * MINUTE


@rule(arguments)
def only_the_next_tasks_are_waited_for(story):
    """implies `depends_on_past`

    halts the DAG too

    `wait_for_downstream`, a task also waits for the tasks *directly*
    downstream of it in the run before
    """
    second = story.runs.of("chain")[1]
    yield bool(second.task("a").tries) == (story.fails == "c")
    yield story.airflow.dag("chain").tasks[0].depends_on_past


@rule(arguments)
def time_delta_counts_from_the_interval_end(story):
    """`TimeDeltaSensor`, which counts from the end of its data interval

    a time
    """
    (run,) = story.runs.of("delayed")
    waited = run.task("wait").ended_at - run.data_interval_end
    yield 450 * MINUTE <= waited < 480 * MINUTE  # Up to its next poke.


@rule(arguments)
def manual_run_counts_towards_the_limit(story):
    """counts towards the limit too

    until there is room

    at its limit

    holds one of the places

    too many runs are active

    stuck in queued

    holds its place among `max_active_runs`
    """
    step = story.did("trigger")[0]
    yield step.made.each("state") == ["queued"]
    stuck, manual = story.runs.of("hanging")
    yield manual.started_at == stuck.ended_at


@rule(arguments)
def continuous_starts_as_the_last_ends(story):
    """`@continuous`

    `schedule="@continuous"`

    the time since the first one began

    the next run starts at once

    There are no ticks

    Again as soon as it ends
    """
    first, second = story.runs.of("loop")
    yield first.state == "failed" and second.started_at == first.ended_at
    yield second.data_interval == (first.started_at, second.started_at)


@rule(arguments)
def retry_gives_up_its_slot(story):
    """waits for its retry makes room for other tasks"""
    (run,) = story.runs.of("retrying")
    yield run.task("b").started_at == run.started_at + MINUTE
    yield run.task("a").started_at > run.task("b").started_at


@rule(arguments)
def default_args_reach_the_tasks(story):
    """are arguments for tasks

    `default_args` is for tasks

    applies to every task

    `default_args` gives the setting to every task
    """
    for task in story.airflow.dag("retrying").tasks:
        yield task.retries == 1


@rule(arguments)
def sensor_gives_up_at_a_poke(story):
    """at its first poke after the timeout

    counts from the first poke, so a late start moves it
    """
    (run,) = story.runs.of("impatient")
    yield run.ended_at == run.task("first").ended_at + 2 * 13 * MINUTE


@rule(arguments)
def soft_fail_skips_the_rest(story):
    """`soft_fail=True`"""
    (run,) = story.runs.of("impatient")
    yield (run.task("last").state, run.state) == ("skipped", "success")


@rule(arguments)
def latest_only_spares_manual_runs(story):
    """skips nothing in a run that you trigger by hand, whatever its date"""
    (run,) = story.runs.of("newest").where(run_type="manual")
    yield run.task("last").state == "success"


@rule(arguments)
def future_trigger_waits(story):
    """Its logical date is in the future

    stays queued, or is running but idle

    A future one gives a run that waits
    """
    (run,) = story.did("trigger")[2].made
    yield run.state in ("queued", "running")
    done = story.runs.of("eager")[0].task("work")
    yield done.started_at == run.logical_date


@rule(arguments)
def early_trigger_does_no_work(story):
    """turns green without doing any work, or is refused

    The run is green, and has no tasks

    dated before then

    An early date gives a green run with no tasks
    """
    made = story.runs.of("eager")[1:]
    yield len(made) + len(story.airflow.refused) == 1
    for run in made:
        yield run.state == "success" and not run.has_tasks


@rule(arguments)
def reset_clears_the_other_run(story):
    """`reset_dag_run=True`, and it clears the audit's run instead"""
    (run,) = story.runs.of("child")
    yield run.started_at == story.did("clear")[0].now


@rule(arguments)
def operator_can_wait_for_the_other_run(story):
    """`wait_for_completion=True` it also waits for that run, and fails if the
    run does
    """
    (parent,), (child,) = story.runs.of("parent"), story.runs.of("child")
    yield parent.state == "failed" and parent.ended_at >= child.ended_at


@rule(arguments)
def unscheduled_dag_runs_by_hand(story):
    """runs when you trigger it, but not on schedule"""
    runs = story.runs.of("eager")
    yield set(runs.each("run_type")) == {"manual"}
    yield runs[0].task("work").state == "success"


@rule(arguments)
def task_limit_keeps_a_task_scheduled(story):
    """another limit is reached"""
    for step in story.did("unpause"):
        for run in step.made.of("retrying"):
            yield [t.state for t in run.tasks] == ["running", "scheduled"]


@rule(two_tasks, a_failed_past)
def task_held_back_has_no_state(story):
    """has no state"""
    for step in story.steps:
        for run in step.runs.where(state="running"):
            for task in run.tasks:
                if not task.tries:
                    yield task.state is None


@rule(shared_pool)
def states_of_a_waiting_sensor(story):
    """stays `running`, `up_for_reschedule` or `deferred`

    Its file has not come
    """
    states = {
        "poke": "running",
        "reschedule": "up_for_reschedule",
        "deferrable": "deferred",
    }
    if story.slots:
        yield story.run.task("wait").state == states[story.mode]
        yield story.runs[0].task("wait").state == "success"


@rule(updates)
def updates_merge_or_wait(story):
    """fewer runs than updates

    Updates merged, or are still waiting their turn
    """
    last = story.did("asset_event")[story.burst - 1]
    yield len(last.runs.of("job")) - len(story.from_task) < story.burst
    is_merged = len(story.from_burst) < story.burst
    yield is_merged or story.from_burst[-1].started_at > last.now


@rule(there_and_back)
def leaving_intervals_changes_ds(story):
    """changes `ds`"""
    old = story.did("deploy")[1].before
    for run, back in (old[-1], DAY), (story.runs[len(old)], 0 * DAY):
        yield run.ds == f"{run.run_after - back:%Y-%m-%d}"


@rule(mishaps)
def versions_differ_by_default(story):
    """The defaults differ, and so do the runs"""
    if story.timetable == "plain":
        is_old = story.airflow.release.major == 2
        yield has_intervals(story) == is_old
        for run in story.runs.where(run_type="scheduled"):
            yield (run.logical_date < run.run_after) == is_old


@rule(keyed_updates, on="from 3.2")
def keyed_and_plain_do_not_meet(story):
    """only one of them is"""
    keyless, keyed, *_ = story.did("asset_event")
    yield not keyless.made.of("keyed") and bool(keyed.made.of("keyed"))
    yield bool(story.from_a) and not story.runs.of("plain")
