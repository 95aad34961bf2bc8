"""Clearing and marking: how a person sets the tasks of a run going again."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from dagclock.errors import Refused
from dagclock.model.task import Sensor
from dagclock.model.task_instance import FAILURES
from dagclock.scheduler.rows import RunRow, TaskRow
from dagclock.scheduler.runs import RunMaker
from dagclock.scheduler.tasks.runner import TaskRunner
from dagclock.scheduler.tasks.sensors import latest_poke


def clear(runs: RunMaker, runner: TaskRunner, row: RunRow, task_id: str | None = None) -> None:
    """Have a task and all after it done again, or else every task. The run keeps its dates."""
    if not task_id:
        _reset(runs, runner, row, list(row.tasks.values()))
        return
    tis = _from(runs, row, task_id)
    for ti in tis:
        ti.triggered = None  # Airflow keeps what a task remembers only if the whole run is cleared.
    _reset(runs, runner, row, tis)


def mark(
    runs: RunMaker, runner: TaskRunner, row: RunRow, task_id: str, to: Literal["success", "failed"]
) -> None:
    """Set a task's state, and clear those after it that failed. It updates no asset."""
    ti, *after = _from(runs, row, task_id)
    if runs.release.marking_brings_a_run_up_to_date:
        runner.follow_edit(row)
    if ti.state != to:
        if ti.state == "up_for_retry" and runs.release.retry_has_its_own_record:
            ti.ended_at = None
        ti.ended_at = ti.ended_at or _end_of_last_poke(ti, runs.now)
        runner.move(ti, to)
    elif runs.release.marking_again_is_refused:
        raise Refused(f"the task {task_id!r} is in the state {to} already")
    _reset(runs, runner, row, [other for other in after if other.state in FAILURES])


def _end_of_last_poke(ti: TaskRow, now: datetime) -> datetime | None:
    """Each poke of a rescheduled sensor leaves an end date, which marking keeps."""
    current, sensor = ti.current, ti.task.operator
    if ti.state != "up_for_reschedule" or not isinstance(sensor, Sensor):
        return None
    if not (current and current.last_poke):
        return None
    return latest_poke(current.last_poke, sensor.poke_interval, now)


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
        was_running = ti.state == "running"
        if was_running and if_running == "awaits its retry":
            runner.retry_later(ti)
            continue
        # The try that is put aside leaves an end date, which marking keeps.
        ti.ended_at = None if runs.release.retry_has_its_own_record else ti.ended_at or runs.now
        if was_running and if_running == "sticks":
            ti.current = None
            runner.move(ti, "restarting")
            continue
        ti.tries_before_clear = ti.tries
        ti.started_at = ti.waiting_since = None
        runner.move(ti, None)
        if ti.task.task_id in row.let_through:
            row.let_through = {k: v for k, v in row.let_through.items() if k != ti.task.task_id}
    runs.reopen(row)
    if row.state == "running":
        runner.take_up(row)
    runner.changed(row)
