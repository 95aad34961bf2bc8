"""Which task waits, and for what; and why an update of a partition made no run."""

from datetime import timedelta

import pytest

from dagclock import Airflow
from dagclock.diagnosis import Question, explain_source, surroundings
from dagclock.diagnosis.why import why_in_files
from dagclock.model.instants import instant
from dagclock.model.release import RELEASES
from dagclock.views import why_words

HOUR = timedelta(hours=1)
HEAD = """\
from datetime import datetime, timedelta
from airflow.sdk import DAG, Asset, BaseOperator as Work, BaseSensorOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import AssetAndTimeSchedule, CronTriggerTimetable, PartitionedAssetTimetable
from airflow.sdk import DayWindow, RollupMapper, StartOfDayMapper
"""
FIRST = "scheduled__2025-01-01T06:00:00+00:00"


def dag(tasks, more="", dag_id="job", schedule='"0 6 * * *"', start="2025, 1, 1"):
    arguments = f"{dag_id!r}, schedule={schedule}, start_date=datetime({start}), {more}"
    return f"with DAG({arguments}):\n    {tasks}\n"


def story(text, *steps, at="2025-01-01 06:30", until=None):
    """Each step is a method and its arguments, and is done before the first run."""

    def tell():
        airflow = Airflow("3.4", "2025-01-01")
        airflow.deploy(HEAD + text, unpause=True)
        for method, *arguments in steps:
            keywords = arguments.pop() if isinstance(arguments[-1], dict) else {}
            getattr(airflow, method)(*arguments, **keywords)
        airflow.run_until(until or at)
        return airflow.why("job", at)

    return tell


def watching(more=""):
    return dag(f'ExternalTaskSensor(task_id="wait", external_dag_id="load", {more})')


def load(schedule, **more):
    return dag('Work(task_id="copy")', dag_id="load", schedule=repr(schedule), **more)


def on_orders(schedule):
    return 'ORDERS = Asset("orders")\n' + dag('Work(task_id="a")', schedule=schedule)


def keyed(key):
    return "asset_event", "orders", {"partition_key": key}


def deadlock():
    airflow = Airflow("3.4", "2025-01-01")
    later = 'Work(task_id="a", start_date=datetime(2026, 1, 1)) >> Work(task_id="b")'
    airflow.deploy(HEAD + dag(later), unpause=True)
    airflow.run_until("2025-01-01 06:30")
    return airflow.why("job", "2025-01-01 06:30")


A_THEN_B = 'Work(task_id="a", {}) >> Work(task_id="b")'.format
BOTH = 'Work(task_id="a", {0}); Work(task_id="b", {0})'.format
SLOW, FAILS = ("task_takes", "job", "a", HOUR), ("task_takes", "job", "a", {"state": "failed"})
TRIGGER_AND_WAIT = (
    'TriggerDagRunOperator(task_id="go", trigger_dag_id="load", wait_for_completion=True)'
)
GATED = """AssetAndTimeSchedule(
    timetable=CronTriggerTimetable("0 6 * * *", timezone="UTC"), assets=ORDERS)"""
DAILY = """PartitionedAssetTimetable(assets=ORDERS, default_partition_mapper=RollupMapper(
    upstream_mapper=StartOfDayMapper(), window=DayWindow()))"""
NEXT_DAY = "2025-01-02 06:30"
# By code, a story that leads to it and some words that it must say.
STORIES = {
    "upstream": (story(dag(A_THEN_B("")), SLOW), "the task b had to wait for upstream work on a"),
    "depends-on-past": (
        story(dag(A_THEN_B("depends_on_past=True")), FAILS, at=NEXT_DAY),
        f"in the run before, {FIRST}, was failed. Clear that task",
    ),
    "wait-for-downstream": (
        story(
            dag(A_THEN_B("wait_for_downstream=True")),
            ("task_takes", "job", "b", {"state": "failed"}),
            at=NEXT_DAY,
        ),
        "the state of b was failed",
    ),
    "retry-delay": (
        story(dag(A_THEN_B("retries=1, retry_delay=timedelta(hours=1)")), FAILS, until=NEXT_DAY),
        "to retry at Wed 2025-01-01 07:00 UTC",
    ),
    "task-paused": (
        story(
            dag(A_THEN_B("")),
            SLOW,
            ("run_until", "2025-01-01 06:30"),
            ("pause", "job"),
            at=NEXT_DAY,
        ),
        "the task b had been waiting since Wed 2025-01-01 07:00 UTC",
    ),
    "run-timed-out": (
        story(dag(A_THEN_B('pool="db"'), "dagrun_timeout=timedelta(minutes=10)")),
        "06:10 UTC, on reaching its dagrun_timeout. In that run, the task a",
    ),
    "deadlock": (deadlock, "the task b could never start"),
    "pool-full": (story(dag(BOTH('pool="db"')), ("pool", "db", 1), SLOW), "It was full of job.a"),
    "pool-missing": (story(dag(BOTH('pool="db"'))), "the tasks a and b had been waiting"),
    "pool-too-small": (story(dag(BOTH('pool="db", pool_slots=2')), ("pool", "db", 1)), "pool db"),
    "max-active-tasks": (story(dag(BOTH(""), "max_active_tasks=1"), SLOW), "the run had reached"),
    "max-active-tis": (
        story(
            dag(A_THEN_B("max_active_tis_per_dag=1")),
            ("task_takes", "job", "a", 30 * HOUR),
            at="2025-01-02 06:00",
        ),
        "max_active_tis_per_dag had been reached",
    ),
    "behind-stuck-tasks": (
        story(
            dag(
                'Work(task_id="a", pool="db", priority_weight=2); Work(task_id="b")',
                "max_active_tasks=1",
            ),
        ),
        "behind tasks of a higher priority",
    ),
    "sensor-waiting": (
        story(watching('external_task_id="copy"') + load("0 6 * * *"), ("runs_take", "load", HOUR)),
        f"There, in {FIRST}, the state of copy was running",
    ),
    "sensor-never-matches": (
        story(watching() + load("0 5 * * *")),
        "has no such date. Its nearest run is dated Wed 2025-01-01 05:00 UTC",
    ),
    "sensor-failed": (
        story(watching("timeout=600") + load("0 5 * * *")),
        "the sensor wait gave up at Wed 2025-01-01 06:10 UTC",
    ),
    "triggered-run": (
        story(
            dag(TRIGGER_AND_WAIT) + load(None),
            ("runs_take", "load", HOUR),
        ),
        "that it had triggered in load",
    ),
    "draining": (
        story(dag(A_THEN_B("")), SLOW, ("run_until", "2025-01-01 06:10"), ("drain", "job")),
        "makes no new run",
    ),
    "awaits-assets": (story(on_orders(GATED), at="2025-01-01 06:00"), "update of orders"),
    "update-has-key": (story(on_orders("[ORDERS]"), keyed("eu")), "for the partition eu"),
    "update-lacks-key": (story(on_orders(DAILY), keyed(None)), "had no partition key"),
    "key-not-mapped": (story(on_orders(DAILY), keyed("eu")), "of the key eu"),
    "partition-incomplete": (
        story(on_orders(DAILY), keyed("2025-01-01T05:00:00")),
        "the partition 2025-01-01 was not complete. It lacked 23 keys",
    ),
    "producer-skipped": (
        story(
            dag('Work(task_id="a")', schedule='[Asset("orders")]')
            + dag('Work(task_id="copy", outlets=[Asset("orders")])', dag_id="load"),
            ("task_takes", "load", "copy", {"state": "skipped"}),
        ),
        "A task of load was skipped",
    ),
}


@pytest.mark.parametrize("code", STORIES)
def test_the_story_leads_to_its_task(code):
    tell, words = STORIES[code]
    reason = tell()
    assert code in reason.codes
    assert words in reason.message


def test_a_waiting_task_comes_first_when_no_run_was_due():
    reason = STORIES["pool-missing"][0]()
    assert (reason.codes, reason.chapter) == (("pool-missing", "not-due"), 16)


def test_the_run_in_the_way_is_opened():
    text = dag(A_THEN_B("depends_on_past=True"), "max_active_runs=1")
    reason = story(text, FAILS, at="2025-01-05 06:00")()
    assert reason.codes == ("max-active-runs", "depends-on-past", "upstream")
    assert "In the way: scheduled__2025-01-02T06:00:00+00:00" in reason.message


def test_a_wait_is_told_as_it_was_though_a_clear_has_ended_it():
    steps = (
        ("run_until", "2025-01-04"),
        ("task_takes", "job", "a"),
        ("clear", "job", "2025-01-01 06:00"),
    )
    text = dag(A_THEN_B("depends_on_past=True"))
    assert "was failed" in story(text, FAILS, *steps, at=NEXT_DAY, until="2025-01-05")().message


def of_a_file(text, at="2025-03-01T06:30Z"):
    question = Question(instant(at), (RELEASES["3.4"],))
    answers = why_in_files(explain_source(HEAD + text, question), question.now, "job")
    return answers.reasons[0], dict(answers.assumptions)


def test_a_file_is_taken_to_have_its_pools_and_the_dags_that_it_waits_for():
    reason, assumed = of_a_file(watching('pool="db"'))
    assert reason.codes == ("not-due",)
    assert {"pools-exist", "others-succeed"} <= assumed.keys()


def test_a_dag_that_is_there_is_played():
    reason, assumed = of_a_file(watching() + load("0 5 * * *"))
    assert reason.code == "sensor-never-matches"
    assert "others-succeed" not in assumed


def test_a_sensor_for_yesterdays_run_of_its_own_dag_is_taken_to_pass():
    text = watching("execution_delta=timedelta(days=1)").replace('"load"', '"job"')
    reason, assumed = of_a_file(text)
    assert (reason.codes, "loops-succeed" in assumed) == (("not-due",), True)


def test_a_dag_whose_tasks_are_not_all_known_is_not_played():
    hidden = load("0 6 * * *") + "    from helpers import add_tasks; add_tasks()\n"
    reason, assumed = of_a_file(watching('external_task_id="added"') + hidden)
    assert (reason.codes, "others-succeed" in assumed) == (("not-due",), True)


def test_a_dag_without_a_schedule_may_be_triggered_by_another():
    trigger = dag('TriggerDagRunOperator(task_id="go", trigger_dag_id="job")', dag_id="load")
    reason, _ = of_a_file(dag('Work(task_id="a")', schedule=None) + trigger)
    assert reason.next_at == instant("2025-03-02T06:00Z")


@pytest.mark.parametrize("schedule", ["0 5 * * *", "0 * * * *"])
def test_playing_only_the_last_runs_gives_what_playing_all_does(schedule, monkeypatch):
    text = watching("execution_delta=timedelta(days=3, hours=1)") + load(
        schedule, start="2024, 12, 1"
    )
    monkeypatch.setattr(surroundings, "RECENT_RUNS", 5)
    quick, assumed = of_a_file(text, "2025-01-15T06:30Z")
    monkeypatch.setattr(surroundings, "RECENT_RUNS", 2000)
    whole, _ = of_a_file(text, "2025-01-15T06:30Z")
    assert "recent-only" in assumed
    assert (why_words.message(quick), quick.next_at) == (why_words.message(whole), whole.next_at)
    assert quick.codes == ("not-due",)
