"""Partitions, AssetAndTimeSchedule and draining, each rule as a short story, in 2025.

`make fuzz` plays each story that takes a `version` on the real releases.
"""

from datetime import timedelta

import pytest

from dagclock import Airflow, DagclockError

FROM_3_2, FROM_3_3 = ["3.2", "3.3", "3.4"], ["3.3", "3.4"]
ORDERS, PRICES = "s3://shop/orders", "s3://shop/prices"
DAYS = "StartOfDayMapper()"


def deploy(airflow, schedule, *, dag_id="job", outlets="", more=""):
    airflow.deploy(
        f"""\
from datetime import datetime
from airflow import sdk
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

ORDERS, PRICES = Asset({ORDERS!r}), Asset({PRICES!r})
with DAG({dag_id!r}, schedule={schedule}, start_date=datetime(2025, 1, 1), {more}):
    BashOperator(task_id="work", bash_command="true", outlets=[{outlets}])
""",
        unpause=True,
    )


def keys_after(version, mapper, updates, assets="ORDERS"):
    airflow = Airflow(version, "2025-01-01")
    deploy(airflow, f"sdk.PartitionedAssetTimetable(assets={assets}, {mapper})")
    for uri, key in updates:
        airflow.run_until(airflow.now + timedelta(minutes=1))
        airflow.asset_event(uri, partition_key=key)
    return airflow.runs.each("partition_key")


@pytest.mark.parametrize("version", FROM_3_2)
def test_a_cron_partition_has_a_key_and_no_date(version):
    airflow = Airflow(version, "2025-01-02 12:00")
    schedule = "sdk.CronPartitionTimetable('0 6 * * *', timezone='Asia/Tokyo', run_offset=-1)"
    deploy(airflow, schedule, more="catchup=True")
    (run,) = airflow.runs
    key = "2024-12-31T21:00:00" if version == "3.2" else "2025-01-01T06:00:00"
    assert (run.partition_key, run.logical_date, run.data_interval) == (key, None, None)


@pytest.mark.parametrize("version", ["3.2", "3.3"])
def test_the_schedule_goes_on_after_two_ticks_for_one_partition(version):
    airflow = Airflow(version, "2025-04-05 14:10")  # The clocks go back by half an hour at 15:00.
    zone = "Australia/Lord_Howe"
    deploy(airflow, f"sdk.CronPartitionTimetable('0 * * * *', timezone={zone!r}, run_offset=-1)")
    airflow.run_until("2025-04-05 17:00")
    assert [f"{run.run_after:%H:%M}" for run in airflow.runs] == [
        "14:00",
        "15:00",
        "15:30",
        "16:30",
    ]


@pytest.mark.parametrize("version", FROM_3_2)
def test_a_partition_backfill_makes_the_missing_keys(version):
    airflow = Airflow(version, "2025-01-04 12:00")
    deploy(airflow, "sdk.CronPartitionTimetable('@daily', timezone='UTC', run_offset=-1)")
    airflow.backfill("job", "2025-01-02", "2025-01-04")
    days = [key[8:10] for key in airflow.runs.each("partition_key")]
    assert days == (["03", "01", "02"] if version == "3.2" else ["03", "02", "04"])


@pytest.mark.parametrize("version", FROM_3_2)
def test_keys_and_plain_updates_do_not_mix(version):
    airflow = Airflow(version, "2025-01-01")
    deploy(airflow, "ORDERS", dag_id="plain")
    deploy(airflow, "sdk.PartitionedAssetTimetable(assets=ORDERS)", dag_id="keyed")
    airflow.asset_event(ORDERS, partition_key="eu")
    assert airflow.runs.each("dag_id") == ["keyed"]
    airflow.run_until("2025-01-02")
    airflow.asset_event(ORDERS)
    assert airflow.runs.each("dag_id") == ["keyed", "plain"]


@pytest.mark.parametrize("version", FROM_3_2)
def test_an_and_pairs_updates_by_their_key(version):
    updates = [(ORDERS, "mon"), (PRICES, "tue"), (ORDERS, "tue"), (PRICES, "mon"), (PRICES, "mon")]
    assert keys_after(version, "", updates, "ORDERS & PRICES") == ["tue", "mon"]


@pytest.mark.parametrize("version", FROM_3_3)
@pytest.mark.parametrize(
    ("mapper", "keys", "runs"),
    [
        ("StartOfHourMapper()", ["2025-01-08T09:30:00", "soon"], ["2025-01-08T09"]),
        ("StartOfWeekMapper()", ["2025-01-08T09:30:00"], ["2025-01-06 (W02)"]),
        ("StartOfQuarterMapper(input_format='%Y%m')", ["202505"], ["2025-Q2"]),
        ("AllowedKeyMapper(['eu'])", ["us", "eu"], ["eu"]),
        (
            f"ProductMapper(sdk.IdentityMapper(), sdk.{DAYS})",
            ["eu|2025-01-08T09:30:00"],
            ["eu|2025-01-08"],
        ),
        (
            f"ChainMapper(sdk.{DAYS}, sdk.StartOfYearMapper(input_format='%Y-%m-%d'))",
            ["2025-01-08T09:30:00"],
            ["2025"],
        ),
        (
            "FanOutMapper(upstream_mapper=sdk.StartOfQuarterMapper(), window=sdk.QuarterWindow())",
            ["2025-05-08T09:30:00"],
            ["2025-04", "2025-05", "2025-06"],
        ),
        (
            "RollupMapper(upstream_mapper=sdk.FixedKeyMapper('all'), "
            "window=sdk.SegmentWindow(['eu', 'us', 'jp']), wait_policy=sdk.MinimumCount(-1))",
            ["eu", "eu", "mars", "us", "jp"],
            ["all"],
        ),
    ],
)
def test_a_mapper(version, mapper, keys, runs):
    updates = [(ORDERS, key) for key in keys]
    assert keys_after(version, f"default_partition_mapper=sdk.{mapper}", updates) == runs


@pytest.mark.parametrize("version", FROM_3_3)
def test_a_rollup_waits_for_every_hour_that_the_day_has(version):
    # New York skips 02:00 on March 9.
    days = "sdk.StartOfDayMapper(timezone='America/New_York')"
    rollup = f"sdk.RollupMapper(upstream_mapper={days}, window=sdk.DayWindow())"
    hours = [(day, hour) for day in (8, 9) for hour in range(24) if hour != 2]
    updates = [(ORDERS, f"2025-03-{day:02}T{hour:02}:00:00") for day, hour in hours]
    config = f"partition_mapper_config={{ORDERS: {rollup}}}"
    assert keys_after(version, config, updates) == ["2025-03-09"]


@pytest.mark.parametrize("version", ["3.4"])
@pytest.mark.parametrize(("catchup", "dated"), [(True, "01-01"), (False, "01-03")])
def test_asset_and_time_needs_both(version, catchup, dated):
    airflow = Airflow(version, "2025-01-01")
    daily = "sdk.CronTriggerTimetable('0 6 * * *', timezone='UTC')"
    schedule = f"sdk.AssetAndTimeSchedule(timetable={daily}, assets=[ORDERS])"
    deploy(airflow, schedule, more=f"catchup={catchup}")
    airflow.run_until("2025-01-03 09:00")
    airflow.asset_event(ORDERS)
    airflow.run_until("2025-01-05")
    (run,) = airflow.runs
    assert (run.run_type, run.ds, run.updates) == ("scheduled", f"2025-{dated}", (ORDERS,))


@pytest.mark.parametrize("version", ["3.3", "3.4"])
def test_a_draining_dag_finishes_its_runs_and_then_pauses(version):
    airflow = Airflow(version, "2024-12-31 23:50")
    deploy(airflow, "'@hourly'")
    airflow.runs_take("job", timedelta(minutes=90))
    airflow.run_until("2025-01-01 00:30")
    airflow.drain("job")
    airflow.run_until("2025-01-01 01:20")
    assert not airflow.is_paused("job")
    airflow.run_until("2025-01-01 01:40")
    facts = len(airflow.runs), airflow.is_paused("job"), len(airflow.refused)
    assert facts == ((1, True, 0) if version == "3.4" else (2, False, 1))


def test_a_mapper_of_the_files_own_is_unknown():
    with pytest.raises(DagclockError, match="schedule depends on"):
        keys_after(3, "default_partition_mapper=sdk.get_parsing_context()", [])


@pytest.mark.parametrize("version", FROM_3_2)
@pytest.mark.parametrize(
    "schedule", ["None", "sdk.CronPartitionTimetable('@daily', timezone='UTC')"]
)
def test_a_trigger_with_a_key_that_does_not_fit_is_refused_from_3_3(version, schedule):
    airflow = Airflow(version, "2025-01-01 09:00")
    deploy(airflow, schedule)
    airflow.trigger("job", partition_key="eu")
    keys = airflow.runs.where(run_type="manual").each("partition_key")
    assert (keys, len(airflow.refused)) == (([], 1) if version in FROM_3_3 else (["eu"], 0))
