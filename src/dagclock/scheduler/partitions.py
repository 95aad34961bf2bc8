"""The runs that a partitioned consumer is waiting to make: one for each key, once it is whole."""

from collections import defaultdict
from dataclasses import dataclass, field

from dagclock.model.assets import Asset, Condition
from dagclock.model.mappers import Partitioning
from dagclock.scheduler.decisions import Note
from dagclock.scheduler.inboxes import Update


@dataclass(eq=False)
class PendingRun:
    key: str
    updates: list[Update] = field(default_factory=list)
    arrived: defaultdict[Asset, set[str]] = field(default_factory=lambda: defaultdict(set))
    whole: set[Asset] = field(default_factory=set)  # The assets that have all their keys.


class PendingRuns:
    def __init__(self) -> None:
        self._by_key: dict[str, PendingRun] = {}
        self.ready: dict[PendingRun, None] = {}

    def hear(
        self, update: Update, partitioning: Partitioning, condition: Condition, *, batches: bool
    ) -> list[Note]:
        """Returns a note for each way in which the update has not led to a run."""
        asset, source = update.asset, update.partition_key
        note = Note(update.at, "update-lacks-key", asset, update.producer, source)
        if not source:
            return [note]
        mapper = partitioning.mapper_for(asset)
        try:
            keys = mapper.keys_for(source)
        except (ValueError, OverflowError):
            keys = []
        if not 0 < len(keys) <= mapper.max_downstream_keys:
            return [note._replace(code="key-not-mapped")]
        notes = []
        for key in sorted(keys):
            pending = self._by_key.setdefault(key, PendingRun(key)) if batches else PendingRun(key)
            pending.updates.append(update)
            pending.arrived[asset].add(source)
            try:
                missing = mapper.missing(pending.arrived[asset])
            except (ValueError, OverflowError):
                missing = 1
            if not missing:
                pending.whole.add(asset)
            if condition.met_by(pending.whole):
                self.ready[pending] = None
            else:
                notes.append(note._replace(code="partition-incomplete", key=key, missing=missing))
        return notes

    def take(self) -> PendingRun:
        """A later update of the same key starts from nothing."""
        pending = next(iter(self.ready))
        del self.ready[pending]
        self._by_key.pop(pending.key, None)
        return pending
