"""Applies a scenario's events to real Airflow, and reports what its database holds at each stop."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import time_machine
from airflow.models import DagRun, Pool
from airflow.utils.session import create_session

from .clockwork import Clockwork
from .database import Database, read, stored
from .durations import Work
from .files import ImportFailed, install_plugins
from .installed import adapter
from .tries import Key

RANDOM_SUFFIX = re.compile(r"(?<=_)[A-Za-z0-9]{8}$")


def replay(
    sql: Database, events: list[dict], plugins: dict[str, str], stops: list[dict]
) -> list[dict]:
    """One checkpoint for each stop, which says how many events precede it and what time it is."""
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
            self._act(index, event)
        except adapter.REFUSALS:
            self.refused.append(index)
        except ImportFailed:
            self.import_failed.append(index)
        self.airflow.settle()

    def _act(self, index: int, event: dict) -> None:
        api, durations = self.airflow.installation, self.airflow.workers.durations
        dag_id, task_id = event.get("dag_id"), event.get("task_id")
        logical_date = event.get("logical_date") and _instant(event["logical_date"])
        partition = {key: event[key] for key in ["partition_key"] if event.get(key) is not None}
        match event["do"]:
            case "deploy":
                self.airflow.parser.deploy(event["source"], event.get("path"), event.get("modules"))
            case "pause" | "unpause" as action:
                api.patch_dag(dag_id, is_paused=action == "pause")
            case "drain":
                api.patch_dag(dag_id, scheduling_state="draining")
            case "trigger":
                api.trigger(dag_id, logical_date=logical_date, **partition)
            case "clear":
                self._clear(dag_id, self._run_id(event), task_id)
            case "mark":
                api.mark(dag_id, self._run_id(event), task_id, event["state"])
                self.airflow.scheduler.has_interfered = True
            case "asset_event":
                api.asset_event(event["uri"], **partition)
            case "backfill":
                api.backfill(dag_id, _instant(event["from"]), _instant(event["to"]))
            case "pool":
                Pool.create_or_update_pool(event["name"], event["slots"], "", False)
            case "runs_take":
                durations.of_dags[dag_id] = _work(index, event)
            case "task_takes":
                durations.of_tasks[dag_id, task_id] = _work(index, event)
            case "scheduler_down" | "scheduler_up" as action:
                self.airflow.is_up = action == "scheduler_up"
            case other:
                raise ValueError(f"the replay does not know the action {other!r}")

    def _run_id(self, event: dict) -> str:
        if run_id := event.get("run_id"):
            beginning = run_id.removesuffix("…")
            test = "run_id = ?" if beginning == run_id else "instr(run_id, ?) = 1"
            value = beginning
        else:
            test, value = "logical = ?", stored(_instant(event["logical_date"]))
        query = f"SELECT run_id FROM run WHERE dag_id = ? AND {test} ORDER BY id"
        rows = self.sql(query, event["dag_id"], value)
        return rows[0]["run_id"] if rows else "no such run"

    def _clear(self, dag_id: str, run_id: str, task_id: str | None) -> None:
        api = self.airflow.installation
        if task_id:
            api.clear_task(dag_id, run_id, task_id)
        else:
            api.clear_run(dag_id, run_id)
        self.airflow.workers.durations.begin_run(dag_id, run_id)

    def checkpoint(self) -> dict:
        updates, tasks = defaultdict(list), defaultdict(list)
        for row, uri in self.sql("SELECT * FROM consumed"):
            updates[row].append(uri)
        for task in self.sql("SELECT * FROM task ORDER BY task_id"):
            tasks[task["dag_id"], task["run_id"]].append(self._describe_task(task))
        return {
            "runs": [
                self._describe(run, updates[run["id"]], tasks[run["dag_id"], run["run_id"]])
                for run in self.sql("SELECT * FROM run")
            ],
            "paused": {key: bool(on) for key, on in self.sql("SELECT dag_id, is_paused FROM dag")},
            "refused": list(self.refused),
            "import_failed": list(self.import_failed),
        }

    def _describe(self, run, updates: list[str], tasks: list[dict]) -> dict:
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
            "has_tasks": bool(tasks),
            "tasks": tasks,
            "partition_key": run["partition"],
            "updates": sorted(updates),
        }

    def _describe_task(self, task) -> dict:
        key, tries = Key(*(task[name] for name in Key._fields)), self.airflow.workers.tries
        has_ended = task["state"] in ("success", "failed")
        return {
            "task_id": task["task_id"],
            "state": task["state"],
            "tries": tries.count(key),
            "started_at": tries.started[key].isoformat() if key in tries.started else None,
            "ended_at": read(task["end_date"]).isoformat() if has_ended else None,
        }

    def _template_ds(self, run) -> str | None:
        """`ds` as a task of this run would see it."""
        if run["id"] not in self._ds:
            with create_session() as session:
                stored_run = session.get(DagRun, run["id"])
                self._ds[run["id"]] = self.airflow.installation.ds(stored_run, session)
                session.rollback()
        return self._ds[run["id"]]


def _work(index: int, event: dict) -> Work:
    return Work(index, timedelta(seconds=event["seconds"]), event.get("state", "success"))


def _instant(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)
