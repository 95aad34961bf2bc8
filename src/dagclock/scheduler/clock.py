"""The present instant, and the one queue of all that is to happen later."""

from datetime import datetime
from heapq import heappop, heappush


class Sleeper:
    """A DAG, a run or a task. Each has at most one instant at which it is to be woken."""

    __slots__ = ("wake",)

    def __init__(self) -> None:
        self.wake: datetime | None = None


class Clock:
    def __init__(self, now: datetime) -> None:
        self.now = now
        self._queue: list[tuple[datetime, int, Sleeper]] = []
        self._order = 0  # Of two at one instant, the one that was set first wakes first.

    def set(self, sleeper: Sleeper, at: datetime | None) -> None:
        if at and at != sleeper.wake:
            self._order += 1
            heappush(self._queue, (at, self._order, sleeper))
        sleeper.wake = at

    @property
    def next_wake(self) -> datetime | None:
        queue = self._queue
        while queue and queue[0][0] != queue[0][2].wake:  # It has been set anew since.
            heappop(queue)
        return queue[0][0] if queue else None

    def take_due(self) -> list[Sleeper]:
        queue, due = self._queue, []
        while queue and queue[0][0] <= self.now:
            at, _, sleeper = heappop(queue)
            if sleeper.wake == at:
                sleeper.wake = None
                due.append(sleeper)
        return due
