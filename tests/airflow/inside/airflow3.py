"""Airflow 3's parser and REST API, as the replay drives them."""

import json
from functools import cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import get_type_hints
from uuid import uuid4

from airflow import plugins_manager, settings
from airflow.api_fastapi.common.dagbag import create_dag_bag
from airflow.dag_processing import collection, processor
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.jobs.job import Job
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models.asset import AssetModel
from airflow.sdk import DAG, BaseOperator
from airflow.sdk.api.datamodels._generated import DagRun, TIRunContext
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance
from airflow.serialization import serialized_objects
from airflow.utils.session import create_session
from fastapi import HTTPException
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from .calls import call

# The API turns a broken unique constraint into "409 Conflict".
REFUSALS = (HTTPException, RequestValidationError, IntegrityError)

BUNDLE = {"bundle_name": "dags-folder", "bundle_version": None}
ANY_TASK = BaseOperator(task_id="any", dag=DAG("any"))
USER = SimpleNamespace(get_name=lambda: "replay", get_display_name=lambda: "replay")
DagBag = getattr(processor, "BundleDagBag", None) or processor.DagBag
Serialization = getattr(processor, "DagSerialization", None) or processor.SerializedDAG


class ParsedDag(serialized_objects.LazyDeserializedDAG):
    # Airflow builds the timetable anew a dozen times in each parse, which doubles its cost.
    timetable = cached_property(serialized_objects.LazyDeserializedDAG.timetable.fget)


class Installation:
    def __init__(self, executor) -> None:
        job = Job()
        job.executors = [executor]  # Before 3.2, the scheduler looks here.
        self.scheduler = call(SchedulerJobRunner, job=job, executors=[executor])
        self.api_bag = create_dag_bag()
        DagBundlesManager().sync_bundles_to_db()

    @staticmethod
    def forget_plugins() -> None:
        if hasattr(plugins_manager, "timetable_classes"):  # Before 3.2.
            plugins_manager.plugins = plugins_manager.timetable_classes = None
            plugins_manager.loaded_plugins.clear()
        for function in vars(plugins_manager).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()

    @staticmethod
    def bag(path):
        plugins_manager.ensure_plugins_loaded()
        place = {"dag_folder": path, "bundle_path": settings.DAGS_FOLDER}
        if hasattr(processor, "check_dag_file_stability"):  # From 3.2.
            return DagBag(**place, bundle_name=BUNDLE["bundle_name"])
        return DagBag(**place)

    @staticmethod
    def serialize(dag):
        """The form that the database is given, and a value that changes with it."""
        data = Serialization.to_dict(dag)
        return ParsedDag(data=data), json.dumps(data, sort_keys=True, default=str)

    def store(self, serialized, session) -> list[str]:
        """Write parsed DAGs to the database. Returns any import errors."""
        errors = {}
        found = {"dags": serialized, "import_errors": errors, "warnings": set()}
        write = collection.update_dag_parsing_results_in_db
        call(write, **BUNDLE, **found, parse_duration=None, session=session)
        # A version that no task has used is rewritten under its old id.
        self.scheduler.scheduler_dag_bag._dags.clear()
        self.api_bag = create_dag_bag()
        return list(errors.values())

    def plan(self, serialized, session) -> None:
        """The part of a parse that works out each DAG's next run."""
        operation = collection.DagModelOperation({dag.dag_id: dag for dag in serialized}, **BUNDLE)
        rows = operation.find_orm_dags(session=session)
        update = collection.DagModelOperation.update_dags
        call(update, self=operation, orm_dags=rows, parse_duration=None, session=session)

    def scheduled_dag(self, run, session):
        """The DAG as the scheduler sees it for this run."""
        bag = self.scheduler.scheduler_dag_bag
        return (getattr(bag, "get_dag_for_run", None) or bag.get_dag)(run, session=session)

    def ds(self, run, session):
        known = {name: getattr(run, name, None) for name in DagRun.model_fields}
        instance = RuntimeTaskInstance.model_construct(
            id=uuid4(), dag_id=run.dag_id, run_id=run.run_id, task_id="any", task=ANY_TASK
        )
        instance._ti_context_from_server = TIRunContext.model_construct(
            dag_run=DagRun.model_construct(**known | {"consumed_asset_events": []}), max_tries=0
        )
        return instance.get_template_context().get("ds")

    def patch_dag(self, dag_id, **body) -> None:
        self._request("dags", "patch_dag", body, dag_id=dag_id)

    def trigger(self, dag_id, **body) -> None:
        self._request("dag_run", "trigger_dag_run", body, dag_id=dag_id)

    def clear_run(self, dag_id, run_id) -> None:
        body = {"dry_run": False}
        self._request("dag_run", "clear_dag_run", body, dag_id=dag_id, dag_run_id=run_id)

    def clear_task(self, dag_id, run_id, task_id) -> None:
        tasks = {"dag_run_id": run_id, "task_ids": [task_id], "include_downstream": True}
        body = tasks | {"dry_run": False, "only_failed": False}
        self._request("task_instances", "post_clear_task_instances", body, dag_id=dag_id)

    def mark(self, dag_id, run_id, task_id, state) -> None:
        task = {"dag_id": dag_id, "dag_run_id": run_id, "task_id": task_id}
        self._request("task_instances", "patch_task_instance", {"new_state": state}, **task)

    def asset_event(self, uri, **body) -> None:
        with create_session() as session:
            known = session.scalar(select(AssetModel.id).where(AssetModel.uri == uri))
        self._request("assets", "create_asset_event", {"asset_id": known or 0, **body})

    def backfill(self, dag_id, first, last) -> None:
        body = {"dag_id": dag_id, "from_date": first, "to_date": last}
        try:
            self._request("backfills", "create_backfill", body)
        except RuntimeError as problem:
            if "No runs to create" not in str(problem):
                raise
            raise HTTPException(500) from problem  # How 3.2 refuses an empty range.

    def _request(self, subject, endpoint, body, **arguments) -> None:
        """Call an endpoint with what FastAPI would give it."""
        module = import_module(f"airflow.api_fastapi.core_api.routes.public.{subject}")
        function = getattr(module, endpoint)
        types = get_type_hints(function)
        (name,) = types.keys() & {"body", "patch_body", "backfill_request"}
        try:
            arguments[name] = types[name](**body)
        except ValidationError as problem:
            raise RequestValidationError(problem.errors()) from problem
        with create_session(scoped=False) as session:
            if "resolver" in types:
                arguments["resolver"] = types["resolver"](self.api_bag, session)
            request = SimpleNamespace(headers={})
            given = {"dag_bag": self.api_bag, "user": USER, "request": request, "update_mask": None}
            call(function, **arguments, **given, session=session)
