"""Each change in how a release makes runs."""

from dataclasses import replace

import pytest

from dagclock import Airflow, DagclockError
from dagclock.errors import LimitExceeded
from dagclock.model.release import RELEASES
from tests.scheduler.release_examples import (
    EXAMPLES,
    HOUR,
    INTERVALS,
    JAN_1,
    ON_ORDERS,
    ORDERS,
    deploy,
    until,
)

UNBATCHED = (
    f"AssetOrTimeSchedule(timetable={INTERVALS}, assets={ON_ORDERS}, batch_asset_events=False)"
)


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_the_release_before_and_the_release_after(example):
    assert example.seen_on(example.previous) == example.before
    assert example.seen_on(example.changed_in) == example.after


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_the_named_rule_makes_the_difference(example, monkeypatch):
    old = getattr(RELEASES[example.previous], example.rule)
    undone = replace(RELEASES[example.changed_in], **{example.rule: old})
    monkeypatch.setitem(RELEASES, example.changed_in, undone)
    assert example.seen_on(example.changed_in) != example.after


@pytest.mark.parametrize(("release", "says_so"), [("3.1", True), ("3.2", False)])
def test_a_pause_that_hangs_on_the_database_is_noted(release, says_so):
    airflow = Airflow(release, "2025-01-01T09:00")
    deploy(airflow, "'@daily'", f"{JAN_1}, max_consecutive_failed_dag_runs=1")
    until(airflow, "01-01T10:00")
    airflow.runs_take("job", HOUR, state="failed")
    airflow.trigger("job")
    until(airflow, "01-01T12:00")
    codes = [note.code for note in airflow.simulation.record("job").notes]
    assert ("database-decides" in codes) is says_so
    assert airflow.is_paused("job") is not says_so


@pytest.mark.parametrize(
    ("schedule", "batched", "runs"),
    [
        (ON_ORDERS, False, 2),
        (ON_ORDERS, True, 1),
        (f"Asset({ORDERS!r}) | Asset('b')", False, 2),
        (f"Asset({ORDERS!r}) | (Asset('b') & Asset('c'))", False, 1),
        (UNBATCHED, True, 2),
    ],
)
def test_what_batches_updates_in_3_4(schedule, batched, runs):
    airflow = Airflow("3.4", "2025-01-01T09:00", config={"batch_asset_events": batched})
    deploy(airflow, schedule)
    airflow.scheduler_down()
    for time in ("10:00", "11:00"):
        airflow.asset_event(ORDERS)
        until(airflow, f"01-01T{time}")
    airflow.scheduler_up()
    assert [run.run_type for run in airflow.runs].count("asset_triggered") == runs


def test_a_backfill_that_airflow_would_list_for_ever_is_an_error():
    def backfill(release):
        airflow = Airflow(release, "2026-10-31T09:00")
        deploy(
            airflow, "CronDataIntervalTimetable('0 * * * 1-5', 'America/New_York')", unpause=False
        )
        airflow.backfill("job", "2026-10-31T02:00", "2026-11-03")
        return len(airflow.runs)

    with pytest.raises(LimitExceeded, match="never answer this backfill"):
        backfill("3.2")
    assert backfill("3.4") == 1


def test_no_second_run_gets_the_id_of_a_first():
    airflow = Airflow("3.2", "2028-04-01T14:05")
    deploy(airflow, "CronDataIntervalTimetable('@hourly', 'Australia/Lord_Howe')")
    airflow.run_until("2028-04-01T17:00")
    due = [f"{run.run_after:%H:%M}" for run in airflow.runs]
    assert due == ["14:00", "15:00", "15:30", "16:30"]
    assert any(each.plan.id_holder for each in airflow.simulation.record("job").decisions)


def test_of_several_crons_with_an_interval_a_later_tick_displaces_an_earlier():
    airflow = Airflow("3.4", "2025-01-01T06:00")
    arguments = "'0 2 * * *', '0 23 * * *', timezone='UTC', interval=timedelta(hours=12)"
    deploy(airflow, f"MultipleCronTriggerTimetable({arguments})", "catchup=False")
    until(airflow, "01-02T03:00")
    assert [f"{run.created_at:%d %H:%M}" for run in airflow.runs] == ["02 02:00"]


def test_a_backfill_of_a_continuous_dag_into_the_future_is_never_answered():
    airflow = Airflow("3.1", now="2025-01-02")
    source = """from airflow import DAG
job = DAG("job", schedule="@continuous", max_active_runs=1)"""
    airflow.deploy(source)
    with pytest.raises(DagclockError, match="would not answer this backfill"):
        airflow.backfill("job", "2025-01-01", "2025-01-03")
