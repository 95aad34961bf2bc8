"""What Airflow keeps of the asset updates that a DAG has heard, and which of them a run takes."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Mapping
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple, Protocol

from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.instants import MOMENT
from dagclock.model.release import Release
from dagclock.model.run import Run

TIME = attrgetter("at")


class Update(NamedTuple):
    at: datetime
    asset: Asset
    producer: Run | None  # None for an update through the API.
    partition_key: str | None = None
    number: int = 0  # Its place among all updates. The board fills it in.


History = Mapping[Asset, list[Update]]


class Batch(NamedTuple):
    """The updates that one run answers, and when that run was due."""

    date: datetime
    updates: list[Update]


class Inbox(Protocol):
    # The assets that have an update waiting.
    updated: dict[Asset, datetime]

    def listen(self, dag: Dag, now: datetime) -> None:
        """The DAG has been deployed, and may wait for other assets than before."""

    def hear(self, update: Update) -> None: ...

    def miss(self, update: Update) -> None:
        """An update came while the DAG was paused."""

    def take(self, dag: Dag) -> Batch:
        """Use up what the next run answers."""


def batches_updates(dag: Dag, release: Release) -> bool:
    """Whether one run of the DAG answers all the updates that are waiting."""
    if not release.queues_each_asset_update or dag.needs_assets_and_time:
        return True
    if dag.batch_asset_events is not None:
        return dag.batch_asset_events
    is_rollup = dag.partitioning and dag.partitioning.rollups
    needs_several = dag.condition and dag.condition.needs_several
    return bool(release.settings.batch_asset_events or is_rollup or needs_several)


class MarkedAssets:
    """One mark for each asset, with the time of its first update.

    A run is due at the latest mark, and takes the updates since the run before was due.
    """

    def __init__(self, release: Release, history: History, taken: Mapping[datetime, object]):
        self.updated: dict[Asset, datetime] = {}
        self._release, self._history, self._taken_dates = release, history, taken
        self._listening_since: dict[Asset, datetime] = {}
        self._last_date: datetime | None = None

    def listen(self, dag: Dag, now: datetime) -> None:
        awaited = dag.condition.assets if dag.condition else ()
        self._listening_since = {each: self._listening_since.get(each, now) for each in awaited}

    def hear(self, update: Update) -> None:
        self.updated.setdefault(update.asset, update.at)

    def miss(self, update: Update) -> None:
        pass

    def take(self, dag: Dag) -> Batch:
        date, since = max(self.updated.values()), self._last_date
        # Two things never happen in the same microsecond on a real clock.
        while self._release.asset_runs_have_dates and date in self._taken_dates:
            date += MOMENT
        if not (since or self._release.first_asset_run_takes_older_updates or dag.catchup):
            since = min(self._listening_since.values())
        self.updated.clear()
        self._last_date = date
        updates = []
        for asset in self._listening_since:
            history = self._history[asset]
            first = bisect_right(history, since, key=TIME) if since else 0
            updates += history[first : bisect_right(history, date, key=TIME)]
        return Batch(date, updates)


class QueuedEvents:
    """One queued event for each update. A run takes the oldest, or all if the DAG batches them.

    With catchup on, the next update also brings back those that the DAG missed.
    """

    def __init__(self, release: Release, history: History) -> None:
        self.updated: dict[Asset, datetime] = {}
        self._release, self._history = release, history
        self._queue = deque[Update]()
        self._waiting = Counter[Asset]()
        self._missed: list[Update] = []
        self._ever_queued: set[int] = set()

    def listen(self, dag: Dag, now: datetime) -> None:
        awaited = dag.condition.assets if dag.condition else ()
        if not awaited:
            self._ever_queued -= {update.number for update in self._queue}
            self._pop(len(self._queue))
        past = (update for asset in awaited for update in self._history[asset])
        self._missed = [update for update in past if update.number not in self._ever_queued]

    def hear(self, update: Update) -> None:
        self._queue.append(update)
        self._ever_queued.add(update.number)
        self._waiting[update.asset] += 1
        self.updated.setdefault(update.asset, update.at)

    def miss(self, update: Update) -> None:
        self._missed.append(update)

    def take(self, dag: Dag) -> Batch:
        if dag.catchup and self._missed:
            while self._missed:
                self.hear(self._missed.pop())
            self._queue = deque(sorted(self._queue, key=attrgetter("number")))
        updates = self._pop(len(self._queue) if batches_updates(dag, self._release) else 1)
        return Batch(updates[-1].at, updates)

    def _pop(self, count: int) -> list[Update]:
        updates = [self._queue.popleft() for _ in range(count)]
        for update in updates:
            self._waiting[update.asset] -= 1
            if not self._waiting[update.asset]:
                del self.updated[update.asset]
        return updates
