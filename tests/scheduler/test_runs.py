"""The scheduler's rules, each as a short story. tests/airflow/ ties them to real Airflow."""

from datetime import timedelta

import pytest

from dagclock import Airflow
from dagclock.errors import LimitExceeded
from dagclock.scheduler import guards
from tests.scheduler.stories import running, source, times

HOUR = timedelta(hours=1)
ORDERS, STOCK = 'Dataset("s3://shop/orders")', 'Dataset("s3://shop/stock")'
NEW_YORK = 'pendulum.datetime(2025, 10, 31, tz="America/New_York")'


@pytest.mark.parametrize(
    ("version", "started", "run_id"),
    [
        (2, "01-02 00:00", "scheduled__2025-01-01T00:00:00+00:00"),
        (3, "01-01 00:00", "scheduled__2025-01-01T00:00:00+00:00"),
    ],
)
def test_first_daily_run(version, started, run_id):
    airflow = running(version)
    airflow.run_until("2025-01-02")
    first = airflow.runs[0]
    assert (times(airflow.runs)[0], first.ds, first.run_id) == (started, "2025-01-01", run_id)


@pytest.mark.parametrize(
    ("version", "catchup", "days"),
    [(2, True, [1, 2, 3]), (2, False, [3]), (3, True, [1, 2, 3, 4]), (3, False, [4])],
)
def test_runs_made_at_unpause(version, catchup, days):
    airflow = Airflow(version, "2025-01-04 09:00")
    airflow.deploy(source(more=f"catchup={catchup}"))
    assert (airflow.runs, airflow.backlog("sales")) == ([], len(days))
    airflow.unpause("sales")
    assert [run.logical_date.day for run in airflow.runs] == days


def test_runs_read_earlier_do_not_change():
    airflow = running(3)
    airflow.runs_take("sales", HOUR)
    airflow.run_until("2025-01-01 00:30")
    earlier = airflow.runs
    airflow.run_until("2025-01-01 02:00")
    assert (earlier[0].state, airflow.runs[0].state) == ("running", "success")


def test_slow_runs_wait_for_a_slot():
    airflow = running(3, schedule='"@hourly"', more="max_active_runs=1, catchup=True")
    airflow.runs_take("sales", 1.5 * HOUR)
    airflow.run_until("2025-01-01 03:00")
    assert times(airflow.runs) == ["01-01 00:00", "01-01 01:30", "01-01 03:00"]
    assert times(airflow.runs, "run_after") == ["01-01 00:00", "01-01 01:00", "01-01 02:00"]


def test_clear_keeps_the_dates():
    airflow = running(2)
    airflow.runs_take("sales", HOUR, state="failed")
    airflow.run_until("2025-01-02 09:00")
    airflow.runs_take("sales", HOUR)
    airflow.clear("sales", "2025-01-01")
    airflow.run_until("2025-01-02 12:00")
    (run,) = airflow.runs
    assert (run.state, run.ds, times(airflow.runs)) == ("success", "2025-01-01", ["01-02 09:00"])


def test_a_refused_event_is_reported_and_the_story_goes_on():
    airflow = running(3)
    airflow.run_until("2025-01-01 09:00")
    airflow.trigger("sales", "2025-01-01")
    airflow.run_until("2025-01-02")
    assert airflow.refused == [(2, "sales already has a run dated Wed 2025-01-01 00:00 UTC")]
    assert times(airflow.runs) == ["01-01 00:00", "01-02 00:00"]


def test_a_backfill_runs_ten_at_a_time():
    airflow = running(3, now="2025-02-01 09:00", more="max_active_runs=1")
    airflow.runs_take("sales", HOUR)
    airflow.backfill("sales", "2025-01-01", "2025-01-12")
    assert (
        airflow.runs.where(run_type="backfill").each("state") == ["running"] * 10 + ["queued"] * 2
    )


def test_and_waits_for_both_assets():
    airflow = running(2, schedule=f"[{ORDERS}, {STOCK}]")
    for hour, uri in [(1, "orders"), (2, "orders"), (3, "stock")]:
        airflow.run_until(f"2025-01-01 0{hour}:00")
        airflow.asset_event(f"s3://shop/{uri}")
    assert times(airflow.runs, "logical_date") == ["01-01 03:00"]
    assert airflow.runs[0].updates == ("s3://shop/orders", "s3://shop/orders", "s3://shop/stock")


# New York's clocks go back on 2025-11-02 at 02:00.
@pytest.mark.parametrize(("version", "words"), [(2, "Airflow loops"), ("3.3", "logs an error")])
def test_a_schedule_on_which_airflow_loops_ends_with_the_cause(version, words):
    config = {"create_cron_data_intervals": True}
    dag = {"schedule": '"0 * * * 1-5"', "start": NEW_YORK, "more": "catchup=True"}
    airflow = running(version, "2025-10-31", config, **dag)
    airflow.run_until("2026-10-31")
    assert words in airflow.warnings[0]
    assert airflow.runs[-1].created_at.day == 3


@pytest.mark.parametrize("version", [2, 3])
def test_a_cycle_of_instant_runs_is_refused(version):
    airflow = running(version, "2025-01-02", schedule=f"[{ORDERS}]", outlets=STOCK)
    airflow.deploy(source(f"[{STOCK}]", "stock", outlets=ORDERS), unpause=True)
    with pytest.raises(LimitExceeded, match="a cycle of assets"):
        airflow.asset_event("s3://shop/orders")
        airflow.run_until("2025-01-03")


@pytest.mark.parametrize(
    ("version", "schedule", "words"),
    [
        (2, "timedelta(days=2_000_000)", "runs off the calendar"),
        (2, "relativedelta(weekday=0)", "to be zero"),
        (3, "relativedelta(months=1, days=-30)", "so Airflow loops"),
    ],
)
def test_a_span_that_airflow_cannot_follow_ends_with_the_cause(version, schedule, words):
    airflow = Airflow(version, "2025-01-02", config={"create_cron_data_intervals": True})
    text = source(schedule, more="catchup=False")
    airflow.deploy(f"from dateutil.relativedelta import relativedelta\n{text}", unpause=True)
    airflow.run_until("8000-01-01")
    assert words in airflow.warnings[0]


def test_a_run_that_is_put_off_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(guards, "MAX_PUT_OFF", 20)
    airflow = running(2, schedule="timedelta(minutes=1)", start="pendulum.now('UTC')")
    with pytest.raises(LimitExceeded, match="each parse puts its next run off"):
        airflow.run_until("2030-01-01")


@pytest.mark.parametrize("intervals", [True, False])
@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("cron", "start", "now"),
    [
        ("0 * * * 6", "2024, 9, 7, 22, 30, tz='America/Santiago'", "2024-09-21 21:30"),
        ("0 * * * 1", "2025, 1, 1, tz='America/New_York'", "2026-01-01"),
    ],
)
def test_a_backlog_is_counted_right_across_a_clock_change(cron, start, now, version, intervals):
    airflow = Airflow(version, now, config={"create_cron_data_intervals": intervals})
    airflow.deploy(source(repr(cron), start=f"pendulum.datetime({start})", more="catchup=True"))
    counted = airflow.backlog("sales")
    airflow.unpause("sales")
    assert counted == len(airflow.runs) > 0


def test_continuous_runs_without_tasks_are_refused():
    airflow = Airflow(2, "2025-01-02")
    text = source('"@continuous"', more="max_active_runs=1")
    airflow.deploy(text.replace("task_id=", "start_date=pendulum.datetime(2026, 1, 1), task_id="))
    airflow.runs_take("sales", HOUR)
    with pytest.raises(LimitExceeded, match="its runs get no tasks"):
        airflow.unpause("sales")


@pytest.mark.parametrize(("version", "runs", "warnings"), [(2, 4, 0), (3, 1, 1)])
def test_continuous_from_a_future_start_date_stalls_only_airflow_3(version, runs, warnings):
    airflow = running(version, schedule='"@continuous"', more="max_active_runs=1")
    airflow.runs_take("sales", HOUR)
    airflow.run_until("2025-01-01 03:30")
    assert (len(airflow.runs), len(airflow.warnings)) == (runs, warnings)


def test_continuous_instant_runs_are_refused():
    with pytest.raises(LimitExceeded, match="@continuous and its runs take no time"):
        running(3, "2025-01-02", schedule='"@continuous"', more="max_active_runs=1")


@pytest.mark.parametrize("schedule", ['"* * * * *"', "timedelta(minutes=1)"])
def test_too_many_runs_are_refused_long_before_they_are_made(schedule):
    airflow = Airflow(2, "2027-01-01")
    airflow.deploy(source(schedule))
    assert airflow.backlog("sales") == 730 * 24 * 60
    with pytest.raises(LimitExceeded, match="limited to 500,000"):
        airflow.unpause("sales")
    assert len(airflow.simulation.runs) < 10_000
