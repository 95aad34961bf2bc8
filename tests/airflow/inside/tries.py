"""Counts the tries that begin. Each release numbers them in its own way, and dates them so too."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

from .database import Database


class Key(NamedTuple):
    """Names a task instance."""

    dag_id: str
    run_id: str
    task_id: str

    @classmethod
    def of(cls, instance) -> "Key":
        return cls(instance.dag_id, instance.run_id, instance.task_id)


class Tries:
    def __init__(self, sql: Database) -> None:
        self.sql = sql
        self.started: dict[Key, datetime] = {}  # The latest try, unless it has been cleared.
        self.released: set[Key] = set()  # By the scheduler's last turn.
        self._numbers: dict[Key, set[int]] = defaultdict(set)

    def count(self, key: Key) -> int:
        return len(self._numbers[key])

    def begin(self, key: Key, try_number: int) -> None:
        """A task that only goes on, after a reschedule or a deferral, keeps its number."""
        if try_number not in self._numbers[key]:
            self._numbers[key].add(try_number)
            self.started[key] = datetime.now(UTC)

    def note_shortcuts(self) -> None:
        """Count the tries that the scheduler has ended or deferred without a worker."""
        query = """
            SELECT try_number FROM task WHERE (dag_id, run_id, task_id) = (?, ?, ?)
            AND state IN ('success', 'deferred')
        """
        for key in self.released:
            for (try_number,) in self.sql(query, *key):
                self.begin(key, try_number)
        self.released.clear()

    def note_cleared(self) -> None:
        for row in self.sql("SELECT dag_id, run_id, task_id FROM task WHERE state IS NULL"):
            self.started.pop(Key(*row), None)
