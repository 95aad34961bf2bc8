"""One task in one run, and what it has waited for."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

TaskState = Literal[
    "scheduled",
    "running",
    "restarting",
    "up_for_retry",
    "up_for_reschedule",
    "deferred",
    "success",
    "failed",
    "skipped",
    "upstream_failed",
    "removed",
]
FINISHED = frozenset({"success", "failed", "skipped", "upstream_failed", "removed"})
FAILURES = frozenset({"failed", "upstream_failed"})

WaitCode = Literal[
    "depends-on-past",  # For `task_id` in the run dated `date`.
    "wait-for-downstream",  # The same, for a task downstream of it there.
    "paused",
    "pool-full",  # `name` is the pool, as for the next two.
    "pool-missing",
    "pool-too-small",
    "max-active-tasks",
    "max-active-tis",  # `name` is the argument that sets the limit.
    "behind-stuck-tasks",  # Of its run, with a higher priority.
    "retry-delay",  # Until `date`.
    "time",  # Until `date`.
    "outside",  # For a file or the like.
    "external-task",  # For the run of the DAG `name` dated `date`, or for its `task_id`.
    "triggered-run",  # For the run that it made of the DAG `name`.
]


class Wait(NamedTuple):
    """What holds a task up."""

    code: WaitCode
    name: str | None = None
    task_id: str | None = None
    date: datetime | None = None


class Step(NamedTuple):
    """A task's state from `since` until its next step.

    With no state and no `wait`, it waits for its upstream tasks, or for its run to go on.
    """

    since: datetime
    state: TaskState | None
    wait: Wait | None = None


@dataclass(frozen=True, slots=True)
class TaskInstance:
    """`started_at` is of its latest try. It has an `ended_at` if it succeeded or failed."""

    task_id: str
    state: TaskState | None
    tries: int
    started_at: datetime | None
    ended_at: datetime | None
    steps: tuple[Step, ...]

    @property
    def wait(self) -> Wait | None:
        return self.steps[-1].wait if self.steps else None

    def as_json(self) -> dict[str, Any]:
        return {
            "task_id": self.task_id,
            "state": self.state,
            "tries": self.tries,
            "started_at": self.started_at and self.started_at.isoformat(),
            "ended_at": self.ended_at and self.ended_at.isoformat(),
        }
