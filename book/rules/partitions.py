"""Chapter 17."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories
from hypothesis import strategies as st

from .stories import DAY, HOUR, MONDAY, wait

URIS = {"A": "s3://shop/a", "B": "s3://shop/b"}


def dags(**schedules):
    """A DAG for each keyword. The one named `source` updates the asset A."""
    return f"""
import pendulum
from airflow import sdk
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

A, B = Asset({URIS["A"]!r}), Asset({URIS["B"]!r})
START = pendulum.datetime(2025, 1, 6)
""" + "".join(
        f"""
with DAG({dag_id!r}, schedule={schedule}, start_date=START):
    outlets = {"[A]" if dag_id == "source" else "[]"}
    BashOperator(task_id="work", bash_command="true", outlets=outlets)
"""
        for dag_id, schedule in schedules.items()
    )


@stories(count=3, hours=st.lists(st.integers(0, 5), min_size=1, max_size=3))
def keyed_updates(version, hours):
    """A partitioned cron updates one asset, and people update another."""
    airflow = Airflow(version, now=MONDAY - HOUR / 2)
    by_day = "default_partition_mapper=sdk.StartOfDayMapper()"
    source = dags(
        source="sdk.CronPartitionTimetable('@hourly', timezone='UTC')",
        behind="sdk.CronPartitionTimetable("
        "'@hourly', timezone='UTC', run_offset=-1)",
        joined="sdk.PartitionedAssetTimetable(A & B)",
        mapped=f"sdk.PartitionedAssetTimetable(A, {by_day})",
        plain="A",
        keyed="sdk.PartitionedAssetTimetable(B)",
    )
    airflow.deploy(source, unpause=True)
    airflow.asset_event(URIS["B"])
    keys = [f"2025-01-06T{hour:02}:00:00" for hour in hours]
    for key in keys:
        wait(airflow, HOUR)
        airflow.asset_event(URIS["B"], partition_key=key)
    made = airflow.runs.of("source").each("partition_key")
    return {"from_a": made, "from_b": keys}


@rule(keyed_updates, on="from 3.2")
def partitioned_run_has_a_key(story):
    """A partitioned run has a key in place of a logical date, and its updates
    carry that key

    each update can carry

    A run has one, each update that the run makes carries it

    Its runs have no logical date

    a run and its updates can carry from Airflow 3.2
    """
    for run in story.runs:
        yield bool(run.partition_key) and run.logical_date is None
    for run in story.runs.of("joined"):
        yield run.partition_key in story.from_a


@rule(keyed_updates, on="from 3.2")
def consumer_joins_by_key(story):
    """A partitioned consumer runs for a key when all its assets have it

    waits for the same key from all its assets

    counts for its own key alone

    does not hold up the second

    are not lost

    keeps them under their key

    do nothing for the old orders

    completes the pair

    partitions

    use partitions

    `PartitionedAssetTimetable`

    a key is missing
    """
    keys = story.runs.of("joined").each("partition_key")
    yield set(keys) == set(story.from_a) & set(story.from_b)


@rule(keyed_updates, on="from 3.2")
def keys_do_not_start_plain_consumers(story):
    """Keyed updates do not start plain consumers"""
    yield bool(story.from_a) and not story.runs.of("plain")


@rule(keyed_updates, on="from 3.2")
def mapper_only_renames(story):
    """A mapper renames keys, and each update still makes a run

    `StartOfDayMapper` keeps the day, and drops the time

    Each update makes one

    only renames the key

    is not used up by its run

    turns the key of an update into the key of the consumer's run

    does not know that more hours are to come

    makes another
    """
    keys = story.runs.of("mapped").each("partition_key")
    yield keys == [key[:10] for key in story.from_a]


@stories(count=3, gap=[None, 0, 3, 6], backwards=[False, True])
def a_week_of_keys(version, gap, backwards):
    """The days of a week come one by one, or all but one of them."""
    airflow = Airflow(version, now=MONDAY)
    rollup = (
        "sdk.RollupMapper(upstream_mapper=sdk.StartOfWeekMapper(), "
        "window=sdk.WeekWindow())"
    )
    weekly = f"sdk.PartitionedAssetTimetable(A, {{A: {rollup}}})"
    airflow.deploy(dags(job=weekly), unpause=True)
    for day in sorted(set(range(7)) - {gap}, reverse=backwards):
        wait(airflow, HOUR)
        key = f"{MONDAY + day * DAY:%Y-%m-%dT%H:%M:%S}"
        airflow.asset_event(URIS["A"], partition_key=key)


@rule(a_week_of_keys, on="from 3.3")
def rollup_waits_for_every_key(story):
    """A rollup waits for every key of its window

    will wait for the missing hour without end

    when the day's last key comes

    no run exists to fail or time out

    A `RollupMapper` adds a **window**: the keys that must all have come
    """
    expected = [story.airflow.now] if story.gap is None else []
    yield story.runs.each("created_at") == expected


@stories(count=3, comes=[2, 9, 33])
def time_and_data(version, comes):
    """A daily DAG that also needs an update gets one, early or late."""
    airflow = Airflow(version, now=MONDAY)
    daily = "sdk.CronTriggerTimetable('0 6 * * *', timezone='UTC')"
    both = f"sdk.AssetAndTimeSchedule(timetable={daily}, assets=[A])"
    airflow.deploy(dags(job=both), unpause=True)
    wait(airflow, comes * HOUR)
    airflow.asset_event(URIS["A"])
    wait(airflow, 2 * DAY)


@rule(time_and_data, on="from 3.4")
def run_needs_time_and_data(story):
    """`AssetAndTimeSchedule` holds a scheduled run back until there is an
    update, whichever day that is for

    any update will do

    that run takes it

    waits for another update

    `AssetAndTimeSchedule`

    `AssetAndTimeSchedule` needs both

    Without the data there is no run, and nothing holds a slot
    """
    (run,) = story.runs
    yield run.run_type == "scheduled"
    yield run.logical_date == MONDAY + (30 if story.comes > 30 else 6) * HOUR
    yield run.created_at == MONDAY + max(story.comes, 6) * HOUR


@rule(keyed_updates, on="from 3.2")
def offset_takes_an_earlier_key(story):
    """`run_offset=-1` says that: take the key from one tick earlier

    If each run collects the hour that has just *ended*, give the producer
    `run_offset=-1`
    """
    for run in story.runs.of("behind"):
        yield run.partition_key == f"{run.run_after - HOUR:%Y-%m-%dT%H:%M:%S}"


@rule(keyed_updates, on="from 3.2")
def keyless_update_is_ignored(story):
    """a partitioned consumer ignores an update without a key"""
    keyless, keyed, *_ = story.did("asset_event")
    yield not keyless.made and bool(keyed.made.of("keyed"))


@rule(keyed_updates, on="from 3.2")
def key_is_the_tick(story):
    """holds the time of day

    a piece of text

    `CronPartitionTimetable` runs on its ticks, and writes each tick out
    """
    for run in story.runs.of("source"):
        yield run.partition_key == f"{run.run_after:%Y-%m-%dT%H}:00:00"
