"""How to tell why an asset started no run."""

from tests.airflow.inside.facts.bench import fact

DAGS = """
import pendulum
from airflow import DAG
from airflow.{module} Asset
from airflow.operators.bash import BashOperator

def job(dag_id, schedule, *outlets):
    start = pendulum.datetime(2025, 1, 6)
    with DAG(dag_id, schedule=schedule, start_date=start):
        BashOperator(task_id="work", bash_command=":", outlets=list(outlets))

job("source", "@once", Asset("s3://shop/a"))
job("job", [Asset("s3://shop/a")])
job("misspelt", [Asset("s3://shop/A")])
"""
WATCHING = """
from airflow.providers.standard.triggers.file import FileDeleteTrigger
from airflow.sdk import DAG, Asset, AssetWatcher

watcher = AssetWatcher(name="flag", trigger=FileDeleteTrigger(filepath="x"))
with DAG("job", schedule=[Asset("orders", watchers=[watcher])]):
    pass
"""


@fact()
def asset_events_tell_reasons_apart(real):
    """If there is none at that time, the reason is among the first three

    **Clear** the producer's task
    """
    module = "datasets import Dataset as" if real.major == 2 else "sdk import"
    real.run_until("2025-01-07")
    real.deploy(DAGS.format(module=module))
    kind = "dataset" if real.major == 2 else "asset"
    query = f"""SELECT uri FROM {kind}_event AS event
        JOIN {kind} ON {kind}.id = {kind}_id"""

    def events():
        return [uri for (uri,) in real.sql(query)]

    def clear():
        real.do("clear", "source", logical_date="2025-01-06", task_id="work")

    real.do("runs_take", "source", seconds=0, state="failed")
    real.do("unpause", "source")
    yield events() == []
    real.do("runs_take", "source", seconds=0)
    clear()
    # The paused consumer's asset has an event, and the misspelt one none.
    yield events() == ["s3://shop/a"]
    real.do("unpause", "job")
    yield real.runs("job") == []
    clear()
    yield len(real.runs("job")) == 1


@fact(on=3)
def watched_asset_waits_for_a_triggerer(real):
    """no triggerer is running"""
    from airflow.models import Trigger
    from airflow.triggers.base import TriggerEvent

    real.deploy(WATCHING, unpause=True)
    real.deploy(WATCHING)  # The next parse stores the trigger.
    real.run_until("2025-01-01")
    yield real.sql("SELECT * FROM update_event") == []
    (row,) = real.sql('SELECT * FROM "trigger"')
    yield row["triggerer_id"] is None
    Trigger.submit_event(row["id"], TriggerEvent(True))  # A triggerer's part.
    real.story.airflow.settle()
    yield len(real.runs("job")) == 1
