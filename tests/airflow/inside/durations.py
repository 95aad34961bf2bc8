"""What the scenario has said about how long tasks take, and how they end."""

from datetime import timedelta
from typing import NamedTuple

from .tries import Key


class Work(NamedTuple):
    said: int = -1  # The place of its event in the scenario.
    duration: timedelta = timedelta()
    state: str = "success"


class Durations:
    def __init__(self) -> None:
        self.of_tasks: dict[tuple[str, str], Work] = {}  # From `task_takes`.
        self.of_dags: dict[str, Work] = {}  # From `runs_take`.
        self._of_runs: dict[tuple[str, str], Work] = {}  # What held when each run started.

    def begin_run(self, dag_id: str, run_id: str) -> None:
        self._of_runs[dag_id, run_id] = self.of_dags.get(dag_id, Work())

    def keep_only(self, running: set[tuple[str, str]]) -> None:
        for run in self._of_runs.keys() - running:
            del self._of_runs[run]
        for run in running - self._of_runs.keys():
            self.begin_run(*run)

    def of(self, key: Key, task) -> Work:
        """Of two statements that apply, the later holds."""
        own = self.of_tasks.get((key.dag_id, key.task_id), Work())
        if task.upstream_task_ids:
            return own
        # A run that the scheduler is starting just now has not been noted yet.
        return max(own, self._of_runs.get(key[:2]) or self.of_dags.get(key.dag_id, Work()))
