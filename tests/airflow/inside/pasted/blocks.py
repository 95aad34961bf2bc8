"""Imports Python, looks up settings, and renders templates inside tasks that Airflow is running."""

from collections.abc import Callable
from configparser import ConfigParser
from datetime import UTC, datetime, timedelta
from functools import partial

import time_machine
from airflow.configuration import conf

from ..database import Database
from ..files import DagFile
from .live import play

STAGE = """
from datetime import datetime
from airflow import DAG
from airflow.operators.python import PythonOperator
from tests.airflow.inside.pasted.blocks import render_all
try:
    from airflow.sdk import Asset
except ImportError:
    from airflow.datasets import Dataset as Asset

for name, schedule, outlets in [("early", "0 6 * * *", [Asset("a")]), ("late", [Asset("a")], [])]:
    with DAG(name, schedule=schedule, start_date=datetime(2025, 1, 1), catchup=False):
        PythonOperator(task_id="render", python_callable=render_all, outlets=outlets)
"""
NOW = datetime(2025, 1, 2, 7, tzinfo=UTC)
EVENTS = [
    {"do": "deploy", "source": STAGE},
    {"do": "unpause", "dag_id": "late"},
    {"do": "unpause", "dag_id": "early"},
    {"do": "trigger", "dag_id": "early"},
]
# By the type of run that they wait for: the job's key, and what to do with the task's context.
_waiting: dict[str, list[tuple[str, Callable]]] = {"scheduled": [], "manual": [], "asset": []}
_problems: dict[str, str | None] = {}


def problems(sql: Database, jobs: dict[str, dict]) -> dict[str, str | None]:
    take = {"python": _python, "import": _python, "template": _template, "settings": _settings}
    with time_machine.travel(NOW, tick=False):
        for key, job in jobs.items():
            _problems[key] = None
            _attempt(key, partial(take[job["kind"]], key, job["text"]))
    # From 3.3, an update must come after its consumer was deployed, and not at that instant.
    times = (NOW + timedelta(minutes=step) for step in range(len(EVENTS)))
    play(sql, [event | {"at": at.isoformat()} for event, at in zip(EVENTS, times, strict=True)])
    if missed := [run_type for run_type, left in _waiting.items() if left]:
        raise RuntimeError(f"no task ran in a run of these types: {missed}")
    return _problems


def render_all(**context) -> None:
    run_type = next(name for name in _waiting if name in _run_type(context))
    while _waiting[run_type]:
        key, render = _waiting[run_type].pop()
        _attempt(key, partial(render, context))


def _run_type(context: dict) -> str:
    return str(context["dag_run"].run_type).lower().replace("dataset", "asset")


def _attempt(key: str, action: Callable) -> None:
    try:
        action()
    except Exception as problem:
        _problems[key] = repr(problem)[-400:]


def _python(key: str, source: str) -> None:
    dags = DagFile(source, None, {}).dags.values()
    if not dags:  # The DagBag may not even have opened it.
        exec(source, {"__name__": "pasted"})
    for dag in dags:
        on_assets = type(dag.timetable).__name__.startswith(("AssetTrig", "DatasetTrig"))
        for task in dag.tasks:
            _waiting["asset" if on_assets else "scheduled"].append((key, partial(_fields, task)))


def _fields(task, context: dict) -> None:
    own = {"dag": task.dag, "task": task, "params": task.params}
    for name in task.template_fields:
        if name not in ("op_args", "op_kwargs"):  # These hold the results of other tasks.
            task.render_template(getattr(task, name), context | own)


def _template(key: str, text: str) -> None:
    def render(context: dict) -> None:
        if context["task"].render_template(text, context).strip() in ("", "None"):
            raise ValueError("it gives nothing")

    _waiting["asset" if "triggering_" in text else "scheduled"].append((key, render))
    if "run_after" in text:  # It is offered for a run without a date.
        _waiting["manual"].append((key, render))


def _settings(_key: str, text: str) -> None:
    settings = ConfigParser()
    settings.read_string(text)
    for section in settings.sections():
        for name, value in settings[section].items():
            option = conf.configuration_description[section]["options"][name]
            if option["type"] == "boolean" and value.lower() not in ("true", "false"):
                raise ValueError(f"{name} cannot be {value}")
