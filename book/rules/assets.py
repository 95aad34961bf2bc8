"""Chapter 8."""

from itertools import pairwise

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .inside_a_run import MINUTE
from .partitions import URIS
from .stories import HOUR, MONDAY, wait

DAGS = f"""
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.trigger import CronTriggerTimetable

try:
    from airflow.sdk import Asset
    from airflow.timetables.assets import AssetOrTimeSchedule as OrTime
    KEY = "assets"
except ImportError:
    from airflow.datasets import Dataset as Asset
    from airflow.timetables.datasets import DatasetOrTimeSchedule as OrTime
    KEY = "datasets"

A, B = Asset({URIS["A"]!r}), Asset({URIS["B"]!r})
START = pendulum.datetime(2025, 1, 6)

with DAG("source", schedule=None, start_date=START):
    BashOperator(task_id="work", bash_command="true", outlets=[A])
with DAG("job", schedule=[A], start_date=START, max_active_runs=1):
    BashOperator(task_id="work", bash_command="true")
with DAG("both", schedule=A & B, start_date=START):
    BashOperator(task_id="work", bash_command="true")
with DAG("listed", schedule=[A, B], start_date=START):
    BashOperator(task_id="work", bash_command="true")
with DAG("misspelt", schedule=[Asset("s3://shop/A")], start_date=START):
    BashOperator(task_id="work", bash_command="true")
EVENING = CronTriggerTimetable("0 18 * * *", timezone="UTC")
OR_TIME = OrTime(timetable=EVENING, **{{KEY: [B]}})
with DAG("or_time", schedule=OR_TIME, start_date=START):
    BashOperator(task_id="work", bash_command="true")
with DAG("either", schedule=A | B, start_date=START):
    BashOperator(task_id="work", bash_command="true")
"""


@stories(
    count=4,
    ends=["success", "failed", "skipped"],
    burst=[3, 4],
    batching=[False, True],
)
def updates(version, ends, burst, batching):
    """A producer's task ends. Then come a burst of updates, one of a second
    asset, and one during a pause.
    """
    config = {"batch_asset_events": True} if batching else None
    airflow = Airflow(version, now=MONDAY, config=config)
    airflow.deploy(DAGS, unpause=True)
    airflow.runs_take("job", 30 * MINUTE)
    airflow.task_takes("source", "work", 2 * MINUTE, state=ends)
    airflow.trigger("source")
    wait(airflow, HOUR)
    from_task = airflow.runs.of("job")
    for _ in range(burst):
        airflow.asset_event(URIS["A"])
        wait(airflow, 4 * MINUTE)
    wait(airflow, 30 * HOUR)
    from_burst = airflow.runs.of("job")[len(from_task) :]
    airflow.asset_event(URIS["B"])
    wait(airflow, HOUR)
    airflow.pause("job")
    airflow.asset_event(URIS["A"])
    wait(airflow, HOUR)
    airflow.unpause("job")
    wait(airflow, HOUR)
    return {"from_task": from_task, "from_burst": from_burst}


@rule(updates)
def success_updates_the_outlets(story):
    """A task updates its `outlets` by succeeding, whatever it wrote

    Airflow never looks at the data

    only if it succeeds

    a task's success

    Only a success updates the asset

    does not look at the data itself

    each success starts the consumer

    An asset

    does not watch the file

    starts the consumer

    starts nothing either

    failed, or was skipped

    Both name the data

    No run

    The task that writes the file lists it in `outlets`

    When it is done, Airflow records an **update** of the asset

    A good file from a failed task counts for nothing

    Triggering `orders_import` would do the same

    "After that job" is an asset

    If the import fails, the asset's DAG makes no run

    When other data is ready

    Keep this fresh

    A task that lists it in `outlets` updates it on success

    with a task that lists an asset in `outlets`
    """
    # The task's command is `true`, which writes nothing.
    expected = [MONDAY + 2 * MINUTE] if story.ends == "success" else []
    yield story.from_task.each("started_at") == expected


@rule(updates, on="from 3.4")
def each_update_makes_a_run(story):
    """each update makes a run of its own, unless you turn on batching

    gets a run

    each gets a run

    take their turn, oldest first

    a burst of runs, unless you turn on `batch_asset_events`

    are not thrown away

    wait until there is room

    has a queued event of its own

    If updates keep coming faster than the runs end, the consumer falls
    further and further behind
    """
    yield len(story.from_burst) == (2 if story.batching else story.burst)
    for earlier, later in pairwise(story.from_burst):
        yield earlier.run_after < later.run_after
        yield later.started_at == earlier.ended_at


@rule(updates, on="before 3.4")
def waiting_updates_merge(story):
    """updates that pile up merge

    **merge**

    add nothing to it

    at most one queued event for each asset

    that is what happens

    those that come while the consumer is busy share one
    """
    yield (
        len(story.from_burst) == 2
    )  # The first, and all that came during it.


@rule(updates)
def and_takes_updates_of_any_age(story):
    """An "and" takes whatever updates are waiting, however old

    has no idea which day it is for

    still have a queued event from the day before

    does not say "do this for *that* date"

    it paired one day's data with another's

    did not say which day it was for

    No
    """
    (second,) = (
        step
        for step in story.did("asset_event")
        if step.event["uri"] == URIS["B"]
    )
    yield story.runs.of("both").each("started_at") == [second.now]


@rule(updates)
def update_in_a_pause_starts_no_run(story):
    """An update during a pause starts no run, and nor does unpausing

    those in a pause start no run

    An update during a pause starts no run

    unpause a consumer before its producer

    waits for the next update

    a paused DAG gets no queued event

    An update during a pause gets none

    an asset would make no run for the updates in the pause

    The consumer is still paused, or was at the time
    """
    (pause,) = story.did("pause")
    yield len(story.runs.of("job")) == len(pause.runs.of("job"))


@rule(updates, on=3)
def asset_run_has_no_dates(story):
    """In Airflow 3 an asset-triggered run has no logical date, no interval
    and no `ds`

    is undefined

    some runs in Airflow 3 have none

    so are `logical_date` and the data interval

    has none
    """
    for run in story.runs.of("job"):
        yield (run.logical_date, run.data_interval, run.ds) == (None,) * 3


@rule(updates, on=2)
def airflow_2_says_dataset(story):
    """a **dataset**

    calls an asset a dataset

    says dataset
    """
    importable = story.airflow.release.importable
    yield "Dataset" in importable.names("airflow.datasets")
    yield importable.names("airflow.sdk") is None


@rule(updates, on=3)
def airflow_3_says_asset(story):
    """an **asset**

    says asset
    """
    yield "Asset" in story.airflow.release.importable.names("airflow.sdk")


@rule(updates, on=2)
def dataset_run_is_dated_at_the_update(story):
    """In Airflow 2 they did

    the moment of the update

    the day of the update, and not of the data
    """
    first_update = story.did("asset_event")[0]
    yield story.from_burst[0].logical_date == first_update.now


@rule(updates)
def and_needs_each_asset(story):
    """Each has a queued event

    uses up all the queued events of both assets

    does not count again

    An "and" is incomplete

    used up the queued event

    leaves neither asset with a queued event

    Only some of the DAG's assets have been updated since its last run

    will use it up

    `ORDERS & PRICES`

    A list, `[ORDERS, PRICES]`, means "and"

    An "and" merges on every release
    """
    last_a, b = story.did("asset_event")[-3:-1]
    for dag_id in ("both", "listed"):
        yield not last_a.runs.of(dag_id) and not b.before.of(dag_id)
        # The update of A that comes later finds the one of B used up.
        yield story.runs.of(dag_id).each("started_at") == [b.now]


@rule(updates)
def or_needs_one_asset(story):
    """Either has one

    `ORDERS | PRICES`
    """
    for step in story.did("asset_event"):
        yield len(step.made.of("either")) == 1


@rule(updates)
def uris_are_matched_as_text(story):
    """matches it as text, so producer and consumer must spell it alike

    Capitals matter

    is no error

    makes a second asset, which nothing updates

    The URI differs

    identifies an asset

    two assets with nearly the same name
    """
    yield not story.airflow.import_errors
    yield bool(story.runs.of("job")) and not story.runs.of("misspelt")


@rule(updates)
def or_time_runs_for_both(story):
    """The asset has one, and also on each tick

    is not a fallback

    makes a run even though the orders have already made one

    `AssetOrTimeSchedule`

    Both make a run

    Where something must go out regardless, the or-time timetable

    On new data, and at a set time too

    `AssetOrTimeSchedule` runs when either the time or the data comes
    """
    update = story.did("asset_event")[-2].now
    starts = story.runs.of("or_time").each("started_at")
    yield starts == [MONDAY + 18 * HOUR, update]


@rule(updates)
def an_update_reaches_every_consumer(story):
    """the other consumers of the orders run too

    A plain asset

    can be scheduled on those updates

    whose schedule is one or more assets

    `asset_event`

    `dag_run.run_after`, which here is the time of the update

    An update leaves each consumer a **queued event**

    a call to the API

    update the asset through the REST API

    When there is anything new

    The **consumer** has the asset as its schedule, and no clock at all

    says "there is something new"
    """
    first = story.did("asset_event")[0]
    yield {"job", "either"} <= set(first.made.each("dag_id"))
    yield set(first.made.each("run_after")) == {first.now}
    yield not story.runs.of("job").where(run_type="scheduled")


@rule(updates, on=2)
def airflow_2_or_time_class(story):
    """`DatasetOrTimeSchedule`"""
    names = story.airflow.release.importable.names
    yield "DatasetOrTimeSchedule" in names("airflow.timetables.datasets")


@rule(updates, on=3)
def airflow_3_moved_the_names(story):
    """`DAG` belongs in `airflow.sdk`

    `airflow.sdk.Asset`

    `AssetOrTimeSchedule`
    """
    names = story.airflow.release.importable.names
    yield {"DAG", "Asset"} <= set(names("airflow.sdk"))
    yield "AssetOrTimeSchedule" in names("airflow.timetables.assets")
    yield not story.airflow.import_errors  # It uses an old operator path.
