"""Asset updates: who hears of one, and which run they add up to."""

from bisect import bisect_right
from collections import defaultdict
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from dagclock.model.assets import Asset
from dagclock.model.instants import MOMENT
from dagclock.model.run import Run
from dagclock.scheduler.decisions import Note
from dagclock.scheduler.state import DagState
from dagclock.timetables import DataInterval

TIME = attrgetter("at")


class Update(NamedTuple):
    at: datetime
    asset: Asset
    producer: Run | None  # None for an update through the API.
    hops: int = 0  # How many asset-triggered runs in a row, each taking no time, led to it.


class UpdateBoard:
    """Every asset that a DAG has named, its updates, and the DAGs that wait for it."""

    def __init__(self) -> None:
        self.history: dict[Asset, list[Update]] = {}
        self._listeners: defaultdict[Asset, list[DagState]] = defaultdict(list)

    def register(self, state: DagState, now: datetime) -> None:
        """Take note of the assets of a DAG that has just been deployed."""
        awaited = state.dag.condition.assets if state.dag.condition else ()
        for asset in state.listening_since:
            self._listeners[asset].remove(state)
        state.listening_since = {asset: state.listening_since.get(asset, now) for asset in awaited}
        for asset in awaited:
            self._listeners[asset].append(state)
        for asset in (*awaited, *state.dag.outlets):
            self.history.setdefault(asset, [])

    def announce(self, update: Update) -> list[DagState]:
        """Record an update. Returns the DAGs that heard it."""
        at, asset, producer, hops = update
        self.history[asset].append(update)
        for state in self._listeners[asset]:
            state.hops = hops
            if state.paused:
                state.notes.append(Note(at, "update-during-pause", asset, producer))
            elif asset in state.updated:
                # Airflow keeps one mark for each asset, with the time of the first update.
                state.notes.append(Note(at, "update-merged", asset, producer))
            else:
                state.updated[asset] = at
        return self._listeners[asset]

    def withhold(self, asset: Asset, producer: Run, now: datetime) -> None:
        """Record that a failed run did not update `asset`."""
        for state in self._listeners[asset]:
            state.notes.append(Note(now, "producer-failed", asset, producer))

    def make_run(self, state: DagState, now: datetime) -> Run:
        """The run that answers the updates which `state` has heard, and so uses them up."""
        release, date = state.release, max(state.updated.values())
        dated = release.asset_runs_have_dates
        # Two things never happen in the same microsecond on a real clock.
        while dated and date in state.by_logical_date:
            date += MOMENT
        since = state.last_asset_run
        if not (since or release.first_asset_run_takes_older_updates or state.dag.catchup):
            since = min(state.listening_since.values())
        updates = [u for asset in state.listening_since for u in self._between(asset, since, date)]
        state.updated.clear()
        state.last_asset_run = date

        covered = [
            (update.producer and update.producer.data_interval) or DataInterval.exact(update.at)
            for update in updates
        ] or [DataInterval.exact(date)]
        return Run(
            number=len(state.rows),
            dag_id=state.dag.dag_id,
            # A run without a logical date gets random letters at the end of its id.
            run_id=f"{release.asset_run_prefix}__{date.isoformat()}{'' if dated else '_…'}",
            run_type="asset_triggered",
            logical_date=date if dated else None,
            data_interval_start=min(part.start for part in covered) if dated else None,
            data_interval_end=max(part.end for part in covered) if dated else None,
            run_after=date,
            created_at=now,
            updates=tuple(sorted(update.asset.uri for update in updates)),
        )

    def _between(self, asset: Asset, since: datetime | None, until: datetime) -> list[Update]:
        history = self.history[asset]
        first = bisect_right(history, since, key=TIME) if since else 0
        return history[first : bisect_right(history, until, key=TIME)]
