"""Airflow's own parser, which works out each DAG's next run again and again.

Most of a parse goes on fetching the DAG's runs. While those are as they were, only the step that
reads the clock is repeated, with the arguments that Airflow gave it.
"""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import partial
from typing import NamedTuple

from airflow.models import DagModel
from airflow.utils.session import create_session

from .calls import around
from .database import Database, stored
from .files import DagFile, ImportFailed
from .installed import MAJOR

PLANNED = [name for name in DagModel.__table__.columns.keys() if name.startswith("next_dagrun")]  # noqa: SIM118


class Calculation(NamedTuple):
    row: DagModel
    repeat: Callable[[], None]


_latest: dict[str, Calculation] = {}  # By DAG.


@around(DagModel, "calculate_dagrun_date_fields")
def _(calculate, row, *arguments, **keywords):
    repeat = partial(calculate, row, *arguments, **keywords)
    _latest[row.dag_id] = Calculation(row, repeat)
    repeat()


class Parse(NamedTuple):
    runs: list
    plan: list
    calculation: Calculation | None  # Before 3.2, none is made for a DAG at its limit.


class Parser:
    def __init__(self, sql: Database, files: dict[str, DagFile], scheduler) -> None:
        self.sql = sql
        self.files = files
        self.scheduler = scheduler
        self._parses: dict[str, Parse] = {}

    def deploy(self, source: str, path: str | None, modules: dict[str, str] | None) -> None:
        file = DagFile(source, path, modules or {})
        self._store(list(file.serialized.values()))
        self.files |= dict.fromkeys(file.dags, file)
        for dag_id in file.dags:
            self._parses.pop(dag_id, None)

    def parse(self, dag_ids: Collection[str]) -> None:
        moving = [dag_id for dag_id in dag_ids if self.files[dag_id].reads_clock]
        for file in {self.files[dag_id] for dag_id in moving}:
            file.load()
        if moving:
            self._store(self._serialized(moving))
        fixed = [dag_id for dag_id in dag_ids if dag_id not in moving]
        if changed := [dag_id for dag_id in fixed if not self._repeat(dag_id)]:
            _latest.clear()
            with create_session() as session:
                self.scheduler.installation.plan(self._serialized(changed), session)
            for dag_id in changed:
                self._remember(dag_id, _latest.get(dag_id))

    def _serialized(self, dag_ids: list[str]) -> list:
        return [self.files[dag_id].serialized[dag_id] for dag_id in dag_ids]

    def _store(self, serialized: list) -> None:
        with create_session() as session:
            if errors := self.scheduler.installation.store(serialized, session):
                raise ImportFailed(*errors)
        if MAJOR > 2:
            # Versions are told apart by when they were made, and our clock stands still.
            for table in ("serialized_dag", "dag_version"):
                self.sql(
                    f"UPDATE {table} SET created_at = printf('2000-01-01 00:00:00.%06d', rowid)"
                )
        self.scheduler.note_new_dags()

    def _inputs(self, dag_id: str) -> tuple[list, list]:
        return (
            self.sql("SELECT id, state, run_type, logical FROM run WHERE dag_id = ?", dag_id),
            self.sql("SELECT due, next_run, at_limit FROM plan WHERE dag_id = ?", dag_id),
        )

    def _remember(self, dag_id: str, calculation: Calculation | None) -> None:
        self._parses[dag_id] = Parse(*self._inputs(dag_id), calculation)

    def _repeat(self, dag_id: str) -> bool:
        """Parse cheaply, if only the clock has moved since the last parse."""
        last = self._parses.get(dag_id)
        if not last or (last.runs, last.plan) != self._inputs(dag_id):
            return False
        if calculation := last.calculation:
            calculation.repeat()
            values = (getattr(calculation.row, name) for name in PLANNED)
            self.sql(
                f"UPDATE dag SET {', '.join(f'{name} = ?' for name in PLANNED)} WHERE dag_id = ?",
                *(stored(value) if isinstance(value, datetime) else value for value in values),
                dag_id,
            )
            self._remember(dag_id, calculation)
        return True
