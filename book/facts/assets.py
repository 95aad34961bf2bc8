"""Assets, and the schedules that chapter 10 sets beside them."""

import json
from types import SimpleNamespace

from tests.airflow.inside.facts.bench import fact, instant

ORDERS = "s3://leaf-kettle/orders.csv"
PRICES = "s3://leaf-kettle/prices.csv"
HEAD = f"""
import pendulum
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.timetables.interval import CronDataIntervalTimetable
try:
    from airflow.sdk import Asset, AssetAlias
except ImportError:
    from airflow.datasets import Dataset as Asset, DatasetAlias as AssetAlias

ORDERS, START = Asset({ORDERS!r}), pendulum.datetime(2024, 12, 30)
"""
# Its run for Dec 30 starts when it is unpaused, on Dec 31.
PRODUCER = """
def fetch():
    pass

DAILY = CronDataIntervalTimetable("@daily", timezone="UTC")
with DAG("producer", schedule=DAILY, start_date=START):
    PythonOperator(task_id="fetch", python_callable=fetch, outlets=[ORDERS])
"""
RENDERER = """
def render(task, **context):
    def text(template):
        try:
            return task.render_template(template, context)
        except Exception as error:
            return str(error)
    return [text(template) for template in TEMPLATES]

with DAG("consumer", schedule=[ORDERS], start_date=START):
    PythonOperator(task_id="render", python_callable=render)
"""
UPDATE = "{% set update = triggering_asset_events.values() | first | last %}"
SOURCE_DS = "{{ update.source_dag_run.logical_date | ds }}"


def _consumer(schedule="[ORDERS]", dag_id="consumer"):
    return f"""
with DAG({dag_id!r}, schedule={schedule}, start_date=START):
    EmptyOperator(task_id="work")
"""


def _rendered(real, *templates):
    """After an update by a task, and after one through the REST API."""
    real.deploy(f"{HEAD}TEMPLATES = {templates}{RENDERER}{PRODUCER}")
    real.run_task_code()
    real.do("unpause", "consumer")
    # On 3.3, a run is given only updates that are newer than its DAG.
    real.run_until("2024-12-31 00:01")
    real.do("unpause", "producer")
    real.run_until("2024-12-31 01:00")
    real.do("asset_event", uri=ORDERS)
    return _returned(real)


def _returned(real):
    table = "xcom_v2" if real.minor >= (3, 4) else "xcom"
    returned = f"SELECT value FROM {table} WHERE key = 'return_value'"
    rows = real.sql(f"{returned} ORDER BY timestamp")
    return [json.loads(value) for (value,) in rows]


@fact(on=3)
def asset_run_cannot_render_ds(real):
    """now fails with `'ds' is undefined`

    template variables made from them do not exist
    """
    names = ["ds", "logical_date", "data_interval_start", "data_interval_end"]
    texts, _ = _rendered(real, *("{{ " + name + " }}" for name in names))
    yield texts == [f"'{name}' is undefined" for name in names]
    source = real.source("dags/picking_list.py")
    real.deploy(source.replace("Picking list", "{{ ds }}"), unpause=True)
    real.do("pause", "consumer")
    real.do("asset_event", uri=ORDERS)
    yield [run.state for run in real.runs("picking_list")] == ["failed"]


@fact()
def update_leads_to_its_source(real):
    """ask the run that made the update

    An update from the REST API has no `source_dag_run`
    """
    update = UPDATE if real.major > 2 else UPDATE.replace("asset", "dataset")
    run_id = update + "{{ update.source_run_id }}"
    by_task, by_api = _rendered(real, run_id, update + SOURCE_DS)
    (run,) = real.runs("producer")
    yield by_task[0] == run.run_id
    yield (by_task[1] == run.ds) == (real.minor not in [(3, 0), (3, 1)])
    yield by_api[0] == "None" and "has no attribute" in by_api[1]


@fact(on="on 3.0 and 3.1")
def update_knows_only_a_run_id(real):
    """An update has only that run's id

    gives a scheduled run's `ds`

    fails on the id of a manual run or a backfill
    """
    from_id = '{{ update.source_run_id.split("scheduled__")[1][:10] }}'
    templates = UPDATE + SOURCE_DS, UPDATE + from_id
    (error, day), _ = _rendered(real, *templates)
    yield "has no attribute 'source_dag_run'" in error
    (run,) = real.runs("producer")
    yield run.logical_date != run.run_after and day == run.ds

    real.run_until("2024-12-31 02:00")
    real.deploy(HEAD.replace("12, 30", "12, 1") + PRODUCER)
    real.do("trigger", "producer", logical_date="2024-12-20")
    real.run_until("2024-12-31 03:00")
    real.command(
        "airflow backfill create --dag-id producer "
        "--from-date 2024-12-21 --to-date 2024-12-21T01:00"
    )
    manual, backfill = _returned(real)[2:]
    yield all("has no element 1" in texts[1] for texts in (manual, backfill))

    # In Sydney, the local day of the logical date is not its `ds`.
    real.run_until("2024-12-31 04:00")
    sydney = PRODUCER.replace("UTC", "Australia/Sydney")
    real.deploy(HEAD + sydney.replace("producer", "sydney"), unpause=True)
    real.run_until("2024-12-31 14:00")
    yield _returned(real)[-1][1] == real.runs("sydney")[-1].ds == "2024-12-30"


@fact(on=2)
def datasets_have_their_own_variable(real):
    """the variable is `triggering_dataset_events`"""
    template = UPDATE + SOURCE_DS
    old = template.replace("asset", "dataset")
    by_task, _ = _rendered(real, old, template)
    yield by_task == ["2024-12-30", "'triggering_asset_events' is undefined"]


@fact()
def skip_exception_updates_nothing(real):
    """raise `AirflowSkipException`"""
    producer = PRODUCER.replace("pass", "raise AirflowSkipException")
    real.run_task_code()
    real.deploy(HEAD + producer + _consumer(), unpause=True)
    yield real.runs("producer")[0].tasks[0]["state"] == "skipped"
    yield not real.runs("consumer")


def _endpoint(method, path):
    from airflow.api_fastapi.core_api.routes import public

    (found,) = (
        route.endpoint
        for route in public.assets.assets_router.routes
        if method in route.methods
        and public.public_router.prefix + route.path == path
    )
    return found


@fact(on=3)
def api_takes_asset_updates(real):
    """report the update to Airflow 3's REST API, at
    `/api/v2/assets/events`
    """
    endpoint = _endpoint("POST", "/api/v2/assets/events")
    yield endpoint.__name__ == "create_asset_event"  # What the bench calls.
    real.deploy("dags/picking_list.py", unpause=True)
    real.do("asset_event", uri=ORDERS)
    yield len(real.runs("picking_list")) == 1


@fact(on=3)
def api_deletes_queued_events(real):
    """delete the stale queued event

    `DELETE /api/v2/dags/margins/assets/queuedEvents`
    """
    from airflow.utils.session import create_session

    both = _consumer(f"ORDERS & Asset({PRICES!r})", "margins")
    real.deploy(HEAD + both + _consumer(), unpause=True)
    real.do("asset_event", uri=PRICES)
    delete = _endpoint("DELETE", "/api/v2/dags/{dag_id}/assets/queuedEvents")
    with create_session() as session:
        delete("margins", SimpleNamespace(value={"margins"}), session)
    yield not real.runs("consumer")
    real.do("asset_event", uri=ORDERS)
    yield not real.runs("margins")
    real.do("asset_event", uri=PRICES)
    yield len(real.runs("margins")) == 1


@fact()
def what_a_uri_may_be(real):
    """The text in `Asset(...)` is its **URI**

    `airflow://leaf-kettle/orders.csv`

    That scheme is reserved

    A plain word will do, as in `Asset("orders")`

    a URI is stored as plain text
    """
    reserved = _consumer("[Asset('airflow://leaf-kettle/orders.csv')]")
    yield "'airflow' is reserved" in real.import_error(HEAD + reserved)
    uris = ["orders", "x-shop://orders?password=oolong"]
    either = " | ".join(f"Asset({uri!r})" for uri in uris)
    real.deploy(HEAD + _consumer(either), unpause=True)
    table = "asset" if real.major > 2 else "dataset"
    stored = real.sql(f"SELECT uri FROM {table} ORDER BY uri")
    yield [uri for (uri,) in stored] == uris
    real.do("asset_event", uri="orders")
    yield len(real.runs("consumer")) == 1


def _runs_for_two_quick_updates(real, source):
    real.deploy(HEAD + source, unpause=True)
    real.do("scheduler_down")
    for minute in (1, 2):
        real.run_until(f"2024-12-31 00:0{minute}")
        real.do("asset_event", uri=ORDERS)
    real.do("scheduler_up")
    return len(real.runs("consumer"))


@fact(on="before 3.4")
def quick_updates_merge(real):
    """updates can still merge, if they arrive before the scheduler next
    looks
    """
    yield _runs_for_two_quick_updates(real, _consumer()) == 1


@fact()
def batching_setting_shares_a_run(real):
    """turn on batching

    Older releases ignore the line

    keeps asset updates merging
    """
    from airflow.configuration import conf

    setting = "scheduler", "batch_asset_events"
    yield conf.has_option(*setting) == (real.minor >= (3, 4))
    real.set(*setting, True)
    yield _runs_for_two_quick_updates(real, _consumer()) == 1


@fact(on="from 3.4")
def dag_chooses_its_own_batching(real):
    """choose for itself

    `schedule=AssetTriggeredTimetable(assets=..., batch_asset_events=True)`
    """
    own = "AssetTriggeredTimetable(assets=ORDERS, batch_asset_events=True)"
    source = "from airflow.sdk import AssetTriggeredTimetable"
    source += _consumer(own) + _consumer(dag_id="plain")
    yield _runs_for_two_quick_updates(real, source) == 1
    yield len(real.runs("plain")) == 2


@fact()
def catchup_brings_back_missed_updates(real):
    """with catchup on, so does each that a consumer missed while paused

    catchup gives it one later

    catchup adds no run
    """
    real.set("scheduler", "catchup_by_default", True)
    for hour, batching in enumerate([False, True]):
        dag_id, uri = f"consumer_{hour}", f"orders_{hour}"
        real.set("scheduler", "batch_asset_events", batching)
        real.deploy(HEAD + _consumer(f"[Asset({uri!r})]", dag_id))
        for minute in (1, 2):
            real.run_until(f"2024-12-31 0{hour}:0{minute}")
            real.do("asset_event", uri=uri)
        real.do("unpause", dag_id)
        real.run_until(f"2024-12-31 0{hour}:30")
        yield real.dag(dag_id).catchup and not real.runs(dag_id)
        real.do("asset_event", uri=uri)
        one_each = real.minor >= (3, 4) and not batching
        yield len(real.runs(dag_id)) == (3 if one_each else 1)


@fact()
def consumer_can_be_triggered(real):
    """`airflow dags trigger picking_list`"""
    real.deploy(HEAD + _consumer(dag_id="picking_list"), unpause=True)
    real.command("airflow dags trigger picking_list")
    yield [run.state for run in real.runs("picking_list")] == ["success"]


@fact()
def alias_passes_on_what_is_added(real):
    """An **alias** is for a task that learns only as it runs which asset it
    has written

    lists an `AssetAlias` as its outlet, and adds the real asset to it while
    it runs

    A DAG that is scheduled on the alias then runs

    If the task adds nothing, it succeeds and nothing follows
    """
    producers = """
ALIAS = AssetAlias("exports")
def full(outlet_events):
    outlet_events[ALIAS].add(Asset("s3://leaf-kettle/2024-12-31.csv"))
def empty():
    pass
for work in (full, empty):
    with DAG(work.__name__, schedule="@once", start_date=START):
        PythonOperator(task_id="work", python_callable=work, outlets=[ALIAS])
"""
    real.run_task_code()
    source = HEAD + producers + _consumer("[ALIAS]")
    real.deploy(source)
    real.do("unpause", "consumer")
    for dag_id, follows in [("empty", 0), ("full", 1)]:
        real.do("unpause", dag_id)
        if real.major == 2:  # It learns of the new dataset at the next parse.
            real.deploy(source)
        yield [run.state for run in real.runs(dag_id)] == ["success"]
        yield len(real.runs("consumer")) == follows


@fact()
def auction_cron_comes_round_again(real):
    """will do so again next year"""
    from airflow.timetables.trigger import CronTriggerTimetable

    cron = CronTriggerTimetable("0 8 4,15,24 3,4,6 *", timezone="UTC")
    yield cron._get_next(instant("2025-06-25")) == instant("2026-03-04 08:00")


@fact()
def setting_changes_a_plain_cron(real):
    """on an installation with other settings"""
    daily = "CronDataIntervalTimetable('@daily', timezone='UTC')"
    source = HEAD + _consumer("'@daily'", "plain") + _consumer(daily, "named")
    for is_on in (True, False):
        real.set("scheduler", "create_cron_data_intervals", is_on)
        real.deploy(source)
        plain, named = (real.dag(one).timetable for one in ("plain", "named"))
        yield (type(plain).__name__ == type(named).__name__) == is_on
        yield type(named).__name__ == "CronDataIntervalTimetable"


@fact()
def own_calendar_takes_a_plugin(real):
    """A calendar of your own is a timetable

    a plugin if they can be worked out

    A timetable of your own

    which is a plugin
    """
    plugin = "plugins/alternating_weeks.py"
    consumer = _consumer("AlternatingWeeks()")
    inline = HEAD + real.source(plugin) + consumer
    yield "not registered" in real.import_error(inline).lower()
    real.install_plugin(plugin)
    imported = "from alternating_weeks import AlternatingWeeks"
    real.deploy(HEAD + imported + consumer, unpause=True)
    real.run_until("2025-01-03")
    yield real.runs("consumer")[0].started_at == "2025-01-02T21:30:00+00:00"
