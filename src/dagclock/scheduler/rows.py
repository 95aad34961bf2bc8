"""The scheduler's own notes on each run and task, like the rows in Airflow's database."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from itertools import starmap
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from dagclock.model.run import Run, RunFailure, RunState
from dagclock.model.task import Task
from dagclock.model.task_graph import TaskGraph
from dagclock.model.task_instance import FINISHED, Step, TaskInstance, TaskState, Wait
from dagclock.scheduler.clock import Sleeper

Ending = Literal["success", "failed", "skipped"]


class Work(NamedTuple):
    """How long the story says that a task takes, and how it ends. The latest word counts."""

    said: int = 0
    duration: timedelta = timedelta()
    state: Ending = "success"


NO_WORK = Work()
_VALUES = attrgetter(*(field.name for field in fields(TaskInstance)))
NO_CHOICES: Mapping[str, frozenset[str]] = {}
NO_GRAPH = TaskGraph(())  # Of a run that was adopted from a real Airflow.


class Chain(NamedTuple):
    """How many runs in a row, each set off by the one before, led to a run."""

    length: int = 0
    at_once: int = 0  # How many of the last of them took no time.


class End(NamedTuple):
    """How a try comes out."""

    state: Ending
    may_retry: bool = True


@dataclass(slots=True)
class Try:
    task: Task  # As it was at the start: an edit does not reach a try that has begun.
    work: Work
    began: datetime
    last_poke: datetime | None = None
    has_triggered: bool = False
    end: End | None = None  # Known, but a deferred task needs a slot before it can end.


class TaskRow(Sleeper):
    __slots__ = (
        "current",
        "ended_at",
        "row",
        "started_at",
        "state",
        "steps",
        "task",
        "tries",
        "tries_before_clear",
        "triggered",
        "upstream_states",
        "waiting_since",
    )

    def __init__(self, task: Task, row: "RunRow") -> None:
        self.wake = None
        self.task, self.row = task, row
        self.state: TaskState | None = None
        self.steps: list[Step] | tuple[Step, ...] = ()  # A tuple, which is smaller, at rest.
        self.started_at: datetime | None = None
        self.ended_at: datetime | None = None
        self.tries = self.tries_before_clear = 0
        self.current: Try | None = None
        self.triggered: Run | None = None  # The latest run that it has asked for.
        self.waiting_since: datetime | None = None  # What a sensor's timeout counts from.
        # How many of its upstream tasks have finished in each state.
        self.upstream_states: Counter[str] | None = None

    def note(self, now: datetime, wait: Wait | None = None) -> None:
        """Keep the last step of each instant, unless it only repeats the one before."""
        steps = self.steps if isinstance(self.steps, list) else list(self.steps)
        if steps and steps[-1].since == now:
            steps.pop()
        if (steps[-1][1:] if steps else (None, None)) != (self.state, wait):
            steps.append(Step(now, self.state, wait))
        self.steps = tuple(steps) if self.state in FINISHED else steps

    def values(self) -> tuple[Any, ...]:
        """The fields of its `TaskInstance`, which is much slower to make."""
        ended_at = self.ended_at if self.state in ("success", "failed") else None
        steps = tuple(self.steps)
        return self.task.task_id, self.state, self.tries, self.started_at, ended_at, steps


class RunRow(Sleeper):
    """`run` as it was made, and what has become of it since."""

    __slots__ = (
        "chain",
        "ended_at",
        "failed_by",
        "graph",
        "has_begun",
        "let_through",
        "run",
        "started_at",
        "state",
        "tasks",
        "under_way",
        "unfinished",
        "work",
    )

    def __init__(self, run: Run, graph: TaskGraph, chain: Chain) -> None:
        self.wake = None
        self.run, self.graph, self.chain = run, graph, chain
        self.state: RunState = "queued"
        self.failed_by: RunFailure | None = None
        self.started_at: datetime | None = None
        self.ended_at: datetime | None = None
        self.work = NO_WORK  # For its tasks that have no upstream.
        self.has_begun = False  # The scheduler has looked at its tasks since it started.
        # By each `LatestOnlyOperator` that has run, the tasks after it that it did not skip.
        self.let_through = NO_CHOICES
        self.tasks: dict[str, TaskRow] = {}
        self.unfinished = 0
        self.under_way = 0  # Of the unfinished tasks, those that have a state.
        self.add_tasks()

    def add_tasks(self) -> None:
        """Give the run each task that it lacks and whose dates take it in."""
        date = None if self.run.run_type == "backfill" else self.run.logical_date
        for task_id, task in self.graph.tasks.items():
            if task_id not in self.tasks and (not date or task.covers(date)):
                self.tasks[task_id] = TaskRow(task, self)
                self.unfinished += 1

    def set_state(self, ti: TaskRow, state: TaskState | None) -> list[TaskRow]:
        """Returns the tasks downstream that have to be looked at again."""
        old, ti.state = ti.state, state
        was_finished, is_finished = old in FINISHED, state in FINISHED
        self.unfinished += was_finished - is_finished
        self.under_way += bool(state and not is_finished) - bool(old and not was_finished)
        if not (was_finished or is_finished):
            return []
        children = self._children(ti)
        for child in children:
            counts = child.upstream_states = child.upstream_states or Counter()
            if old and was_finished:
                counts[old] -= 1
            if state and is_finished:
                counts[state] += 1
        return children

    def recount(self) -> None:
        """Call when the edges have changed."""
        for ti in self.tasks.values():
            parents = (self.tasks[key] for key in ti.task.upstream if key in self.tasks)
            states = (parent.state for parent in parents if parent.state)
            ti.upstream_states = Counter(state for state in states if state in FINISHED)

    def _children(self, ti: TaskRow) -> list[TaskRow]:
        task_ids = self.graph.downstream.get(ti.task.task_id, ())
        return [self.tasks[task_id] for task_id in task_ids if task_id in self.tasks]

    def result(self) -> Run:
        run, tasks = self.run, [ti.values() for ti in self.tasks.values()]
        was = run.state, run.failed_by, run.started_at, run.ended_at, [*map(_VALUES, run.tasks)]
        if was != (self.state, self.failed_by, self.started_at, self.ended_at, tasks):
            self.run = replace(  # Only one copy is kept, as a simulation may have 500,000.
                run,
                state=self.state,
                failed_by=self.failed_by,
                started_at=self.started_at,
                ended_at=self.ended_at,
                tasks=tuple(starmap(TaskInstance, tasks)),
            )
        return self.run
