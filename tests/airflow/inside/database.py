"""Airflow's SQLite database: on the replay's clock, quick, and emptied between scenarios."""

import os
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from airflow import settings
from sqlalchemy import event
from sqlalchemy.pool import QueuePool

EMPTY = Path(sys.prefix) / "empty.db"


def stored(at: datetime) -> str:
    """An instant as the database holds it."""
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"


def read(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None


def _prepare(connection: sqlite3.Connection, _record: object = None) -> None:
    # The scheduler asks the database for the time, which time-machine does not reach.
    connection.create_function("current_timestamp", 0, lambda: stored(datetime.now(UTC)))
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("PRAGMA journal_mode = WAL")


def _make_empty(path: str) -> None:
    from airflow.utils import db  # Slow to import, and needed once for each environment.

    db.initdb()
    draft = EMPTY.with_suffix(f".{os.getpid()}")
    with closing(sqlite3.connect(path)) as fresh:
        fresh.execute("VACUUM INTO ?", [str(draft)])
    draft.replace(EMPTY)


class Database:
    """Call it with SQL. The views `plan`, `run`, `task` and others read alike on every release."""

    def __init__(self) -> None:
        engine = settings.engine
        if not EMPTY.exists():
            _make_empty(engine.url.database)
        settings.Session.remove()
        engine.dispose()
        # Airflow 2 would open the file anew, and so read the whole schema, for every session.
        engine.pool = QueuePool(
            engine.pool._creator, max_overflow=-1, _dispatch=engine.pool.dispatch
        )
        engine.dispose = lambda *_, **__: None
        event.listen(engine, "connect", _prepare)
        self._connection = sqlite3.connect(engine.url.database, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        _prepare(self._connection)
        self.empty()
        for name, query in self._views().items():
            self(f"CREATE TEMP VIEW {name} AS {query}")

    def _views(self) -> dict[str, str]:
        def column(table: str, *names: str, otherwise: str = "NULL") -> str:
            present = self._columns(table)
            return next((name for name in names if name in present), otherwise)

        asset = "asset" if self._columns("asset") else "dataset"
        waiting = f"SELECT target_dag_id FROM {asset}_dag_run_queue"
        if self._columns("asset_partition_dag_run"):
            waiting += """ UNION ALL SELECT target_dag_id FROM asset_partition_dag_run
                WHERE created_dag_run_id IS NULL"""
        backfills = "SELECT id FROM backfill WHERE completed_at IS NULL"
        return {
            "plan": f"""
                SELECT dag_id, is_paused, next_dagrun_create_after AS due,
                coalesce(next_dagrun, next_dagrun_create_after) AS next_run,
                {column("dag", "exceeds_max_non_backfill", otherwise="0")} AS at_limit,
                {column("dag", "is_draining", otherwise="0")} AS draining FROM dag""",
            "run": f"""
                SELECT *, {column("dag_run", "logical_date", "execution_date")} AS logical,
                {column("dag_run", "run_after")} AS after,
                {column("dag_run", "partition_key")} AS partition FROM dag_run""",
            # From 3.4, earlier tries keep their rows.
            "task": f"""
                SELECT rowid AS row, * FROM task_instance
                WHERE {column("task_instance", "working_set", otherwise="1")}""",
            "consumed": f"""
                SELECT dag_run_id, uri FROM dagrun_{asset}_event
                JOIN {asset}_event AS event ON event.id = event_id
                JOIN {asset} ON {asset}.id = {asset}_id""",
            "update_event": f"SELECT id FROM {asset}_event",
            "waiting_update": waiting,
            "open_backfill": backfills if self._columns("backfill") else "SELECT 1 WHERE 0",
        }

    def _columns(self, table: str) -> set[str]:
        return {row["name"] for row in self(f"PRAGMA table_info({table})")}

    def empty(self) -> None:
        settings.Session.remove()
        with closing(sqlite3.connect(EMPTY)) as template:
            template.backup(self._connection)

    def __call__(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self._connection.execute(sql, values).fetchall()
