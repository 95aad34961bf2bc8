"""The parts of Airflow 2 that the replay drives."""

from functools import cache
from inspect import unwrap
from types import SimpleNamespace

import flask
from airflow import plugins_manager
from airflow.api_connexion.endpoints import dag_endpoint, dag_run_endpoint, dataset_endpoint
from airflow.api_connexion.exceptions import NotFound
from airflow.jobs.job import Job
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import DAG, BaseOperator, DagBag, TaskInstance
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.context import OutletEventAccessors
from airflow.utils.session import create_session
from connexion import ProblemException

LOGICAL_DATE = "execution_date"
# No column stores these two.
RUN_AFTER = "NULL"
AT_LIMIT = "0"
QUEUED_UPDATES = "SELECT * FROM dataset_dag_run_queue"
CONSUMED_UPDATES = """
    SELECT dag_run_id, uri FROM dagrun_dataset_event
    JOIN dataset_event ON dataset_event.id = event_id JOIN dataset ON dataset.id = dataset_id
"""
PERIODIC_WORK = (
    "SELECT 1 FROM dag_run JOIN dag USING (dag_id) WHERE is_paused AND state = 'running'"
)
REFUSALS = (ProblemException,)

APP = flask.Flask(__name__)


class Installation:
    def __init__(self) -> None:
        full = SimpleNamespace(slots_available=0, send_callback=lambda request: None)
        job = Job(executor=full)
        job.executors = [full]
        self.scheduler = SchedulerJobRunner(job)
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
        """The form that the database is given, and its hash."""
        return dag, SerializedDagModel(dag).dag_hash

    def store(self, dags, session) -> None:
        for dag in dags:
            SerializedDagModel.write_dag(dag, session=session)
            self.scheduler.dagbag.dags.pop(dag.dag_id, None)
        self.plan(dags, session)

    def plan(self, dags, session) -> None:
        """The part of a parse that works out each DAG's next run."""
        DAG.bulk_write_to_db(dags, session=session)

    def periodic_jobs(self) -> None:
        self.scheduler._update_dag_run_state_for_paused_dags()

    def update_outlets(self, task, run_id, session) -> None:
        instance = TaskInstance(task, run_id=run_id)
        instance._register_dataset_changes(events=OutletEventAccessors(), session=session)

    def ds(self, run, session):
        instance = TaskInstance(_any_task(run.dag_id), run_id=run.run_id)
        instance.dag_run = run
        return instance.get_template_context(session)["ds"]

    def set_paused(self, dag_id, paused) -> None:
        _request(dag_endpoint.patch_dag, {"is_paused": paused}, dag_id=dag_id)

    def trigger(self, dag_id, logical_date) -> None:
        body = {"logical_date": logical_date.isoformat()} if logical_date else {}
        _request(dag_run_endpoint.post_dag_run, body, dag_id=dag_id)

    def clear(self, dag_id, run_id) -> None:
        _request(
            dag_run_endpoint.clear_dag_run, {"dry_run": False}, dag_id=dag_id, dag_run_id=run_id
        )

    def asset_event(self, uri) -> None:
        _request(dataset_endpoint.create_dataset_event, {"dataset_uri": uri})

    def backfill(self, dag_id, first, last) -> None:
        raise NotFound("Airflow 2's API has no backfills")


@cache
def _any_task(dag_id):
    return BaseOperator(task_id="any", dag=DAG(dag_id, schedule=None))


def _request(endpoint, body, **arguments) -> None:
    """Call an endpoint beneath its decorators, which check the login and write the audit log."""
    with APP.test_request_context(json=body), create_session() as session:
        unwrap(endpoint)(**arguments, session=session)
