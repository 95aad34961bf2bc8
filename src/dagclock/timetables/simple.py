"""The timetables without ticks: `None`, `@once` and `@continuous`."""

from datetime import datetime

from dagclock.model.release import Release
from dagclock.model.timetable import DagRunInfo, DataInterval, TimeRestriction, Timetable


class NullTimetable(Timetable):
    """No run is ever due. A DAG that waits only for assets has this one too."""

    periodic = False
    can_be_scheduled = False

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> None:
        return None


class _FromStartDate(Timetable):
    periodic = False

    def __init__(self, release: Release) -> None:
        self._release = release


class OnceTimetable(_FromStartDate):
    """One run, dated `start_date`, whatever `catchup` says."""

    @property
    def has_empty_intervals(self) -> bool:
        return True

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        fallback = now if self._release.once_starts_without_start_date else None
        start = restriction.earliest or fallback
        if last or not start or start > (restriction.latest or start):
            return None
        return DagRunInfo.exact(start)


class ContinuousTimetable(_FromStartDate):
    """A run is always due, and covers the time since the previous one was created."""

    is_always_due = True

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        fallback = now if self._release.continuous_starts_without_start_date else None
        start = restriction.earliest or fallback
        if not start:
            return None
        if not last:
            end = max(start, now)
        elif last.end > now and self._release.continuous_never_runs_backwards:
            end = start + (last.end - last.start)
        else:
            start, end = last.end, now
        return None if end > (restriction.latest or end) else DagRunInfo.interval(start, end)
