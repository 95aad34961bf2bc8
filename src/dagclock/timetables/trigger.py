"""Trigger timetables: a run fires on the tick, and covers no time unless `interval` is given."""

from datetime import datetime, timedelta
from functools import cached_property

from dagclock.model.release import Release
from dagclock.model.timetable import (
    DagRunInfo,
    DataInterval,
    Skipped,
    Span,
    Ticks,
    TimeRestriction,
    Timetable,
    shift,
)

MINIMUM_GRACE = timedelta(minutes=5)
# Several crons may share ticks, so their runs can only be counted one by one.
MOST_COUNTED = 20_000


class TriggerTimetable(Timetable):
    """Airflow's `CronTriggerTimetable` and `DeltaTriggerTimetable`."""

    def __init__(
        self,
        ticks: Ticks,
        release: Release,
        *,
        interval: Span = timedelta(),
        run_immediately: bool | timedelta = False,
    ) -> None:
        self.ticks = (ticks,)
        self.interval = interval
        self.run_immediately = run_immediately
        self._starts_without_start_date = release.trigger_starts_without_start_date

    @property
    def name(self) -> str:
        return f"{type(self.ticks[0]).__name__}TriggerTimetable"

    @property
    def has_empty_intervals(self) -> bool:
        return not self.interval

    @property
    def summary(self) -> str:
        return f"{super().summary} covering {self.interval!r}"

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        (ticks,) = self.ticks
        earliest, latest, catchup = restriction
        floors = []
        if last:
            floors.append(ticks.after(last.end))
        # With catchup on, start_date only places the first run: moving it later skips nothing.
        if earliest and not (catchup and last):
            floors.append(ticks.round_up(earliest))
        if not floors and self._starts_without_start_date:
            floors.append(self._first_tick(now))
        if not catchup:
            floors.append(ticks.round_down(now))
        if not floors:
            return None
        tick = max(floors)
        if latest and tick > latest:
            return None
        return DagRunInfo(tick, self.manual_interval(tick))

    def leap(self, info: DagRunInfo, limit: datetime) -> tuple[int, DagRunInfo]:
        steps, tick = self.ticks[0].leap(info.run_after, limit)
        return steps, DagRunInfo(tick, self.manual_interval(tick))

    def _first_tick(self, now: datetime) -> datetime:
        """Without a start_date: the tick just missed if it is recent enough, or else the next."""
        missed, coming = self.ticks[0].round_down(now), self.ticks[0].round_up(now)
        if isinstance(self.run_immediately, timedelta):
            grace = self.run_immediately
        else:
            grace = max((coming - missed) / 10, MINIMUM_GRACE)
        return missed if self.run_immediately is True or now - missed <= grace else coming

    def manual_interval(self, logical_date: datetime) -> DataInterval:
        start = shift(logical_date, -self.interval) if self.interval else logical_date
        return DataInterval(start, logical_date)


class MultipleCronTriggerTimetable(Timetable):
    """Several cron trigger timetables that share one DAG, and so one latest run."""

    def __init__(self, *parts: TriggerTimetable) -> None:
        self.parts = parts
        self.ticks = tuple(part.ticks[0] for part in parts)

    @property
    def has_empty_intervals(self) -> bool:
        return self.parts[0].has_empty_intervals

    @cached_property
    def keeps_its_word(self) -> bool:
        # With an interval, a later tick's logical date can come first, and then takes its place.
        return self.has_empty_intervals and all(part.keeps_its_word for part in self.parts)

    @property
    def summary(self) -> str:
        return "; ".join(part.summary for part in self.parts)

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        offers = [info for part in self.parts if (info := part.next_run(last, restriction, now))]
        missed = [] if restriction.catchup else [o for o in offers if o.logical_date <= now]
        if missed:
            return max(missed, key=lambda offer: offer.logical_date)
        return min(offers, key=lambda offer: offer.logical_date, default=None)

    def skip(self, first: DagRunInfo, restriction: TimeRestriction, until: datetime) -> Skipped:
        since = DataInterval.exact(first.run_after - timedelta.resolution)
        restriction = restriction._replace(catchup=True)
        parts = [
            part.skip(info, restriction, until)
            for part in self.parts
            if (info := part.next_run(since, restriction, until))
        ]
        most = max((part.runs for part in parts), default=0)
        if most <= MOST_COUNTED:
            return super().skip(first, restriction, until)
        return Skipped(most, max(part.last for part in parts if part.last), is_exact=False)

    def manual_interval(self, logical_date: datetime) -> DataInterval:
        return self.parts[0].manual_interval(logical_date)
