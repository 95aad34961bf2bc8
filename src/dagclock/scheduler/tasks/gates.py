"""The limits that a scheduled task must pass to get a slot: its pool, and those on active tasks."""

from datetime import datetime
from typing import NamedTuple

from dagclock.model.task_instance import Wait, WaitCode
from dagclock.scheduler.rows import TaskRow
from dagclock.scheduler.state import DagState

# Its code, its name if it has one, and then whatever tells it from others of its kind.
Gate = tuple[WaitCode, str | None, object]


class Demand(NamedTuple):
    gate: Gate
    limit: float
    slots: int = 1

    @property
    def wait(self) -> Wait:
        code, name, _ = self.gate
        is_too_small = code == "pool-full" and self.slots > self.limit
        return Wait("pool-too-small" if is_too_small else code, name)


class Ticket(NamedTuple):
    """A task's place in a queue. Airflow has no rule for a tie; here the first to come is first."""

    rank: int
    date: datetime
    number: int
    ti: TaskRow
    gate: Gate | None = None  # Where it has been queuing.


def demands(ti: TaskRow, state: DagState, pool_size: float | None) -> list[Demand]:
    """In the order in which Airflow tries them, so the pool is first."""
    task, dag_id = ti.task, ti.row.run.dag_id
    if state.paused:
        return [Demand(("paused", None, dag_id), 0)]
    if pool_size is None:
        return [Demand(("pool-missing", task.pool, None), 0)]
    scope = ti.row if state.release.max_active_tasks_is_per_run else dag_id
    needs = [
        Demand(("pool-full", task.pool, None), pool_size, task.pool_slots),
        Demand(("max-active-tasks", None, scope), state.dag.max_active_tasks),
    ]
    if (limit := task.max_active_tis_per_dag) is not None:
        scope_of_task = dag_id, task.task_id
        needs.append(Demand(("max-active-tis", "max_active_tis_per_dag", scope_of_task), limit))
    if (limit := task.max_active_tis_per_dagrun) is not None:
        needs.append(Demand(("max-active-tis", "max_active_tis_per_dagrun", ti), limit))
    return needs
