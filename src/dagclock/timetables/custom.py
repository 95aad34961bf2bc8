"""Runs a class written to Airflow's own timetable interface."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar

import pendulum

from dagclock.errors import TimetableError
from dagclock.model.instants import instant
from dagclock.model.timetable import DagRunInfo, DataInterval, TimeRestriction, Timetable

T = TypeVar("T")


class AirflowTimetable(Protocol):
    """The two methods that Airflow calls. Instants are pendulum's, as they are in Airflow."""

    def next_dagrun_info(
        self, *, last_automated_data_interval: Any, restriction: Any
    ) -> DagRunInfo | None: ...

    def infer_manual_data_interval(self, *, run_after: Any) -> DataInterval: ...


class CustomTimetable(Timetable):
    """Adapts `plugin` to the simulator. Whatever it raises becomes a `TimetableError`."""

    def __init__(self, plugin: AirflowTimetable) -> None:
        self.plugin = plugin
        self.periodic = getattr(plugin, "periodic", True)
        self._written: dict[datetime, datetime] = {}  # The due times that it gave outside UTC.

    @property
    def name(self) -> str:
        return type(self.plugin).__name__

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        # Imported here because the browser has no build of it, and never runs a plugin.
        import time_machine

        earliest, latest, catchup = restriction

        def ask() -> DagRunInfo | None:
            info = self.plugin.next_dagrun_info(
                last_automated_data_interval=last and DataInterval(*map(as_pendulum, last)),
                restriction=TimeRestriction(
                    earliest and as_pendulum(earliest), latest and as_pendulum(latest), catchup
                ),
            )
            if info and info.run_after.utcoffset():
                self._written[instant(info.run_after)] = info.run_after
            return info and DagRunInfo(instant(info.run_after), _plain(info.data_interval))

        # Airflow's interface has no argument for the present: a plugin reads the clock.
        with time_machine.travel(now.astimezone(UTC), tick=False):
            return self._guarded(ask)

    def may_take_back(self, last: DataInterval | None) -> bool:
        return True

    def as_written(self, due: datetime) -> datetime:
        return self._written.get(due, due)

    def manual_interval(self, logical_date: datetime) -> DataInterval:
        infer = self.plugin.infer_manual_data_interval
        return self._guarded(lambda: _plain(infer(run_after=as_pendulum(logical_date))))

    def _guarded(self, call: Callable[[], T]) -> T:
        try:
            return call()
        except Exception as problem:
            raise TimetableError(f"{self.name} raised {problem!r}") from problem


def as_pendulum(at: datetime) -> datetime:
    return pendulum.instance(at).in_timezone(pendulum.UTC)


def _plain(interval: DataInterval) -> DataInterval:
    return DataInterval(instant(interval.start), instant(interval.end))
