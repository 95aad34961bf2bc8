"""A timetable made of a list of dates."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import datetime

from dagclock.model.instants import to_utc
from dagclock.model.timetable import DagRunInfo, DataInterval, TimeRestriction, Timetable


class EventsTimetable(Timetable):
    """One run at each of `event_dates`."""

    event_dates: list[datetime]

    def __init__(self, event_dates: Iterable[datetime], *, restrict_to_events: bool = False):
        dates = [(to_utc(date), date) for date in event_dates]
        self.event_dates = sorted(in_utc for in_utc, _ in dates)
        self._written = dict(reversed(dates))  # Of two at one instant, the first counts.
        self.restrict_to_events = restrict_to_events

    @property
    def has_empty_intervals(self) -> bool:
        return True

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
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

    def as_written(self, due: datetime) -> datetime:
        return self._written[due]

    def manual_interval(self, logical_date: datetime) -> DataInterval:
        if not (self.restrict_to_events and self.event_dates):
            return DataInterval.exact(logical_date)
        passed = bisect_right(self.event_dates, logical_date)
        return DataInterval.exact(self.event_dates[max(passed - 1, 0)])
