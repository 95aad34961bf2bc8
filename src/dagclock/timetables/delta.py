"""Ticks a fixed distance apart. They are counted in UTC, so they know nothing of clock changes."""

from datetime import UTC, datetime, timedelta

from dateutil.relativedelta import relativedelta

from dagclock.errors import InvalidSchedule, TimetableError
from dagclock.model.instants import spell
from dagclock.model.release import Release
from dagclock.model.timetable import Span, Ticks, shift

ANY_DATE = datetime(2000, 1, 1, tzinfo=UTC)


class Delta(Ticks):
    """A `timedelta` or `relativedelta` schedule. Raises `InvalidSchedule` unless it is positive."""

    def __init__(self, span: Span, release: Release) -> None:
        try:
            positive = ANY_DATE + span > ANY_DATE
        except (OverflowError, ValueError):
            raise InvalidSchedule(f"the schedule {span!r} runs off the calendar") from None
        if not positive:
            raise InvalidSchedule(f"a schedule must be longer than zero, not {span!r}")
        self.span = span
        in_months = isinstance(span, relativedelta) and bool(span.months or span.years)
        self._follows_calendar = in_months and not release.months_round_as_30_days

    def after(self, at: datetime) -> datetime:
        return shift(at, self.span)

    def before(self, at: datetime) -> datetime:
        return shift(at, -self.span)

    def round_up(self, at: datetime) -> datetime:
        return at

    def round_down(self, at: datetime) -> datetime:
        return at

    def latest_closed_start(self, now: datetime, earliest: datetime | None) -> datetime:
        if self._follows_calendar:
            end = earliest or now
            while (following := self.after(end)) <= now:
                if following <= end:
                    raise TimetableError(f"{self} never gets past {spell(end)}, so Airflow loops")
                end = following
            return self.before(end)
        # Airflow rounds down to a grid that starts in 1970, whatever the start_date is.
        seconds, grid = now.timestamp(), self._grid_seconds()
        if not grid:
            raise TimetableError(f"Airflow takes the length of {self} to be zero")
        return self.before(datetime.fromtimestamp(seconds - seconds % grid, UTC))

    def _grid_seconds(self) -> float:
        if isinstance(span := self.span, timedelta):
            return span.total_seconds()
        days = 365 * span.years + 30 * span.months + span.days
        return 86400 * days + 3600 * span.hours + 60 * span.minutes + span.seconds

    def leap(self, tick: datetime, limit: datetime) -> tuple[int, datetime]:
        step = self.after(tick) - tick
        if self.span not in (step, relativedelta() + step):  # Its steps differ in length.
            return 0, tick
        steps = max(0, (limit - tick) // step)
        return steps, tick + steps * step

    def __str__(self) -> str:
        return repr(self.span).removeprefix("datetime.")
