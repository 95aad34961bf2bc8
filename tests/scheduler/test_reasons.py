"""Every reason, from a story that leads to it."""

from datetime import timedelta

import pytest

from dagclock import Airflow, DagclockError
from dagclock.diagnosis.reasons import CHAPTER_OF
from tests.diagnosis.test_why_tasks import STORIES as TASK_STORIES
from tests.scheduler.stories import running, source

HOUR = timedelta(hours=1)
ORDERS, STOCK = 'Dataset("s3://shop/orders")', 'Dataset("s3://shop/stock")'
NEW_YORK = 'pendulum.datetime(2025, 1, 1, tz="America/New_York")'
INTERVALS = {"create_cron_data_intervals": True}


def story(at, steps=(), version=3, **dag):
    """A step is the time at which to call a method, its name, and its arguments."""

    def tell():
        airflow = running(version, **dag)
        for when, method, *arguments in steps:
            airflow.run_until(when)
            keywords = arguments.pop() if arguments and isinstance(arguments[-1], dict) else {}
            getattr(airflow, method)(*arguments, **keywords)
        if airflow.now.isoformat() < at.replace(" ", "T"):
            airflow.run_until(at)
        return airflow.why("sales", at)

    return tell


def import_error():
    airflow = Airflow(3, "2025-01-01")
    airflow.deploy(source('"0 25 * * *"'), broken=True)
    return airflow.why("sales", "2025-01-01")


def producer(outlet):
    return ("2024-12-31 10:00", "deploy", source(dag_id="load", outlets=outlet), {"unpause": True})


PAUSE = ("2024-12-31 10:00", "pause", "sales")
SLOW = ("2024-12-31 10:00", "runs_take", "sales", 30 * HOUR)
FAIL = {"state": "failed"}
ON_ORDERS = {"schedule": f"[{ORDERS}]"}
ALIAS = source(dag_id="load", outlets='DatasetAlias("any")')
STORIES = {
    "ran": story("2025-01-02 00:00"),
    "unknown": story(
        "2025-01-01 00:00",
        [("2024-12-31 10:00", "deploy", "from airflow.datasets import DatasetAlias\n" + ALIAS)],
        version=2,
        **ON_ORDERS,
    ),
    "not-deployed": story("2024-12-30 00:00"),
    "import-error": import_error,
    "scheduler-down": story("2025-01-02 00:00", [("2025-01-01 09:00", "scheduler_down")]),
    "paused": story("2025-01-02 00:00", [PAUSE]),
    "paused-after-failures": story(
        "2025-01-03 00:00",
        [("2024-12-31 10:00", "runs_take", "sales", HOUR, FAIL)],
        more="max_consecutive_failed_dag_runs=2",
    ),
    "no-schedule": story("2025-01-02 00:00", schedule=None),
    "misplaced-argument": story(
        "2025-01-02 00:00", schedule=None, more='default_args={"schedule": "@daily"}'
    ),
    "start-date-future": story("2024-12-31 12:00"),
    "start-date-moves": story(
        "2025-01-05 00:00", version=2, schedule="timedelta(days=1)", start="pendulum.now('UTC')"
    ),
    "interval-open": story("2025-01-01 00:00", version=2),
    "not-due": story("2025-01-01 12:00"),
    "wrong-zone": story("2025-01-02 06:00", schedule='"0 6 * * *"', start=NEW_YORK),
    "clock-change": story(
        "2025-03-09 07:30", version=2, schedule='"30 2 * * *"', start=NEW_YORK, more="catchup=False"
    ),
    "day-or-weekday": story("2025-01-08 09:00", schedule='"0 9 1-7 * 1"'),
    "end-date-passed": story("2025-01-03 00:00", more="end_date=pendulum.datetime(2025, 1, 2)"),
    "once-spent": story("2025-01-02 00:00", schedule='"@once"'),
    "events-over": story(
        "2025-01-03 00:00", schedule="EventsTimetable([pendulum.datetime(2025, 1, 2)])"
    ),
    "never-fires": story("2025-03-01 00:00", schedule='"0 0 30 2 *"'),
    "catchup-off": story("2025-01-02 00:00", now="2025-01-05 09:00"),
    "hole": story(
        "2025-01-02 00:00",
        [("2025-01-05 10:00", "deploy", source(more="catchup=True"))],
        now="2025-01-05 09:00",
    ),
    "max-active-runs": story("2025-01-02 00:00", [SLOW], more="max_active_runs=1"),
    "logical-date-taken": story(
        "2025-01-02 00:00", [("2025-01-01 09:00", "trigger", "sales", "2025-01-02")]
    ),
    "stalled": story(
        "2025-01-05 00:00",
        [("2025-01-02 09:00", "trigger", "sales", "2025-01-02")],
        config=INTERVALS,
        more="catchup=True",
    ),
    "backfill-empty": story(
        "2025-01-02 09:00",
        [("2025-01-02 09:00", "backfill", "sales", "2025-01-01 06:00", "2025-01-01 18:00")],
    ),
    "no-update": story("2025-01-02 00:00", **ON_ORDERS),
    "producer-failed": story(
        "2025-01-01 09:00",
        [producer(ORDERS), ("2024-12-31 10:00", "runs_take", "load", HOUR, FAIL)],
        **ON_ORDERS,
    ),
    "uri-differs": story(
        "2025-01-01 00:00", [producer('Dataset("s3://shop/Orders")')], **ON_ORDERS
    ),
    "and-incomplete": story(
        "2025-01-01 00:00", [producer(ORDERS)], schedule=f"[{ORDERS}, {STOCK}]"
    ),
    "update-during-pause": story(
        "2025-01-01 12:00",
        [producer(ORDERS), PAUSE, ("2025-01-01 09:00", "unpause", "sales")],
        **ON_ORDERS,
    ),
    "update-merged": story("2025-01-02 00:00", [producer(ORDERS)], schedule=f"[{ORDERS}, {STOCK}]"),
    "queued-paused": story("2025-01-01 09:00", [PAUSE, ("2025-01-01 09:00", "trigger", "sales")]),
    "queued-at-limit": story(
        "2025-01-01 09:00",
        [SLOW, ("2025-01-01 09:00", "trigger", "sales")],
        more="max_active_runs=1",
    ),
    "queued-future": story(
        "2025-01-01 09:00", [("2025-01-01 09:00", "trigger", "sales", "2025-02-01")], version=2
    ),
    "no-tasks": story("2025-01-01 09:00", [("2025-01-01 09:00", "trigger", "sales", "2024-06-01")]),
}


@pytest.mark.parametrize("code", STORIES)
def test_the_story_leads_to_its_reason(code):
    assert STORIES[code]().code == code


def test_every_code_has_a_story():
    tested_alone = {"timetable-error", "database-decides"}
    assert {*STORIES, *TASK_STORIES, *tested_alone} == set(CHAPTER_OF)


def test_no_run_is_promised_for_an_interval_that_never_closes():
    assert STORIES["start-date-moves"]().codes == ("start-date-moves",)


def test_a_custom_timetable_that_raises():
    class Faulty:
        def next_dagrun_info(self, *, last_automated_data_interval, restriction):
            raise KeyError("holiday")

    airflow = Airflow(3, "2025-01-01", plugins=[Faulty])
    airflow.deploy("from faulty import Faulty\n" + source("Faulty()"), unpause=True)
    reason = airflow.why("sales", "2025-01-01")
    assert reason.code == "timetable-error"
    assert "KeyError('holiday')" in reason.message


@pytest.mark.parametrize(
    ("catchup", "codes", "made"),
    [(False, ("paused", "catchup-off"), None), (True, ("paused", "paused"), "2025-01-02")],
)
def test_what_became_of_a_run_missed_in_a_pause(catchup, codes, made):
    steps = [PAUSE, ("2025-01-04 09:00", "unpause", "sales")]
    reason = story("2025-01-02 00:00", steps, more=f"catchup={catchup}")()
    assert (reason.codes, reason.run and reason.run.ds) == (codes, made)
    assert reason.next_at.isoformat() == "2025-01-04T09:00:00+00:00"


def test_a_continuous_dag_has_no_holes():
    airflow = Airflow(3, "2025-01-01 01:00")
    airflow.deploy(source('"@continuous"', more="max_active_runs=1, catchup=True"))
    airflow.runs_take("sales", HOUR)
    airflow.unpause("sales")
    airflow.run_until("2025-01-02")
    assert airflow.why("sales", "2025-01-01 03:30").codes == ("max-active-runs",)


def test_a_run_that_only_a_later_schedule_has_is_not_called_due():
    edit = ("2025-01-05 10:00", "deploy", source())
    reason = story("2025-01-02 00:00", [edit], schedule=None)()
    assert reason.codes == ("no-schedule", "catchup-off")
    assert "the run that a later edit places there" in reason.message


def test_a_misplaced_schedule_is_named_though_airflow_2_runs_daily():
    airflow = Airflow(2, "2025-01-02")
    text = source(more='default_args={"schedule_interval": "@hourly"}')
    airflow.deploy(text.replace('schedule="@daily", ', ""), unpause=True)
    airflow.run_until("2025-01-03")
    assert airflow.why("sales", "2025-01-02 05:00").codes == ("misplaced-argument", "interval-open")


def test_a_misplaced_catchup_is_named():
    tell = story("2025-01-02 00:00", now="2025-01-05 09:00", more='default_args={"catchup": True}')
    assert {"catchup-off", "misplaced-argument"} <= set(tell().codes)


@pytest.mark.parametrize(("release", "is_said"), [("3.1", True), ("3.2", False)])
def test_a_pause_that_hangs_on_the_database_says_so(release, is_said):
    steps = [
        ("2025-01-01 09:00", "runs_take", "sales", HOUR, FAIL),
        ("2025-01-01 09:00", "trigger", "sales"),
    ]
    tell = story("2025-01-01 12:00", steps, release, more="max_consecutive_failed_dag_runs=1")
    assert ("database-decides" in tell().codes) == is_said


@pytest.mark.parametrize(
    ("release", "catchup", "is_lost"),
    [("3.3", True, True), ("3.4", False, True), ("3.4", True, False)],
)
def test_an_update_during_a_pause_is_lost_unless_it_comes_back(release, catchup, is_lost):
    airflow = Airflow(release, "2025-01-01")
    text = source(f"[{ORDERS}]", more=f"catchup={catchup}")
    airflow.deploy(text.replace("airflow import DAG, ", "airflow.sdk import DAG, Asset as "))
    airflow.asset_event("s3://shop/orders")
    airflow.unpause("sales")
    reason = airflow.why("sales", "2025-01-01")
    assert ("that is lost" in reason.message) == is_lost


def test_the_run_in_the_way_is_named():
    assert "In the way: scheduled__2025-01-01T00:00:00" in STORIES["max-active-runs"]().message


def test_the_future_is_not_guessed():
    with pytest.raises(DagclockError, match="has only reached"):
        running(3).why("sales", "2025-06-01")


@pytest.mark.parametrize("version", [2, "3.3"])
def test_a_monday_tick_that_the_spring_change_steps_over(version):
    airflow = running(version, "2025-03-07", schedule='"0 * * * 1-5"', start=NEW_YORK)
    airflow.run_until("2025-03-11")
    assert airflow.why("sales", at="2025-03-10 04:00").code == "clock-change"
