"""Asset updates: who hears of one, and which run they add up to."""

from collections import defaultdict
from datetime import datetime

from dagclock.model.assets import Asset
from dagclock.model.run import Run
from dagclock.scheduler.decisions import Note
from dagclock.scheduler.inboxes import Inbox, MarkedAssets, QueuedEvents, Update, batches_updates
from dagclock.scheduler.state import DagState
from dagclock.timetables import DataInterval

__all__ = ["Update", "UpdateBoard"]


class UpdateBoard:
    """Every asset that a DAG has named, its updates, and the DAGs that wait for it."""

    def __init__(self) -> None:
        self.history: dict[Asset, list[Update]] = {}
        self._count = 0
        self._listeners: defaultdict[Asset, list[DagState]] = defaultdict(list)
        self._awaited: dict[str, tuple[Asset, ...]] = {}
        self._inboxes: dict[str, Inbox] = {}

    def register(self, state: DagState, now: datetime) -> None:
        """Take note of the assets of a DAG that has just been deployed."""
        dag = state.dag
        for asset in self._awaited.get(dag.dag_id, ()):
            self._listeners[asset].remove(state)
        awaited = self._awaited[dag.dag_id] = dag.condition.assets if dag.condition else ()
        for asset in awaited:
            self._listeners[asset].append(state)
        for asset in (*awaited, *dag.outlets):
            self.history.setdefault(asset, [])
        if dag.dag_id not in self._inboxes:
            inbox = self._inboxes[dag.dag_id] = self._new_inbox(state)
            state.updated = inbox.updated
        self._inboxes[dag.dag_id].listen(dag, now)

    def _new_inbox(self, state: DagState) -> Inbox:
        if state.release.queues_each_asset_update:
            return QueuedEvents(state.release, self.history)
        return MarkedAssets(state.release, self.history, state.by_logical_date)

    def announce(self, update: Update) -> list[DagState]:
        """Record an update. Returns the DAGs that heard it."""
        self._count += 1
        update = update._replace(number=self._count)
        at, asset, producer = update.at, update.asset, update.producer
        self.history[asset].append(update)
        for state in self._listeners[asset]:
            inbox = self._inboxes[state.dag.dag_id]
            dag, batches = state.dag, batches_updates(state.dag, state.release)
            if state.paused or state.is_draining:
                state.notes.append(Note(at, "update-during-pause", asset, producer))
                inbox.miss(update)
            elif dag.partitioning and dag.condition:
                heard = state.pending.hear(update, dag.partitioning, dag.condition, batches=batches)
                state.notes += heard
            elif update.partition_key is not None:
                state.notes.append(
                    Note(at, "update-has-key", asset, producer, update.partition_key)
                )
                inbox.miss(update)
            else:
                if asset in inbox.updated and batches:
                    state.notes.append(Note(at, "update-merged", asset, producer))
                inbox.hear(update)
        return self._listeners[asset]

    def withhold(self, note: Note) -> None:
        """Record that a task has ended without updating an asset."""
        for state in self._listeners.get(note.asset, ()) if note.asset else ():
            state.notes.append(note)

    def use_up(self, state: DagState) -> tuple[str, ...]:
        """The URI of each update that the DAG has waiting, for a scheduled run that needed them."""
        return _uris(self._inboxes[state.dag.dag_id].take(state.dag).updates)

    def make_run(self, state: DagState, now: datetime) -> Run:
        """The next run that answers what `state` has heard, and so uses that up."""
        release, dated, key = state.release, state.release.asset_runs_have_dates, None
        if state.pending.ready:
            pending = state.pending.take()
            date, updates, key = now, pending.updates, pending.key
        else:
            date, updates = self._inboxes[state.dag.dag_id].take(state.dag)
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
            partition_key=key,
            updates=_uris(updates),
        )


def _uris(updates: list[Update]) -> tuple[str, ...]:
    return tuple(sorted(update.asset.uri for update in updates))
