"""Hands slots to scheduled tasks, the highest priority first.

A task must pass several gates, such as its pool and `max_active_tasks`. It queues at the first
that is full, and is looked at again only when that one has room. A long queue so costs nothing.
"""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from heapq import heappop, heappush
from math import inf

from dagclock.model.task import DEFAULT_POOL
from dagclock.model.task_instance import WaitCode
from dagclock.scheduler.clock import Clock
from dagclock.scheduler.rows import RunRow, TaskRow
from dagclock.scheduler.state import DagState
from dagclock.scheduler.tasks.gates import Demand, Gate, Ticket, demands

DEFAULT_POOL_SLOTS = 128
TASKS_IN_A_QUERY = 16  # When as many as this are all stuck, Airflow asks again without them.
NO_DATE = datetime.min.replace(tzinfo=UTC)  # SQLite sorts these first, and Postgres last.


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
        self._stuck: dict[RunRow, dict[TaskRow, Ticket]] = {}
        self._held_up: dict[Gate, None] = {}  # Where tasks queue behind those.

    def request(self, ti: TaskRow) -> None:
        self._numbers[ti] = self._last_number = self._last_number + 1
        rank = -ti.row.graph.priorities[ti.task.task_id]
        heappush(
            self._line, Ticket(rank, ti.row.run.logical_date or NO_DATE, self._last_number, ti)
        )

    def release(self, ti: TaskRow, *, keeps: WaitCode | None = None) -> None:
        """Take back its slots, but those at one kind of gate, and its place in any queue."""
        self._numbers.pop(ti, None)
        if self._stuck:
            self._unstick(ti)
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
        if ti.row in self._stuck:
            self.disturbed.append(ti)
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
                if full := self._first_full(needs) or (self._stuck and self._behind_stuck(ticket)):
                    turned_away.append(ticket._replace(gate=full.gate))
                    ti.note(self._clock.now, full.wait)
                    self._note_stuck(ticket, full)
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
        if self._stuck:
            self._unstick(ti)
        self._held[ti] = needs
        for gate, limit, slots in needs:
            used = self._used[gate] = self._used.get(gate, 0) + slots
            if sensors := self._dozing.get(gate):
                sensors.pop(ti, None)
                if sensors and used + max(sensors.values()) > limit:
                    self.disturbed += self._dozing.pop(gate)

    def _needs(self, ti: TaskRow) -> list[Demand]:
        size = self.pools.get(ti.task.pool, self._unknown_pool)
        return demands(ti, self._states[ti.row.run.dag_id], size)

    # Some releases look only at a run's first `max_active_tasks` tasks, even if none can start.

    def _note_stuck(self, ticket: Ticket, full: Demand) -> None:
        row = ticket.ti.row
        state, code = self._states[row.run.dag_id], full.gate[0]
        is_its_own = code in ("pool-missing", "max-active-tis") or full.slots > 1
        is_short = state.dag.max_active_tasks < TASKS_IN_A_QUERY
        if is_its_own and is_short and state.release.stuck_tasks_hold_up_their_run:
            self._stuck.setdefault(row, {})[ticket.ti] = ticket
            self.disturbed += self._dozing.pop(("max-active-tasks", None, row), ())

    def _behind_stuck(self, ticket: Ticket) -> Demand | None:
        row = ticket.ti.row
        ahead = [ti for ti, other in self._stuck.get(row, {}).items() if other[:3] < ticket[:3]]
        pools = (self._needs(ti)[0] for ti in ahead)
        # Those whose pool has no free slot at all are left out before the first are picked.
        count = sum(pool.gate[0] == "pool-missing" or not self._is_shut(pool) for pool in pools)
        if not count or count < self._states[row.run.dag_id].dag.max_active_tasks:
            return None
        behind = Demand(("behind-stuck-tasks", None, row), 0)
        self._held_up[behind.gate] = None
        return behind

    def _unstick(self, ti: TaskRow) -> None:
        """Call when a task leaves the queues or a slot, as that may let those behind go on."""
        if (stuck := self._stuck.get(ti.row)) and stuck.pop(ti, None) and not stuck:
            del self._stuck[ti.row]
        self._with_room |= self._held_up
        self._held_up.clear()
