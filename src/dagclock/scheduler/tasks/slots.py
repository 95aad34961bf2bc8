"""Hands slots to scheduled tasks, the highest priority first.

A task must pass several gates, such as its pool and `max_active_tasks`. It queues at the first
that is full, and is looked at again only when that one has room. A long queue so costs nothing.
"""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from dagclock.model.task import DEFAULT_POOL
from dagclock.model.task_instance import Wait, WaitCode
from dagclock.scheduler.clock import Clock
from dagclock.scheduler.rows import TaskRow
from dagclock.scheduler.state import DagState

DEFAULT_POOL_SLOTS = 128
NO_DATE = datetime.min.replace(tzinfo=UTC)  # SQLite sorts these first, and Postgres last.

# Its code, its name if it has one, and then whatever tells it from others of its kind.
Gate = tuple[WaitCode, str | None, object]


class Demand(NamedTuple):
    gate: Gate
    limit: float
    slots: int = 1


class Ticket(NamedTuple):
    """A task's place in a queue. Airflow has no rule for a tie; here the first to come is first."""

    rank: int
    date: datetime
    number: int
    ti: TaskRow
    gate: Gate | None = None  # Where it has been queuing.


class Slots:
    def __init__(self, clock: Clock, states: Mapping[str, DagState], *, pools_exist: bool) -> None:
        self._clock, self._states = clock, states
        self.pools: dict[str, float] = {DEFAULT_POOL: DEFAULT_POOL_SLOTS}
        self._unknown_pool = inf if pools_exist else None
        self._used: dict[Gate, int] = {}
        self._held: dict[TaskRow, list[Demand]] = {}
        self._numbers: dict[TaskRow, int] = {}  # Of the tickets that are still good.
        self._last_number = 0
        self._line: list[Ticket] = []
        self._queues: dict[Gate, list[Ticket]] = {}
        self._with_room: dict[Gate, None] = {}
        # Sensors that are taken to be poking on time, which holds while their gates have room.
        self._dozing = defaultdict[Gate, dict[TaskRow, int]](dict)
        self.disturbed: list[TaskRow] = []

    def request(self, ti: TaskRow) -> None:
        self._numbers[ti] = self._last_number = self._last_number + 1
        rank = -ti.row.graph.priorities[ti.task.task_id]
        heappush(
            self._line, Ticket(rank, ti.row.run.logical_date or NO_DATE, self._last_number, ti)
        )

    def release(self, ti: TaskRow, *, keeps: WaitCode | None = None) -> None:
        """Take back its slots, but those at one kind of gate, and its place in any queue."""
        self._numbers.pop(ti, None)
        for need in self._held.pop(ti, ()):
            gate = need.gate
            if gate[0] == keeps:
                self._held.setdefault(ti, []).append(need)
                continue
            if left := self._used.pop(gate, 0) - need.slots:
                self._used[gate] = left
            if gate in self._queues:
                self._with_room[gate] = None

    def doze(self, ti: TaskRow) -> None:
        """Put `ti` in `disturbed` once it could no longer get a slot for a moment."""
        for need in self._needs(ti):
            self._dozing[need.gate][ti] = need.slots

    def limits_changed(self) -> None:
        self._with_room = dict.fromkeys(self._queues)
        self.disturbed += (ti for sensors in self._dozing.values() for ti in sensors)
        self._dozing.clear()

    @property
    def is_busy(self) -> bool:
        return bool(self._line or self._with_room)

    def hand_out(self) -> list[TaskRow]:
        """The tasks that get their slots now."""
        for gate in self._with_room:
            self._call_next(gate)
        self._with_room.clear()
        started, turned_away = [], []
        while self._line:
            ticket = heappop(self._line)
            ti, full = ticket.ti, None
            if self._numbers.get(ti) == ticket.number:
                needs = self._needs(ti)
                if full := self._first_full(needs):
                    turned_away.append(ticket._replace(gate=full.gate))
                    ti.note(self._clock.now, _wait_at(full))
                else:
                    self._take(ti, needs)
                    started.append(ti)
            # A task that needs fewer slots than this one may still fit.
            if ticket.gate and not (full and full.gate == ticket.gate and self._is_shut(full)):
                self._call_next(ticket.gate)
        for ticket in turned_away:
            assert ticket.gate
            heappush(self._queues.setdefault(ticket.gate, []), ticket)
        return started

    def _call_next(self, gate: Gate) -> None:
        if queue := self._queues.get(gate):
            heappush(self._line, heappop(queue))
            if not queue:
                del self._queues[gate]

    def _first_full(self, needs: list[Demand]) -> Demand | None:
        for need in needs:
            if self._used.get(need.gate, 0) + need.slots > need.limit:
                return need
        return None

    def _is_shut(self, need: Demand) -> bool:
        return self._used.get(need.gate, 0) >= need.limit

    def _take(self, ti: TaskRow, needs: list[Demand]) -> None:
        del self._numbers[ti]
        self._held[ti] = needs
        for gate, limit, slots in needs:
            used = self._used[gate] = self._used.get(gate, 0) + slots
            if sensors := self._dozing.get(gate):
                sensors.pop(ti, None)
                if sensors and used + max(sensors.values()) > limit:
                    self.disturbed += self._dozing.pop(gate)

    def _needs(self, ti: TaskRow) -> list[Demand]:
        task, run = ti.task, ti.row.run
        state = self._states[run.dag_id]
        if state.paused:
            return [Demand(("paused", None, run.dag_id), 0)]
        size = self.pools.get(task.pool, self._unknown_pool)
        if size is None:
            return [Demand(("pool-missing", task.pool, None), 0)]
        scope = ti.row if state.release.max_active_tasks_is_per_run else run.dag_id
        needs = [
            Demand(("pool-full", task.pool, None), size, task.pool_slots),
            Demand(("max-active-tasks", None, scope), state.dag.max_active_tasks),
        ]
        if (limit := task.max_active_tis_per_dag) is not None:
            scope_of_task = run.dag_id, task.task_id
            needs.append(Demand(("max-active-tis", "max_active_tis_per_dag", scope_of_task), limit))
        if (limit := task.max_active_tis_per_dagrun) is not None:
            needs.append(Demand(("max-active-tis", "max_active_tis_per_dagrun", ti), limit))
        return needs


def _wait_at(need: Demand) -> Wait:
    code, name, _ = need.gate
    return Wait("pool-too-small" if code == "pool-full" and need.slots > need.limit else code, name)
