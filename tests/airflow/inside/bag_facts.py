"""Load and store files as real Airflow does, and write down what the scheduler is told of each DAG.

Arguments: the present, where to write, and the folders to load.
"""

import json
import sys
from datetime import datetime
from multiprocessing import Pipe, get_context
from pathlib import Path

import time_machine
from airflow import plugins_manager, settings
from airflow.executors.base_executor import BaseExecutor
from airflow.models import Variable
from airflow.models.dagbag import DagBag
from airflow.serialization import serialized_objects
from airflow.timetables.base import TimeRestriction
from airflow.utils.session import create_session

from tests.dagfile.facts import least_sets, plain, text

from .database import Database
from .installed import MAJOR, adapter
from .task_facts import settings_of

Serialization = getattr(serialized_objects, "DagSerialization", serialized_objects.SerializedDAG)
ASSET_ONLY = ("AssetTriggeredTimetable", "DatasetTriggeredTimetable")


def first_runs(timetable, earliest, latest):
    restriction, last, runs = TimeRestriction(earliest, latest, catchup=True), None, []
    while text(earliest) and timetable.periodic and len(runs) < 2:
        info = timetable.next_dagrun_info(
            last_automated_data_interval=last, restriction=restriction
        )
        if not info:
            break
        runs.append(text(info.run_after))
        last = info.data_interval
    return runs


def needs(timetable):
    def leaves(condition):
        if hasattr(condition, "objects"):
            return [leaf for part in condition.objects for leaf in leaves(part)]
        return [condition] if hasattr(condition, "uri") else []

    def is_met(condition, updated):
        if not hasattr(condition, "objects"):
            return condition in updated
        combine = all if type(condition).__name__.endswith("All") else any
        return combine(is_met(part, updated) for part in condition.objects)

    whole = getattr(timetable, "dataset_condition" if MAJOR == 2 else "asset_condition")
    return least_sets(leaves(whole), lambda updated: is_met(whole, updated))


def apart(job):
    """What `job` gives in a process of its own, so that its changes end with it. {} if it fails."""
    ours, theirs = Pipe(duplex=False)
    process = get_context("fork").Process(target=lambda: theirs.send(job()))
    process.start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        return {}
    finally:
        process.join()


def harmless_settings_of(task):
    """A date function has to be called, which Airflow does not do as it loads the file."""
    calls_code = getattr(task, "execution_date_fn", None)
    return apart(lambda: settings_of(task)) if calls_code else settings_of(task)


def facts_of(dag):
    stored = Serialization.from_dict(json.loads(json.dumps(Serialization.to_dict(dag))))
    earliest, latest, catchup = stored._time_restriction
    timetable = getattr(stored.timetable, "timetable", stored.timetable)
    name = type(timetable).__name__
    outlets = [outlet for task in dag.tasks for outlet in task.outlets]
    return {
        "dag_id": dag.dag_id,
        "timetable": "NullTimetable" if name in ASSET_ONLY else name,
        "zone": (stored.timezone or settings.TIMEZONE).name,
        "earliest": text(earliest),
        "latest": text(latest),
        "catchup": bool(catchup),
        "max_active_runs": stored.max_active_runs,
        "paused": stored.is_paused_upon_creation in (None, True),
        "first": first_runs(timetable, earliest, latest),
        "needs": needs(stored.timetable),
        "outlets": sorted({outlet.uri for outlet in outlets if hasattr(outlet, "uri")}),
        "dagrun_timeout": plain(stored.dagrun_timeout),
        "max_active_tasks": stored.max_active_tasks,
        "edges": {task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks},
        "settings": {task.task_id: harmless_settings_of(task) for task in dag.tasks},
    }


def errors_in_storing(dags, sql):
    """Some DAGs import and serialize, and are refused only by the database."""
    sql.empty()
    installation = adapter.Installation(BaseExecutor())
    try:
        with create_session() as session:
            return installation.store([installation.serialize(dag)[0] for dag in dags], session)
    except Exception as problem:
        return [repr(problem)]


def load(path, sql=None):
    settings.DAGS_FOLDER = str(path.parent)  # Airflow 3 drops an error in a file outside it.
    bag = DagBag(path)
    dags, errors = {}, [str(error) for error in bag.import_errors.values()]
    for dag_id, dag in bag.dags.items():
        if getattr(dag, "parent_dag", None):
            continue
        try:
            dags[dag_id] = facts_of(dag)
        except Exception as problem:
            errors.append(repr(problem))
    if sql and dags and not errors:
        errors = errors_in_storing([bag.dags[dag_id] for dag_id in dags], sql)
    return {"dags": dags, "errors": errors}


def load_safely(path, sql):
    replaces_names = path.name.startswith("replaced_")
    # Airflow's connection to the database does not survive a fork, so these are not stored.
    return apart(lambda: load(path)) if replaces_names else load(path, sql)


def main(now, output, *folders):
    sql = Database()
    plugins_manager.ensure_plugins_loaded()
    # Airflow 3 would ask a running server. No variable is set.
    Variable.get = lambda key, default_var=None, deserialize_json=False: default_var
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    with time_machine.travel(datetime.fromisoformat(now), tick=False):
        Path(output).write_text(json.dumps({str(path): load_safely(path, sql) for path in paths}))


if __name__ == "__main__":
    main(*sys.argv[1:])
