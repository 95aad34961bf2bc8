"""The replay's Airflow, in which every task runs its own code and people can type commands."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import datetime
from functools import cache
from io import StringIO
from pathlib import Path
from shutil import rmtree
from unittest.mock import patch

import time_machine
from airflow.cli.cli_parser import get_parser

from .. import operators
from ..clockwork import Clockwork
from ..database import Database, read
from ..files import DAGS
from ..installed import MAJOR, worker
from ..story import Story

os.environ["AIRFLOW__DATABASE__CHECK_MIGRATIONS"] = "False"  # Each command would, and slowly.
if MAJOR > 2:  # Before 3.3, each task would build an execution API of its own.
    worker.supervisor.in_process_api_server = cache(worker.supervisor.in_process_api_server)


class Rejected(Exception):
    """A command ended with a status other than 0."""


@contextmanager
def terminal() -> Iterator[StringIO]:
    """Its user says yes to every question."""
    output = StringIO()
    try:
        with redirect_stdout(output), redirect_stderr(output), patch("sys.stdin", StringIO("y\n")):
            yield output
    except SystemExit as end:
        if end.code:
            last_line = output.getvalue().strip().rpartition("\n")[2]
            raise Rejected(f"exit with {end.code}: {last_line}") from None


def type_in(command: str) -> str:
    with terminal() as output:
        arguments = get_parser().parse_args(shlex.split(command)[1:])
        arguments.func(arguments)
    return output.getvalue()


class LiveStory(Story):
    def _act(self, index: int, event: dict) -> None:
        match event["do"]:
            case "command":
                type_in(event["text"])
            case "write":
                Path(event["path"]).touch()
            case "wait":
                pass
            case _:
                super()._act(index, event)


@contextmanager
def after(sql: Database, events: list[dict], is_live: bool = True) -> Iterator[LiveStory]:
    """A fresh Airflow, with its clock stopped at the last of these events."""
    sql.empty()
    rmtree(DAGS, ignore_errors=True)  # Some of Airflow 2's commands read every file there.
    with (
        time_machine.travel(datetime.fromisoformat(events[0]["at"]), tick=False) as clock,
        patch.object(operators, "is_played", lambda _task: is_live),
    ):
        story = LiveStory(Clockwork(sql, clock))
        for index, event in enumerate(events):
            story.apply(index, event)
        if failed := story.refused + story.import_failed:
            raise Rejected(f"Airflow did not accept {events[failed[0]]}")
        yield story


def play(sql: Database, events: list[dict]) -> list[dict]:
    """Each run, with the text that its tasks returned. A shell command returns its last line."""
    with after(sql, events):
        return [
            {
                "state": run["state"],
                "ended_at": run["end_date"] and read(run["end_date"]).isoformat(),
                "said": _said(sql, run["run_id"]),
            }
            for run in sql("SELECT * FROM dag_run ORDER BY id")
        ]


def _said(sql: Database, run_id: str) -> list[str]:
    table = "xcom"
    if sql("PRAGMA table_info(xcom_v2)"):  # From 3.4.
        table = "xcom_v2 JOIN task_instance ON task_instance.id = task_instance_id"
    rows = sql(f"SELECT value FROM {table} WHERE run_id = ? AND key = 'return_value'", run_id)
    values = (json.loads(value) for (value,) in rows)
    return [value for value in values if isinstance(value, str)]
