"""Clearing and marking: how a person sets the tasks of a run going again."""

from collections.abc import Sequence
from typing import Literal

from dagclock.errors import Refused
from dagclock.model.task_instance import FAILURES
from dagclock.scheduler.rows import RunRow, TaskRow
from dagclock.scheduler.runs import RunMaker
from dagclock.scheduler.tasks.runner import TaskRunner


def clear(runs: RunMaker, runner: TaskRunner, row: RunRow, task_id: str | None = None) -> None:
    """Have a task and all after it done again, or else every task. The run keeps its dates."""
    tis = _from(runs, row, task_id) if task_id else list(row.tasks.values())
    _reset(runs, runner, row, tis)


def mark(
    runs: RunMaker, runner: TaskRunner, row: RunRow, task_id: str, to: Literal["success", "failed"]
) -> None:
    """Set a task's state, and clear those after it that failed. It updates no asset."""
    ti, *after = _from(runs, row, task_id)
    if ti.state != to:
        runner.move(ti, to)
    elif runs.release.marking_again_is_refused:
        raise Refused(f"the task {task_id!r} is in the state {to} already")
    _reset(runs, runner, row, [other for other in after if other.state in FAILURES])


def _from(runs: RunMaker, row: RunRow, task_id: str) -> list[TaskRow]:
    graph = runs.states[row.run.dag_id].dag.graph
    if task_id not in row.tasks or task_id not in graph.tasks:
        raise Refused(f"the run {row.run.run_id} has no task {task_id!r}")
    return [row.tasks[key] for key in graph.with_all_downstream(task_id) if key in row.tasks]


def _reset(runs: RunMaker, runner: TaskRunner, row: RunRow, tis: Sequence[TaskRow]) -> None:
    if not tis:
        return
    if_running = runs.release.cleared_running_task
    for ti in tis:
        if ti.state == "running" and if_running == "awaits its retry":
            runner.retry_later(ti)
            continue
        if ti.state == "running" and if_running == "sticks":
            ti.current = None
            runner.move(ti, "restarting")
            continue
        ti.tries_before_clear = ti.tries
        ti.started_at = ti.ended_at = ti.waiting_since = None
        runner.move(ti, None)
        if ti.task.operator:
            row.skipped_by_latest_only -= frozenset(row.graph.downstream.get(ti.task.task_id, ()))
    runs.reopen(row)
    if row.state == "running":
        runner.take_up(row)
    runner.changed(row)
