"""Airflow 2's parser and REST API, as the replay drives them."""

from functools import cache
from importlib import import_module
from inspect import unwrap

import flask
from airflow import plugins_manager
from airflow.jobs.job import Job
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import DAG, BaseOperator, DagBag, TaskInstance
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.session import create_session
from connexion import ProblemException

REFUSALS = (ProblemException,)

APP = flask.Flask(__name__)


class Installation:
    def __init__(self, executor) -> None:
        self.scheduler = SchedulerJobRunner(Job(executor=executor))
        APP.dag_bag = self.scheduler.dagbag

    @staticmethod
    def forget_plugins() -> None:
        plugins_manager.plugins = plugins_manager.timetable_classes = None
        plugins_manager.loaded_plugins.clear()

    @staticmethod
    def bag(path):
        plugins_manager.ensure_plugins_loaded()
        return DagBag(path, include_examples=False)

    @staticmethod
    def serialize(dag):
        """The form that the database is given, and a value that changes with it."""
        return dag, SerializedDagModel(dag).dag_hash

    def store(self, dags, session) -> list[str]:
        """Write parsed DAGs to the database. Returns any import errors."""
        for dag in dags:
            SerializedDagModel.write_dag(dag, session=session)
            self.scheduler.dagbag.dags.pop(dag.dag_id, None)
        self.plan(dags, session)
        return []

    def plan(self, dags, session) -> None:
        """The part of a parse that works out each DAG's next run."""
        DAG.bulk_write_to_db(dags, session=session)

    def scheduled_dag(self, run, session):
        """The DAG as the scheduler sees it for this run."""
        return self.scheduler.dagbag.get_dag(run.dag_id, session=session)

    def ds(self, run, session):
        instance = TaskInstance(_any_task(run.dag_id), run_id=run.run_id)
        instance.dag_run = run
        return instance.get_template_context(session)["ds"]

    def patch_dag(self, dag_id, **body) -> None:
        _request("dag", "patch_dag", body, dag_id=dag_id)

    def trigger(self, dag_id, logical_date, **body) -> None:
        if logical_date:
            body["logical_date"] = logical_date.isoformat()
        _request("dag_run", "post_dag_run", body, dag_id=dag_id)

    def clear_run(self, dag_id, run_id) -> None:
        _request("dag_run", "clear_dag_run", {"dry_run": False}, dag_id=dag_id, dag_run_id=run_id)

    def clear_task(self, dag_id, run_id, task_id) -> None:
        """As the web page does. The REST endpoint loses its change to a task that is running."""
        dag = APP.dag_bag.get_dag(dag_id)
        if not (run := dag.get_dagrun(run_id=run_id)):
            raise ProblemException(404, "no such run")
        part = dag.partial_subset([task_id], include_downstream=True, include_upstream=False)
        date = run.execution_date
        part.clear(task_ids=list(part.task_dict), start_date=date, end_date=date)

    def mark(self, dag_id, run_id, task_id, state) -> None:
        task = {"dag_id": dag_id, "dag_run_id": run_id, "task_id": task_id}
        body = {"dry_run": False, "new_state": state}
        _request("task_instance", "patch_task_instance", body, **task)

    def asset_event(self, uri, **body) -> None:
        _request("dataset", "create_dataset_event", {"dataset_uri": uri, **body})

    def backfill(self, dag_id, first, last) -> None:
        raise ProblemException(404, "Airflow 2's API has no backfills")


@cache
def _any_task(dag_id):
    return BaseOperator(task_id="any", dag=DAG(dag_id, schedule=None))


def _request(subject, endpoint, body, **arguments) -> None:
    """Call an endpoint beneath its decorators, which check the login and write the audit log."""
    module = import_module(f"airflow.api_connexion.endpoints.{subject}_endpoint")
    with APP.test_request_context(json=body), create_session() as session:
        unwrap(getattr(module, endpoint))(**arguments, session=session)
