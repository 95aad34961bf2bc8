"""The parts of Airflow 3 that the replay drives."""

from functools import cached_property
from types import SimpleNamespace
from uuid import uuid4

from airflow import plugins_manager, settings
from airflow.api_fastapi.core_api.datamodels.assets import CreateAssetEventsBody
from airflow.api_fastapi.core_api.datamodels.backfills import BackfillPostBody
from airflow.api_fastapi.core_api.datamodels.dag_run import DAGRunClearBody, TriggerDAGRunPostBody
from airflow.api_fastapi.core_api.datamodels.dags import DAGPatchBody
from airflow.api_fastapi.core_api.routes.public import assets, backfills, dag_run, dags
from airflow.api_fastapi.execution_api.datamodels.taskinstance import DagRun, TIRunContext
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.dag_processing.collection import DagModelOperation
from airflow.dag_processing.dagbag import DagBag
from airflow.jobs.job import Job
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import TaskInstance
from airflow.models.asset import AssetModel
from airflow.models.serialized_dag import SerializedDagModel
from airflow.sdk import DAG, BaseOperator
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance, _build_asset_profiles
from airflow.serialization.definitions.dag import SerializedDAG
from airflow.serialization.serialized_objects import LazyDeserializedDAG
from airflow.utils.session import create_session
from fastapi import HTTPException
from fastapi.exceptions import RequestValidationError
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

LOGICAL_DATE = "logical_date"
RUN_AFTER = "run_after"
AT_LIMIT = "exceeds_max_non_backfill"
QUEUED_UPDATES = "SELECT * FROM asset_dag_run_queue"
CONSUMED_UPDATES = """
    SELECT dag_run_id, uri FROM dagrun_asset_event
    JOIN asset_event ON asset_event.id = event_id JOIN asset ON asset.id = asset_id
"""
PERIODIC_WORK = """
    SELECT 1 FROM dag_run JOIN dag USING (dag_id) WHERE is_paused AND state = 'running'
    UNION SELECT 1 FROM backfill WHERE completed_at IS NULL
"""
# The API turns a broken unique constraint into "409 Conflict".
REFUSALS = (HTTPException, RequestValidationError, IntegrityError)

BUNDLE = "dags-folder"
ANY_TASK = BaseOperator(task_id="any", dag=DAG("any"))
USER = SimpleNamespace(get_name=lambda: "replay")


class ParsedDag(LazyDeserializedDAG):
    # Airflow builds the timetable anew a dozen times in each parse, which doubles its cost.
    timetable = cached_property(LazyDeserializedDAG.timetable.fget)


class Installation:
    def __init__(self) -> None:
        full = SimpleNamespace(slots_available=0, send_callback=lambda request: None)
        self.scheduler = SchedulerJobRunner(Job(), executors=[full])
        self._bag = self.scheduler.scheduler_dag_bag
        DagBundlesManager().sync_bundles_to_db()

    @staticmethod
    def forget_plugins() -> None:
        plugins_manager._get_plugins.cache_clear()
        plugins_manager.get_timetables_plugins.cache_clear()

    @staticmethod
    def bag(path):
        plugins_manager.ensure_plugins_loaded()
        return DagBag(path, bundle_name=BUNDLE, bundle_path=settings.DAGS_FOLDER)

    @staticmethod
    def serialize(dag):
        """The form that the database is given, and its hash."""
        serialized = ParsedDag.from_dag(dag)
        return serialized, serialized.hash

    def store(self, serialized, session) -> None:
        SerializedDAG.bulk_write_to_db(BUNDLE, None, serialized, session=session)
        for dag in serialized:
            SerializedDagModel.write_dag(dag, BUNDLE, session=session)
        self._bag.clear_cache()

    def plan(self, serialized, session) -> None:
        """The part of a parse that works out each DAG's next run."""
        by_id = {dag.dag_id: dag for dag in serialized}
        operation = DagModelOperation(dags=by_id, bundle_name=BUNDLE, bundle_version=None)
        operation.update_dags(operation.find_orm_dags(session=session), None, session=session)

    def periodic_jobs(self) -> None:
        self.scheduler._update_dag_run_state_for_paused_dags()
        self.scheduler._mark_backfills_complete()

    def update_outlets(self, task, run_id, session) -> None:
        key = {"dag_id": task.dag_id, "task_id": task.task_id, "run_id": run_id}
        instance = session.scalar(select(TaskInstance).filter_by(**key))
        outlets = list(_build_asset_profiles(task.outlets))
        TaskInstance.register_asset_changes_in_db(instance, outlets, [], session=session)

    def ds(self, run, session):
        instance = RuntimeTaskInstance.model_construct(
            id=uuid4(), dag_id=run.dag_id, run_id=run.run_id, task_id="any", task=ANY_TASK
        )
        instance._ti_context_from_server = TIRunContext(
            dag_run=DagRun.model_validate(run), max_tries=0
        )
        return instance.get_template_context().get("ds")

    def set_paused(self, dag_id, paused) -> None:
        with create_session() as session:
            dags.patch_dag(dag_id, DAGPatchBody(is_paused=paused), session, update_mask=None)

    def trigger(self, dag_id, logical_date) -> None:
        body, request = (
            TriggerDAGRunPostBody(logical_date=logical_date),
            SimpleNamespace(headers={}),
        )
        with create_session() as session:
            dag_run.trigger_dag_run(dag_id, body, self._bag, USER, session, request)

    def clear(self, dag_id, run_id) -> None:
        body = DAGRunClearBody(dry_run=False)
        with create_session() as session:
            dag_run.clear_dag_run(dag_id, run_id, body, self._bag, session, USER)

    def asset_event(self, uri) -> None:
        with create_session() as session:
            known = session.scalar(select(AssetModel.id).where(AssetModel.uri == uri))
            assets.create_asset_event(CreateAssetEventsBody(asset_id=known or 0), session, USER)

    def backfill(self, dag_id, first, last) -> None:
        body = BackfillPostBody(dag_id=dag_id, from_date=first, to_date=last)
        with create_session(scoped=False) as session:
            backfills.create_backfill(body, USER, session)
