"""Applies a scenario's events to real Airflow, and reports what its database holds at each stop."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import time_machine
from airflow.models import DagRun
from airflow.utils.session import create_session

from .clockwork import Clockwork
from .database import Database, read, stored
from .files import ImportFailed, install_plugins
from .installed import adapter
from .workers import Work

RANDOM_SUFFIX = re.compile(r"(?<=\+00:00_)\w{8}$")


def replay(sql: Database, scenario: dict, plugins: dict[str, str], stops: list[dict]) -> list[dict]:
    """One checkpoint for each stop, which says how many events precede it and what time it is."""
    events = scenario["events"]
    sql.empty()
    install_plugins(plugins)
    start = min(_instant(text) for text in (stops[0]["now"], *(e["at"] for e in events)))
    with time_machine.travel(start, tick=False) as clock:
        story, applied, checkpoints = Story(Clockwork(sql, clock)), 0, []
        for stop in stops:
            for index in range(applied, stop["events"]):
                story.apply(index, events[index])
            applied = stop["events"]
            story.airflow.advance(_instant(stop["now"]))
            checkpoints.append(stop | story.checkpoint())
    return checkpoints


class Story:
    def __init__(self, airflow: Clockwork) -> None:
        self.airflow = airflow
        self.sql = airflow.sql
        self.refused: list[int] = []
        self.import_failed: list[int] = []
        self._ds: dict[int, str | None] = {}

    def apply(self, index: int, event: dict) -> None:
        self.airflow.advance(_instant(event["at"]))
        try:
            self._act(event)
        except adapter.REFUSALS:
            self.refused.append(index)
        except ImportFailed:
            self.import_failed.append(index)
        self.airflow.settle()

    def _act(self, event: dict) -> None:
        api, dag_id = self.airflow.installation, event.get("dag_id")
        logical_date = event.get("logical_date") and _instant(event["logical_date"])
        match event["do"]:
            case "deploy":
                self.airflow.deploy(event["source"])
            case "pause" | "unpause" as action:
                api.set_paused(dag_id, action == "pause")
            case "trigger":
                api.trigger(dag_id, logical_date)
            case "clear":
                query = "SELECT id, run_id FROM dag_run WHERE dag_id = ? AND {} = ?"
                query = query.format(adapter.LOGICAL_DATE)
                row, run_id = next(iter(self.sql(query, dag_id, stored(logical_date))), (0, ""))
                api.clear(dag_id, run_id)
                self.airflow.workers.abandon(row)
            case "asset_event":
                api.asset_event(event["uri"])
            case "backfill":
                api.backfill(dag_id, _instant(event["from"]), _instant(event["to"]))
            case "runs_take":
                work = Work(timedelta(seconds=event["seconds"]), event.get("state", "success"))
                self.airflow.workers.work[dag_id] = work
            case "scheduler_down" | "scheduler_up" as action:
                self.airflow.is_up = action == "scheduler_up"
            case other:
                raise ValueError(f"the replay does not know the action {other!r}")

    def checkpoint(self) -> dict:
        updates = defaultdict(list)
        for row, uri in self.sql(adapter.CONSUMED_UPDATES):
            updates[row].append(uri)
        runs = self.sql(f"""
            SELECT *, {adapter.LOGICAL_DATE} AS logical, {adapter.RUN_AFTER} AS after, EXISTS (
                SELECT * FROM task_instance AS task
                WHERE (task.dag_id, task.run_id) = (dag_run.dag_id, dag_run.run_id)
            ) AS has_tasks FROM dag_run
        """)
        return {
            "runs": [self._describe(run, updates[run["id"]]) for run in runs],
            "paused": {key: bool(on) for key, on in self.sql("SELECT dag_id, is_paused FROM dag")},
            "refused": list(self.refused),
            "import_failed": list(self.import_failed),
        }

    def _describe(self, run, updates: list[str]) -> dict:
        created_at, due = self.airflow.births[run["id"]]
        logical_date = read(run["logical"])
        instants = {
            "logical_date": logical_date,
            "data_interval_start": read(run["data_interval_start"]),
            "data_interval_end": read(run["data_interval_end"]),
            # Airflow 2 keeps a run's due time only until the run is made.
            "run_after": read(run["after"])
            or (due if run["run_type"] == "scheduled" else logical_date),
            "created_at": created_at,
            "started_at": read(run["start_date"]),
            "ended_at": read(run["end_date"]),
        }
        return {
            "dag_id": run["dag_id"],
            "run_id": RANDOM_SUFFIX.sub("…", run["run_id"]),
            "run_type": run["run_type"].replace("dataset", "asset"),
            **{key: at and at.isoformat() for key, at in instants.items()},
            "ds": self._template_ds(run),
            "state": run["state"],
            "has_tasks": bool(run["has_tasks"]),
            "updates": sorted(updates),
        }

    def _template_ds(self, run) -> str | None:
        """`ds` as a task of this run would see it."""
        if run["id"] not in self._ds:
            with create_session() as session:
                stored_run = session.get(DagRun, run["id"])
                self._ds[run["id"]] = self.airflow.installation.ds(stored_run, session)
                session.rollback()
        return self._ds[run["id"]]


def _instant(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)
