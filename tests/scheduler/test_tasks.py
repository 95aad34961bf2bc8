"""Tasks inside a run, each rule as a short story. Times are UTC, on Jan 1, 2025.

`make fuzz` plays each story that takes a `version` on every real release.
"""

from datetime import timedelta

import pytest

from dagclock import Airflow, DagclockError, timeline
from dagclock.model.instants import instant
from dagclock.model.release import RELEASES
from dagclock.scheduler import guards
from dagclock.scheduler.tasks.workers import Workers

MINUTE = timedelta(minutes=1)
every_release = pytest.mark.parametrize("version", RELEASES)


def deploy(airflow, body, *, dag_id="job", schedule=None, more="", unpause=True):
    home = "airflow" if airflow.release.major == 2 else "airflow.providers.standard"
    times = "time_sensor" if airflow.release.major == 2 else "time"
    asset = "airflow import Dataset" if airflow.release.major == 2 else "airflow.sdk import Asset"
    airflow.deploy(
        f"""\
from datetime import datetime, time, timedelta
from airflow import DAG
from {asset} as Asset
from {home}.operators.bash import BashOperator
from {home}.operators.empty import EmptyOperator
from {home}.operators.latest_only import LatestOnlyOperator
from {home}.operators.trigger_dagrun import TriggerDagRunOperator
from {home}.sensors.external_task import ExternalTaskSensor
from {home}.sensors.filesystem import FileSensor
from {home}.sensors.{times} import TimeSensor
from airflow.timetables.trigger import CronTriggerTimetable

HOURLY = CronTriggerTimetable("0 * * * *", timezone="UTC")
MINUTE = timedelta(minutes=1)
ORDERS = Asset("s3://shop/orders")

def step(task_id, **settings):
    return BashOperator(task_id=task_id, bash_command="true", **settings)

with DAG({dag_id!r}, schedule={schedule}, start_date=datetime(2025, 1, 1), {more}):
    {body}
""",
        unpause=unpause,
    )


def installed(version, body, **dag):
    airflow = Airflow(version, "2024-12-31 23:50")
    deploy(airflow, body, **dag)
    return airflow


def hourly(version, body, more=""):
    return installed(version, body, schedule="HOURLY", more=f"catchup=True, {more}")


def at(time):
    return f"2025-01-01 {time}"


def told(run):
    """Each task as `id state`, with the time if it succeeded or failed."""
    return [
        f"{task.task_id} {task.state}" + (f" {task.ended_at:%H:%M}" if task.ended_at else "")
        for task in run.tasks
    ]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("rule", "left", "right", "last"),
    [
        ("all_success", "failed", "success", "upstream_failed"),
        ("all_success", "skipped", "success", "skipped"),
        ("all_done", "failed", "skipped", "success 00:20"),
        ("all_failed", "failed", "failed", "success 00:20"),
        ("all_failed", "failed", "skipped", "skipped"),
        ("all_skipped", "skipped", "skipped", "success 00:20"),
        ("all_skipped", "skipped", "failed", "skipped"),
        ("one_success", "success", "failed", "success 00:10"),
        ("one_success", "skipped", "failed", "upstream_failed"),
        ("one_success", "skipped", "skipped", "skipped"),
        ("one_failed", "failed", "success", "success 00:10"),
        ("one_failed", "success", "skipped", "skipped"),
        ("one_done", "skipped", "failed", "success 00:20"),
        ("one_done", "skipped", "skipped", "skipped"),
        ("none_failed", "skipped", "skipped", "success 00:20"),
        ("none_failed", "skipped", "failed", "upstream_failed"),
        ("none_failed_min_one_success", "skipped", "skipped", "skipped"),
        ("none_failed_min_one_success", "skipped", "success", "success 00:20"),
        ("none_skipped", "failed", "success", "success 00:20"),
        ("none_skipped", "success", "skipped", "skipped"),
        ("always", "failed", "failed", "success 00:00"),
    ],
)
def test_a_trigger_rule(version, rule, left, right, last):
    airflow = hourly(version, f"[step('a'), step('b')] >> step('z', trigger_rule={rule!r})")
    airflow.task_takes("job", "a", 10 * MINUTE, state=left)
    airflow.task_takes("job", "b", 20 * MINUTE, state=right)
    airflow.run_until(at("00:30"))
    (run,) = airflow.runs
    assert told(run)[-1] == f"z {last}"
    assert run.state == ("failed" if last == "upstream_failed" else "success")


@every_release
def test_retries_hold_the_run_and_clearing_gives_them_back(version):
    airflow = hourly(version, "step('a', retries=2, retry_delay=25*MINUTE)", "max_active_runs=1")
    airflow.task_takes("job", "a", 7 * MINUTE, state="failed")
    airflow.run_until(at("01:15"))
    first, second = airflow.runs
    assert (told(first), first.task("a").tries) == (["a failed 01:11"], 3)
    assert second.created_at == first.ended_at
    airflow.clear("job", at("00:00"))
    airflow.run_until(at("03:40"))
    assert (told(airflow.runs[0]), airflow.runs[0].task("a").tries) == (["a failed 03:33"], 6)


@every_release
def test_a_growing_retry_delay_is_spread_by_a_hash(version):
    settings = "retries=2, retry_delay=5*MINUTE, retry_exponential_backoff=True"
    airflow = hourly(version, f"step('a', {settings})")
    airflow.task_takes("job", "a", MINUTE, state="failed")
    airflow.run_until(at("00:50"))
    retries = [step for step in airflow.runs[0].task("a").steps if step.state == "up_for_retry"]
    first, second = (step.wait.date - step.since for step in retries)
    assert 5 * MINUTE < first < 10 * MINUTE < second < 20 * MINUTE


@every_release
def test_timeouts(version):
    body = "step('a', execution_timeout=9*MINUTE, retries=1, retry_delay=30*MINUTE) >> step('b')"
    airflow = hourly(version, body, "dagrun_timeout=20*MINUTE")
    airflow.task_takes("job", "a", 15 * MINUTE)
    airflow.run_until(at("00:10"))
    assert told(airflow.runs[0]) == ["a up_for_retry", "b None"]
    airflow.run_until(at("00:50"))
    (run,) = airflow.runs
    assert (run.state, run.failed_by, f"{run.ended_at:%H:%M}") == ("failed", "timeout", "00:20")
    assert told(run) == ["a skipped", "b skipped" if version >= "3.2" else "b None"]


@every_release
@pytest.mark.parametrize("remedy", ["mark", "clear"])
def test_one_failure_halts_depends_on_past_until_someone_frees_it(version, remedy):
    airflow = hourly(version, "step('a', depends_on_past=True) >> step('b')", "max_active_runs=2")
    airflow.task_takes("job", "a", MINUTE, state="failed")
    airflow.run_until(at("00:30"))
    airflow.task_takes("job", "a", MINUTE)
    airflow.run_until(at("03:30"))
    assert airflow.runs.each("state") == ["failed", "running", "running"]
    wait = airflow.runs[1].task("a").wait
    assert (wait.code, wait.date) == ("depends-on-past", airflow.runs[0].logical_date)
    getattr(airflow, remedy)("job", at("00:00"), "a")
    airflow.run_until(at("03:50"))
    # The cleared run needs a place among max_active_runs, and the runs that wait for it hold them.
    stuck = ["queued", "running", "running"]
    assert airflow.runs.each("state") == (["success"] * 4 if remedy == "mark" else stuck)


@every_release
def test_clearing_a_running_task(version):
    airflow = hourly(version, "step('a')")
    airflow.task_takes("job", "a", 20 * MINUTE)
    airflow.run_until(at("00:10"))
    airflow.clear("job", at("00:00"))
    airflow.run_until(at("00:50"))
    # Airflow 2 waits for retry_delay first, and 3.0 never starts it again.
    ends = (
        "success 00:35" if version < "3" else "restarting" if version == "3.0" else "success 00:30"
    )
    assert told(airflow.runs[0]) == [f"a {ends}"]


@every_release
def test_marking_a_task_as_what_it_is(version):
    airflow = hourly(version, "step('a')")
    airflow.run_until(at("00:10"))
    airflow.mark("job", at("00:00"), "a")
    assert len(airflow.refused) == (0 if version < "3" else 1)


@every_release
def test_a_freed_slot_is_given_out_before_the_next_run_is_made(version):
    airflow = Airflow(version, at("01:30"))
    airflow.pool("p", 1)
    high, low = "step('a', pool='p', priority_weight=9)", "step('a', pool='p')"
    airflow.scheduler_down()
    deploy(airflow, high, schedule="HOURLY", more="catchup=True, max_active_runs=1")
    deploy(airflow, low, dag_id="other", schedule="HOURLY", more="catchup=False")
    airflow.task_takes("job", "a", 7 * MINUTE)
    airflow.task_takes("other", "a", 3 * MINUTE)
    airflow.scheduler_up()
    airflow.run_until(at("01:55"))
    assert told(airflow.runs.of("other")[0]) == ["a success 01:40"]


@every_release
def test_a_pause_stops_the_tasks_that_have_not_begun(version):
    airflow = hourly(version, "step('a') >> step('b')")
    airflow.task_takes("job", "a", 10 * MINUTE)
    airflow.run_until(at("00:05"))
    airflow.pause("job")
    airflow.run_until(at("00:30"))
    assert told(airflow.runs[0]) == ["a success 00:10", "b None"]
    airflow.unpause("job")
    assert told(airflow.runs[0]) == ["a success 00:10", "b success 00:30"]


@every_release
def test_a_pool_serves_the_highest_priority_that_fits(version):
    tasks = [("big", 9, 2), ("bigger", 8, 3), ("small", 1, 1), ("huge", 7, 4)]
    body = "; ".join(
        f"step({name!r}, pool='p', priority_weight={weight}, pool_slots={slots})"
        for name, weight, slots in tasks
    )
    airflow = hourly(version, body)
    for name, weight, _ in tasks:
        airflow.task_takes("job", name, weight * MINUTE)
    airflow.run_until(at("00:10"))
    assert {task.wait.code for task in airflow.runs[0].tasks} == {"pool-missing"}
    airflow.pool("p", 3)
    airflow.run_until(at("00:50"))
    ended = ["big success 00:19", "bigger success 00:27", "small success 00:11", "huge scheduled"]
    assert told(airflow.runs[0]) == ended
    assert airflow.runs[0].task("huge").wait.code == "pool-too-small"


@every_release
@pytest.mark.parametrize(
    ("first", "holds_up"),
    [
        ("pool='missing'", True),
        ("pool='p', pool_slots=2", True),
        ("pool='shut'", False),
        ("max_active_tis_per_dag=0", True),
    ],
)
def test_a_task_that_cannot_start_may_hold_up_those_behind_it(version, first, holds_up):
    body = f"step('a', priority_weight=2, {first}); step('b')"
    airflow = hourly(version, body, "max_active_tasks=1")
    airflow.pool("p", 1)
    airflow.pool("shut", 0)
    airflow.task_takes("job", "b", MINUTE)
    airflow.run_until(at("00:10"))
    airflow.mark("job", at("00:00"), "a")
    airflow.run_until(at("00:20"))
    ends = "00:11" if holds_up and version >= "3.2" else "00:01"
    assert told(airflow.runs[0])[1] == f"b success {ends}"


@every_release
def test_a_task_that_was_ready_gets_its_slot_before_one_that_an_empty_task_frees(version):
    body = "EmptyOperator(task_id='e') >> step('a', priority_weight=9); step('b')"
    airflow = hourly(version, body, "max_active_tasks=1")
    airflow.task_takes("job", "a", 5 * MINUTE)
    airflow.task_takes("job", "b", 2 * MINUTE)
    airflow.run_until(at("00:30"))
    assert told(airflow.runs[0]) == ["e success 00:00", "a success 00:07", "b success 00:02"]


@every_release
def test_a_consumer_competes_for_a_slot_with_the_next_task_of_its_producer(version):
    airflow = hourly(version, "step('a', outlets=[ORDERS]) >> step('b', pool='p')")
    deploy(airflow, "step('c', pool='p', priority_weight=9)", dag_id="user", schedule="[ORDERS]")
    airflow.pool("p", 1)
    for dag_id, task_id in (("job", "a"), ("job", "b"), ("user", "c")):
        airflow.task_takes(dag_id, task_id, 5 * MINUTE)
    airflow.run_until(at("00:30"))
    assert told(airflow.runs[0]) == ["a success 00:05", "b success 00:15"]


@every_release
@pytest.mark.parametrize(
    ("body", "state"),
    [
        ("step('a') >> step('b')", "upstream_failed"),
        ("step('a') >> step('b', depends_on_past=True)", "success"),
        ("step('a') >> step('b', trigger_rule='all_done')", "success"),
    ],
)
def test_marking_a_task_failed_stops_the_one_that_is_running_after_it(version, body, state):
    airflow = hourly(version, body)
    airflow.task_takes("job", "b", 20 * MINUTE)
    airflow.run_until(at("00:10"))
    airflow.mark("job", at("00:00"), "a", "failed")
    airflow.run_until(at("00:30"))
    assert airflow.runs[0].task("b").state == state


@every_release
@pytest.mark.parametrize(
    ("minutes", "ending", "soft_fail", "state"),
    [
        (5, "failed", False, "failed"),
        (5, "failed", True, "skipped"),
        (12, "success", False, "success"),
        (16, "success", False, "failed"),  # It would have looked at 21, but is stopped at 20.
    ],
)
def test_a_deferred_sensor_ends_by_its_trigger(version, minutes, ending, soft_fail, state):
    sensor = "task_id='s', filepath='x', deferrable=True, poke_interval=420, timeout=1200"
    airflow = hourly(version, f"FileSensor({sensor}, soft_fail={soft_fail})")
    airflow.task_takes("job", "s", minutes * MINUTE, state=ending)
    airflow.run_until(at("00:30"))
    assert airflow.runs[0].task("s").state == state


TRIGGER_AND_WAIT = "TriggerDagRunOperator(trigger_dag_id='other', wait_for_completion=True"


@every_release
@pytest.mark.parametrize(
    ("waiter", "slow"),
    [
        (TRIGGER_AND_WAIT, ("other", "a")),
        (f"{TRIGGER_AND_WAIT}, deferrable=True", ("other", "a")),
        ("FileSensor(filepath='x', deferrable=True", ("job", "t")),
    ],
)
def test_execution_timeout_of_a_task_that_is_waiting(version, waiter, slow):
    settings = "task_id='t', poke_interval=420, execution_timeout=10 * MINUTE"
    airflow = hourly(version, f"{waiter}, {settings})")
    deploy(airflow, "step('a')", dag_id="other")
    airflow.task_takes(*slow, 20 * MINUTE)
    airflow.run_until(at("00:30"))
    assert told(airflow.runs[0]) == ["t failed 00:10" if version < "3" else "t success 00:21"]


@every_release
def test_execution_timeout_of_a_deferred_external_task_sensor(version):
    sensor = "task_id='t', external_dag_id='other', deferrable=True, poll_interval=420"
    airflow = hourly(version, f"ExternalTaskSensor({sensor}, execution_timeout=10 * MINUTE)")
    deploy(airflow, "step('a')", dag_id="other")
    airflow.run_until(at("00:30"))
    assert told(airflow.runs[0]) == ["t failed 00:10" if version < "3.2" else "t deferred"]


@every_release
def test_whether_a_task_is_retried_when_the_run_that_it_waits_for_fails(version):
    task = "task_id='t', trigger_dag_id='other', wait_for_completion=True, poke_interval=420"
    airflow = hourly(version, f"TriggerDagRunOperator({task}, retries=1)")
    deploy(airflow, "step('a')", dag_id="other")
    airflow.task_takes("other", "a", MINUTE, state="failed")
    airflow.run_until(at("00:30"))
    assert airflow.runs[0].task("t").tries == (1 if "3.0" <= version <= "3.2" else 2)


@every_release
def test_a_task_that_is_cleared_and_then_marked_may_keep_its_old_end(version):
    airflow = hourly(version, "step('a') >> step('b')")
    airflow.task_takes("job", "a", 5 * MINUTE)
    airflow.run_until(at("00:10"))
    airflow.clear("job", at("00:00"))
    airflow.run_until(at("00:12"))
    airflow.mark("job", at("00:00"), "b")
    assert told(airflow.runs[0])[1] == ("b success 00:05" if version < "3.4" else "b success 00:12")


@every_release
def test_a_task_that_is_called_off_leaves_those_after_it_in_a_deadlock(version):
    airflow = hourly(version, "step('a') >> step('b') >> step('c')")
    airflow.task_takes("job", "b", 20 * MINUTE)
    airflow.run_until(at("00:10"))
    airflow.mark("job", at("00:00"), "a", "failed")
    assert told(airflow.runs[0])[1:] == ["b upstream_failed", "c None"]
    assert airflow.runs[0].state == "failed"


@every_release
def test_a_task_that_is_added_during_a_pause_joins_no_run_until_the_unpause(version):
    airflow = hourly(version, "step('a')")
    airflow.task_takes("job", "a", 20 * MINUTE)
    airflow.run_until(at("00:05"))
    airflow.pause("job")
    body = "step('a'); step('b')"
    deploy(airflow, body, schedule="HOURLY", more="catchup=True", unpause=False)
    assert told(airflow.runs[0]) == ["a running"]
    airflow.run_until(at("00:10"))
    airflow.unpause("job")
    assert told(airflow.runs[0]) == ["a running", "b success 00:10"]


@every_release
@pytest.mark.parametrize("soft_fail", [False, True])
def test_what_follows_the_timeout_of_a_deferred_sensor(version, soft_fail):
    sensor = "task_id='s', filepath='x', deferrable=True, poke_interval=420, timeout=600"
    airflow = hourly(version, f"FileSensor({sensor}, retries=1, soft_fail={soft_fail})")
    airflow.task_takes("job", "s", 50 * MINUTE)
    airflow.run_until(at("00:40"))
    task = airflow.runs[0].task("s")
    is_skipped = soft_fail and version != "3.0"
    assert task.state == ("skipped" if is_skipped else "failed")
    assert task.tries == (2 if version < "3" and not soft_fail else 1)


@every_release
def test_latest_only_and_a_task_after_it_that_does_not_wait(version):
    after = "[step('a', trigger_rule='always'), step('b', trigger_rule='always', pool='none')]"
    airflow = Airflow(version, at("03:30"))
    body = f"step('first') >> LatestOnlyOperator(task_id='latest') >> {after}"
    deploy(airflow, body, schedule="timedelta(hours=1)", more="catchup=True", unpause=False)
    airflow.task_takes("job", "first", MINUTE)
    airflow.task_takes("job", "a", 5 * MINUTE)
    airflow.unpause("job")
    airflow.run_until(at("03:40"))
    states = [airflow.runs[0].task(task_id).state for task_id in "ab"]
    assert states == ["skipped" if version < "3.2" else "success", "skipped"]


@every_release
def test_a_task_that_is_cleared_by_itself_triggers_anew(version):
    airflow = hourly(version, "TriggerDagRunOperator(task_id='t', trigger_dag_id='other')")
    deploy(airflow, "step('a')", dag_id="other")
    airflow.run_until(at("00:10"))
    airflow.clear("job", at("00:00"), "t")
    assert len(airflow.runs.of("other")) == 2


@every_release
def test_max_active_tasks_is_for_the_dag_and_then_for_each_run(version):
    airflow = hourly(version, "step('a')", "max_active_tasks=1")
    airflow.task_takes("job", "a", 70 * MINUTE)
    airflow.run_until(at("01:05"))
    assert told(airflow.runs[1]) == ["a scheduled" if version < "3" else "a running"]


@every_release
@pytest.mark.parametrize(("mode", "other"), [("poke", "00:28"), ("reschedule", "00:02")])
def test_a_sensor_holds_its_slot_or_not_by_its_mode(version, mode, other):
    sensor = f"task_id='s', filepath='x', mode={mode!r}, poke_interval=780, priority_weight=2"
    airflow = hourly(version, f"FileSensor({sensor}, pool='p'); step('a', pool='p')")
    airflow.pool("p", 1)
    airflow.task_takes("job", "s", 20 * MINUTE)
    airflow.task_takes("job", "a", 2 * MINUTE)
    airflow.run_until(at("00:50"))
    assert told(airflow.runs[0]) == ["s success 00:26", f"a success {other}"]


@every_release
def test_a_full_pool_puts_off_the_pokes_of_a_rescheduled_sensor(version):
    sensor = "task_id='s', filepath='x', mode='reschedule', poke_interval=420, pool='p'"
    airflow = hourly(version, f"FileSensor({sensor}); step('a') >> step('b', pool='p')")
    airflow.pool("p", 1)
    airflow.task_takes("job", "s", 30 * MINUTE)
    airflow.task_takes("job", "a", 10 * MINUTE)
    airflow.task_takes("job", "b", 8 * MINUTE)
    airflow.run_until(at("00:50"))
    assert told(airflow.runs[0])[0] == "s success 00:32"  # 0, 7, then 18, 25 and 32.


@every_release
@pytest.mark.parametrize(
    ("settings", "other_ends", "ends"),
    [
        ("", "success", "success 00:14"),
        ("execution_delta=MINUTE", "success", "failed 00:35"),
        ("execution_delta=MINUTE, soft_fail=True", "success", "skipped"),
        ("failed_states=['failed']", "failed", "failed 00:14"),
    ],
)
def test_an_external_task_sensor(version, settings, other_ends, ends):
    sensor = "task_id='s', external_dag_id='other', external_task_id='a', mode='reschedule'"
    body = f"ExternalTaskSensor({sensor}, poke_interval=420, timeout=1800, {settings})"
    airflow = hourly(version, body)
    deploy(airflow, "step('a')", dag_id="other", schedule="HOURLY")
    airflow.task_takes("other", "a", 10 * MINUTE, state=other_ends)
    airflow.run_until(at("00:50"))
    assert told(airflow.runs.of("job")[0]) == [f"s {ends}"]


@every_release
def test_a_time_sensor_passes_at_the_first_poke_after_its_time(version):
    airflow = hourly(version, "TimeSensor(task_id='s', target_time=time(0, 20), poke_interval=420)")
    airflow.run_until(at("00:50"))
    assert told(airflow.runs[0]) == ["s success 00:21"]


@every_release
def test_a_triggered_run_is_waited_for(version):
    settings = "trigger_dag_id='other', wait_for_completion=True, poke_interval=420"
    airflow = hourly(version, f"TriggerDagRunOperator(task_id='t', {settings})")
    deploy(airflow, "step('a')", dag_id="other")
    airflow.task_takes("other", "a", 10 * MINUTE, state="failed")
    airflow.run_until(at("00:50"))
    job, other = airflow.runs
    assert told(job) == ["t failed 00:14"]
    assert other.run_type == ("operator_triggered" if version >= "3.3" else "manual")


@every_release
def test_a_cleared_trigger_makes_another_run_unless_it_remembers_its_own(version):
    airflow = hourly(version, "TriggerDagRunOperator(task_id='t', trigger_dag_id='other')")
    deploy(airflow, "step('a')", dag_id="other")
    airflow.run_until(at("00:20"))
    airflow.clear("job", at("00:00"))
    assert len(airflow.runs.of("other")) == (1 if version >= "3.4" else 2)


@every_release
def test_latest_only_skips_all_but_the_last_of_a_backlog(version):
    airflow = Airflow(version, at("03:30"))
    body = "LatestOnlyOperator(task_id='only') >> step('a', trigger_rule='all_done')"
    deploy(airflow, body, schedule="HOURLY", more="catchup=True")
    # Airflow 2 skips even that one, since a trigger timetable's intervals are empty.
    last = "skipped" if version < "3" else "success"
    assert [run.task("a").state for run in airflow.runs] == ["skipped"] * 3 + [last]


@every_release
def test_a_run_whose_task_can_never_start_fails(version):
    airflow = hourly(version, "step('a', start_date=datetime(2026, 1, 1)) >> step('b')")
    airflow.run_until(at("00:30"))
    assert [(run.state, run.failed_by) for run in airflow.runs] == [("failed", "deadlock")]


@every_release
def test_an_edit_finds_a_task_by_its_id(version):
    airflow = hourly(version, "step('a') >> step('b')")
    airflow.task_takes("job", "a", 10 * MINUTE)
    airflow.run_until(at("00:05"))
    deploy(airflow, "c = step('c'); step('a') >> c", schedule="HOURLY", more="catchup=True")
    airflow.run_until(at("00:30"))
    assert told(airflow.runs[0]) == ["a success 00:10", "b removed", "c success 00:10"]


@every_release
def test_an_edit_reaches_a_run_only_once_the_scheduler_is_up(version):
    airflow = hourly(version, "step('a')")
    airflow.task_takes("job", "a", 10 * MINUTE)
    airflow.run_until(at("00:03"))
    airflow.scheduler_down()
    deploy(airflow, "step('a') >> step('b')", schedule="HOURLY", more="catchup=True")
    assert [task.task_id for task in airflow.runs[0].tasks] == ["a"]
    airflow.run_until(at("00:20"))
    airflow.scheduler_up()
    assert told(airflow.runs[0]) == ["a success 00:10", "b success 00:20"]


@every_release
def test_latest_only_skips_a_task_that_is_added_after_it_has_run(version):
    body = "only = LatestOnlyOperator(task_id='only'); only >> step('a'); step('slow')"
    airflow = hourly(version, body)
    airflow.task_takes("job", "slow", 10 * MINUTE)
    airflow.run_until(at("00:03"))
    deploy(airflow, f"{body}; only >> step('b')", schedule="HOURLY", more="catchup=True")
    airflow.run_until(at("00:20"))
    assert airflow.runs[0].task("b").state == "skipped"


@every_release
def test_a_marked_sensor_keeps_the_end_of_its_latest_poke(version):
    body = "FileSensor(task_id='s', filepath='f', mode='reschedule', poke_interval=420)"
    airflow = hourly(version, body)
    airflow.task_takes("job", "s", 50 * MINUTE)
    airflow.run_until(at("00:17"))
    airflow.mark("job", at("00:00"), "s", "failed")
    assert told(airflow.runs[0]) == ["s failed 00:14"]


@every_release
def test_a_run_that_times_out_pauses_nothing(version):
    more = "dagrun_timeout=5 * MINUTE, max_consecutive_failed_dag_runs=1"
    airflow = hourly(version, "step('a')", more)
    airflow.task_takes("job", "a", 10 * MINUTE)
    airflow.run_until(at("00:30"))
    assert (airflow.runs[0].state, airflow.is_paused("job")) == ("failed", False)


@every_release
def test_with_catchup_the_past_leaves_out_manual_runs(version):
    airflow = hourly(version, "step('a', depends_on_past=True)")
    airflow.run_until(at("00:30"))
    airflow.task_takes("job", "a", MINUTE, state="failed")
    airflow.trigger("job", logical_date=at("00:30"))
    airflow.run_until(at("00:40"))
    airflow.task_takes("job", "a", MINUTE)
    airflow.run_until(at("01:10"))
    assert [run.state for run in airflow.runs] == ["success", "failed", "success"]


@every_release
def test_latest_only_lets_a_manual_run_of_any_date_through(version):
    airflow = hourly(version, "LatestOnlyOperator(task_id='only') >> step('a')")
    airflow.run_until(at("03:10"))
    airflow.trigger("job", logical_date=at("00:30"))
    assert airflow.runs[-1].task("a").state == "success"


@pytest.mark.parametrize("mode", ["poke", "reschedule"])
def test_a_week_of_pokes_is_two_steps(monkeypatch, mode):
    looks, look = [], Workers._do
    monkeypatch.setattr(Workers, "_do", lambda *args: looks.append(1) or look(*args))
    airflow = installed(3, f"ExternalTaskSensor(task_id='s', external_dag_id='x', mode={mode!r})")
    airflow.trigger("job")
    airflow.run_until("2025-01-09")
    assert (airflow.runs[0].ended_at, len(looks)) == (instant("2025-01-07T23:50Z"), 2)


def test_a_cycle_of_triggers_ends_with_its_reason():
    body = "TriggerDagRunOperator(task_id='t', trigger_dag_id='job', logical_date=None)"
    with pytest.raises(DagclockError, match=r"a cycle of assets or triggers \(through job\)"):
        installed(3, body).trigger("job")


def test_a_cycle_that_takes_time_is_refused_long_before_the_limit():
    airflow = installed(3, "TriggerDagRunOperator(task_id='t', trigger_dag_id='job') << step('a')")
    airflow.task_takes("job", "a", timedelta(seconds=1))
    airflow.run_until(at("00:00"))
    airflow.trigger("job")
    with pytest.raises(DagclockError, match="limited to 500,000"):
        airflow.run_until("2026-01-01")
    assert len(airflow.runs) < 1_000


def test_endless_retries_are_refused(monkeypatch):
    monkeypatch.setattr(guards, "MAX_TRIES", 50)
    airflow = installed(3, "step('a', retries=10**9, retry_delay=timedelta())")
    airflow.task_takes("job", "a", state="failed")
    with pytest.raises(DagclockError, match="would try tasks 51 times or more"):
        airflow.trigger("job")


def test_a_story_about_a_task_that_the_dag_lacks_is_an_error():
    with pytest.raises(DagclockError, match="job has no task 'lod'; it has: load"):
        installed(3, "step('load')").task_takes("job", "lod", MINUTE)


def test_the_timeline_says_what_each_task_waits_for():
    airflow = hourly(3, "step('a', retries=1) >> step('b'); step('c', pool='<p>')")
    airflow.task_takes("job", "a", MINUTE, state="failed")
    airflow.run_until(at("00:30"))
    figure = timeline(airflow, tasks=True)
    html = figure._repr_html_()
    for words in ("a: failed, 2 tries", "b: upstream_failed", "c: waits for the missing pool"):
        assert words in figure.alt
        assert f">{words}" in html
    assert "<p>" not in html
    assert "Task a" not in timeline(airflow).alt
