"""Interval timetables: a run covers the time from one tick to the next, and fires at the end."""

from datetime import datetime

from dagclock.errors import TimetableError
from dagclock.model.instants import spell
from dagclock.model.release import Release
from dagclock.model.timetable import DagRunInfo, DataInterval, Ticks, TimeRestriction, Timetable


class IntervalTimetable(Timetable):
    """Airflow's `CronDataIntervalTimetable` and `DeltaDataIntervalTimetable`."""

    can_stall = True
    waits_for_interval = True

    def __init__(self, ticks: Ticks, release: Release) -> None:
        self.ticks = (ticks,)
        self._release = release

    @property
    def name(self) -> str:
        return f"{type(self.ticks[0]).__name__}DataIntervalTimetable"

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        (ticks,) = self.ticks
        earliest, latest, catchup = restriction
        floors = []
        if earliest:
            floors.append(ticks.round_up(earliest))
        if not catchup:
            floors.append(ticks.latest_closed_start(now, earliest))
        if last:
            floors.append(ticks.round_down(last.end))
        if not floors:
            return None
        start = max(floors)
        if last and self._steps_past(start, last):
            start = ticks.after(start)
            if self._release.interval_must_advance and start <= last.start:
                raise TimetableError(f"{self.name} cannot get past {spell(last.start)}")
        if latest and start > latest:
            return None
        return DagRunInfo.interval(start, ticks.after(start))

    def _steps_past(self, start: datetime, last: DataInterval) -> bool:
        if self._release.interval_must_advance:
            return start <= last.start
        return self._release.steps_past_empty_interval and start == last.start == last.end

    def leap(self, info: DagRunInfo, limit: datetime) -> tuple[int, DagRunInfo]:
        (ticks,) = self.ticks
        steps, tick = ticks.leap(info.run_after, limit)
        return steps, (DagRunInfo.interval(ticks.before(tick), tick) if steps else info)

    def may_take_back(self, last: DataInterval | None) -> bool:
        # The step past an empty interval is undone once a later interval has closed.
        return bool(last and self._steps_past(last.end, last))

    def restricted_date(self, due: datetime) -> datetime:
        return self.ticks[0].before(due)

    def manual_interval(self, logical_date: datetime) -> DataInterval:
        (ticks,) = self.ticks
        end = ticks.round_down(logical_date)
        return DataInterval(ticks.before(end), end)
