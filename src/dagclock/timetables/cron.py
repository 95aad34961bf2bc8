"""Cron ticks in a time zone, with Airflow's handling of clock changes, quirks included."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT, clock_shift, offset_changes, spell
from dagclock.model.release import Release
from dagclock.model.timetable import Ticks, Timetable
from dagclock.timetables import wall_clock

LONGEST_LEAP = timedelta(days=365)  # So that the search for clock changes stays short.
MARGIN = timedelta(hours=2)  # No zone's clocks move further.
LONGEST_REPEAT = timedelta(hours=2)  # No zone's clocks go back further.
ZERO, HOUR, DAY = timedelta(), timedelta(hours=1), timedelta(days=1)
EPOCH, NAIVE_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1970, 1, 1)
# Each parse of a DAG asks about the same few instants: its start_date, its last run, the present.
_remembered = lru_cache(maxsize=2048)


@lru_cache(maxsize=256)
def _alike(*_: object) -> list["Cron"]:
    return []


class Cron(Ticks):
    """A cron expression or preset, read in `timezone`. Raises `InvalidSchedule` on a bad one.

    >>> from dagclock.model.instants import instant, zone
    >>> from dagclock.model.release import NEWEST
    >>> cron = Cron("30 2 * * *", zone("America/New_York"), NEWEST[3])
    >>> cron.after(instant("2025-03-09T00:00Z")).isoformat()
    '2025-03-09T07:30:00+00:00'
    """

    def __init__(self, expression: str, timezone: tzinfo, release: Release) -> None:
        self.expression = expression
        self.timezone = timezone
        self._release = release
        self.wall_clock = wall_clock.parse(expression)
        self.are_fixed = timezone.utcoffset(None) is not None
        # Without clock changes, both ways of stepping give the same ticks.
        self._steps_by_clock_face = self.are_fixed or release.hourly_cron_steps_by_clock_face

    @classmethod
    def of(cls, expression: str, timezone: tzinfo, release: Release) -> "Cron":
        """Shared with all that tick alike, so that each remembers what the others have asked."""
        rules = release.hourly_cron_steps_by_clock_face, release.previous_tick_can_lie_ahead
        if not (alike := _alike(expression, timezone, *rules)):
            alike.append(cls(expression, timezone, release))
        return alike[0]

    @_remembered
    def after(self, at: datetime) -> datetime:
        if not self.wall_clock.every_hour:
            return self._instant_of(self.wall_clock.after(self.reading(at)))
        if self._steps_by_clock_face:
            reading = self.reading(at)
            return at + (self.wall_clock.after(reading) - reading)
        tick = self._first_match_from(at + MOMENT)
        if self.wall_clock.has_years and (self._is_repeated(at) or self._is_repeated(tick)):
            # Airflow looks the other way too, and raises if the cron's years have no match there.
            self.wall_clock.before(self.reading(at) - LONGEST_REPEAT)
        return tick

    @_remembered
    def before(self, at: datetime) -> datetime:
        if not self.wall_clock.every_hour:
            found = self.wall_clock.before(self.reading(at))
            while not self._release.previous_tick_can_lie_ahead and self._instant_of(found) >= at:
                found = self.wall_clock.before(found)
            return self._instant_of(found)
        if self._steps_by_clock_face:
            reading = self.reading(at)
            return at + (self.wall_clock.before(reading) - reading)
        tick = self._last_match_until(at - MOMENT)
        if self.wall_clock.has_years and (self._is_repeated(at) or self._is_repeated(tick)):
            self.wall_clock.after(self.reading(at) + LONGEST_REPEAT)
        return tick

    def reading(self, at: datetime) -> datetime:
        """What the zone's clocks show at `at`."""
        local = at.astimezone(self.timezone)
        return datetime.combine(local, local.time())

    def _is_repeated(self, at: datetime) -> bool:
        reading, offset_of = self.reading(at), self.timezone.utcoffset
        return offset_of(reading) != offset_of(reading.replace(fold=1))

    def _instant_of(self, reading: datetime) -> datetime:
        """A missing time falls after the gap, and a repeated one in its second pass."""
        offset = self.timezone.utcoffset(reading) or ZERO
        if not self.are_fixed:
            offset = min(offset, self.timezone.utcoffset(reading.replace(fold=1)) or ZERO)
        return EPOCH + (reading - NAIVE_EPOCH - offset)

    def _first_match_from(self, start: datetime) -> datetime:
        """When the clocks next show a match: never a missing time, and a repeated one twice."""
        while True:
            reading = self.reading(start)
            tick = start + (self.wall_clock.after(reading - MOMENT) - reading)
            if not (changes := offset_changes(self.timezone, start + MOMENT, tick)):
                return tick
            start = changes[0]

    def _last_match_until(self, end: datetime) -> datetime:
        while True:
            reading = self.reading(end)
            tick = end + (self.wall_clock.before(reading + MOMENT) - reading)
            if not (changes := offset_changes(self.timezone, tick + MOMENT, end)):
                return tick
            end = changes[-1] - MOMENT

    def round_up(self, at: datetime) -> datetime:
        following = self.after(at)
        return at if self.before(following) == at else following

    def round_down(self, at: datetime) -> datetime:
        previous = self.before(at)
        return at if self.after(previous) == at else previous

    def latest_closed_start(self, now: datetime, earliest: datetime | None) -> datetime:
        previous = self.before(now)
        following = self.after(previous)
        if following < now:
            raise TimetableError(f"a clock change puts {self} out of order at {spell(now)}")
        return previous if following == now else self.before(previous)

    def turns_near_a_change(self, since: datetime, until: datetime) -> Iterator[datetime]:
        """`since`, and each instant before `until` at which Airflow may find another latest tick.

        Empty if no clock change bears on that stretch.
        """
        if self.are_fixed:
            return
        with suppress(TimetableError):
            reach = self.before(self.before(since)) - DAY
            changes = [change for change, _ in self._disturbances(reach, until + DAY)]
            at = since
            while changes and at < until:
                yield at
                reading = self.reading(at)
                match = at + (self.wall_clock.after(reading) - reading)
                at = min([match, *(change for change in changes if change > at)])

    def run_up(self, goal: datetime, ticks: int) -> datetime:
        start = goal
        for _ in range(ticks):
            # Going back from a tick that a clock change has moved leads to that tick again.
            earlier = self.before(start)
            start = earlier if earlier < start else self.before(start - MARGIN)
        # A clock change disturbs the next ticks, so set off before it and not among them.
        for change, _ in self._disturbances(self.before(start) - MARGIN, goal + MARGIN):
            return min(start, self.before(self.before(change - MARGIN)))
        return start

    def leap(self, tick: datetime, limit: datetime) -> tuple[int, datetime]:
        """The furthest tick up to `limit` that no clock change bears on, after how many steps."""
        try:
            calm = self._calm_until(self.before(tick), limit)
        except TimetableError:
            return 0, tick
        if calm <= tick:
            return 0, tick
        start = self.reading(tick)
        end = start + (calm - tick)
        steps = self.wall_clock.count(start + MOMENT, end)
        return steps, (tick + (self.wall_clock.before(end + MOMENT) - start) if steps else tick)

    def _calm_until(self, since: datetime, limit: datetime) -> datetime:
        """A change disturbs the ticks that are no further from it than the clocks move."""
        if self.are_fixed:
            return limit
        limit = min(limit, since + LONGEST_LEAP)
        for change, moved in self._disturbances(since - DAY, limit + DAY):
            if change + moved >= since:
                return min(limit, change - moved - MOMENT)
        return limit

    def may_be_upset_by(self, shift: timedelta) -> bool:
        """False if its ticks stay as far apart as ever when the clocks move this far."""
        return bool(shift % HOUR) or not self.wall_clock.hours_are_alike

    def _disturbances(self, start: datetime, end: datetime) -> Iterator[tuple[datetime, timedelta]]:
        """The clock changes that can upset its ticks, each with how far the clocks move."""
        for change in offset_changes(self.timezone, start, end):
            moved = abs(clock_shift(self.timezone, change))
            if self.may_be_upset_by(moved):
                yield change, moved

    def __str__(self) -> str:
        return repr(self.expression)


def crons_of(timetable: Timetable) -> list[Cron]:
    """The cron expressions that a timetable follows."""
    return [ticks for ticks in timetable.ticks if isinstance(ticks, Cron)]
