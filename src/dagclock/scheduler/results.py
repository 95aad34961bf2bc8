"""What can be read from a simulation. Nothing here lets a reader change it."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Protocol, overload

from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.run import Run
from dagclock.scheduler.decisions import Decision, Note, PauseCause
from dagclock.scheduler.rows import RunRow


class RunList(Sequence[Run]):
    """Runs in order of creation. The list grows; each run taken from it stays as it was then."""

    def __init__(self, rows: list[RunRow]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Run]:
        return map(RunRow.result, self._rows)

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> list[Run]: ...
    def __getitem__(self, index: int | slice) -> Run | list[Run]:
        if isinstance(index, slice):
            return [row.result() for row in self._rows[index]]
        return self._rows[index].result()


class DagRecord(Protocol):
    """One DAG in a simulation, as it stands at present."""

    @property
    def dag(self) -> Dag: ...
    @property
    def paused(self) -> PauseCause | None: ...
    @property
    def runs(self) -> Sequence[Run]: ...
    @property
    def decisions(self) -> Sequence[Decision]: ...
    @property
    def notes(self) -> Sequence[Note]: ...
    @property
    def updated(self) -> Collection[Asset]:
        """The awaited assets that have been updated since its last asset-triggered run."""

    @property
    def active_runs(self) -> int: ...
    @property
    def wake(self) -> datetime | None:
        """When its schedule next gives it something to do."""
