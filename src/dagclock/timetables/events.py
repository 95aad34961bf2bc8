"""A timetable made of a list of dates."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime

from dagclock.errors import TimetableError
from dagclock.model.instants import instant
from dagclock.model.timetable import DagRunInfo, DataInterval, TimeRestriction, Timetable


class EventsTimetable(Timetable):
    """One run at each of `event_dates`."""

    event_dates: list[datetime]

    def __init__(self, event_dates: Iterable[datetime], *, restrict_to_events: bool = False):
        dates = [(instant(date, UTC), date) for date in event_dates]
        self._zoneless = next((date for _, date in dates if not date.tzinfo), None)
        self.event_dates = sorted(in_utc for in_utc, _ in dates)
        self._written = dict(reversed(dates))  # Of two at one instant, the first counts.
        self.restrict_to_events = restrict_to_events

    @property
    def has_empty_intervals(self) -> bool:
        return True

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        self._require_zones()
        dates = self.event_dates
        earliest, latest, catchup = restriction
        index = max(
            bisect_right(dates, last.end) if last else 0,
            bisect_left(dates, earliest) if earliest else 0,
            # Unlike a cron, this makes up no missed run at all when catchup is off.
            0 if catchup else bisect_left(dates, now),
        )
        if index == len(dates) or (latest and dates[index] > latest):
            return None
        return DagRunInfo.exact(dates[index])

    def _require_zones(self) -> None:
        if date := self._zoneless:
            raise TimetableError(f"the event {date} has no zone, so Airflow cannot compare it")

    def as_written(self, due: datetime) -> datetime:
        return self._written[due]

    def manual_interval(self, logical_date: datetime) -> DataInterval:
        if not (self.restrict_to_events and self.event_dates):
            return DataInterval.exact(logical_date)
        self._require_zones()
        passed = bisect_right(self.event_dates, logical_date)
        return DataInterval.exact(self.event_dates[max(passed - 1, 0)])
