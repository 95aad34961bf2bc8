"""Airflow's SQLite database: on the replay's clock, quick, and emptied between scenarios."""

import os
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from airflow import settings
from airflow.utils import db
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


class Database:
    def __init__(self) -> None:
        engine = settings.engine
        if not EMPTY.exists():
            db.initdb()
            draft = EMPTY.with_suffix(f".{os.getpid()}")
            with closing(sqlite3.connect(engine.url.database)) as fresh:
                fresh.execute("VACUUM INTO ?", [str(draft)])
            draft.replace(EMPTY)
        settings.Session.remove()
        engine.dispose()
        # Airflow 2 would open the file anew, and so read the whole schema, for every session.
        engine.pool = QueuePool(engine.pool._creator, _dispatch=engine.pool.dispatch)
        event.listen(engine, "connect", _prepare)
        self._connection = sqlite3.connect(engine.url.database, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        _prepare(self._connection)

    def empty(self) -> None:
        settings.Session.remove()
        with closing(sqlite3.connect(EMPTY)) as template:
            template.backup(self._connection)

    def __call__(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self._connection.execute(sql, values).fetchall()
