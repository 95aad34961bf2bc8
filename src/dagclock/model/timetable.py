"""The one question that a timetable answers: which run comes next?"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from dagclock.errors import TimetableError
from dagclock.model.instants import spell
from dagclock.model.limits import MAX_RUNS

Span = timedelta | relativedelta


def shift(at: datetime, span: Span) -> datetime:
    try:
        return at + span
    except (OverflowError, ValueError):
        raise TimetableError(f"{span!r} from {spell(at)} runs off the calendar") from None


class DataInterval(NamedTuple):
    """The stretch of time that a run is about."""

    start: datetime
    end: datetime

    @classmethod
    def exact(cls, at: datetime) -> "DataInterval":
        return cls(at, at)


class TimeRestriction(NamedTuple):
    """A DAG's `start_date`, `end_date` and `catchup`."""

    earliest: datetime | None
    latest: datetime | None
    catchup: bool


class DagRunInfo(NamedTuple):
    """A run that a timetable asks for: when it is due, and what it covers."""

    run_after: datetime
    data_interval: DataInterval

    @classmethod
    def exact(cls, at: datetime) -> "DagRunInfo":
        return cls.interval(at, at)

    @classmethod
    def interval(cls, start: datetime, end: datetime) -> "DagRunInfo":
        return cls(end, DataInterval(start, end))

    @property
    def logical_date(self) -> datetime:
        return self.data_interval.start


class Partition(NamedTuple):
    date: datetime
    key: str


class Skipped(NamedTuple):
    """A stretch of runs that were counted, not listed. If not `is_exact`, there may be more."""

    runs: int
    last: DagRunInfo | None
    is_exact: bool = True


class Ticks(ABC):
    """The instants at which a repeating schedule strikes."""

    # The same instants, wherever one counts from, and no clock change to upset them.
    are_fixed = False

    @abstractmethod
    def after(self, at: datetime) -> datetime:
        """The tick that Airflow finds after `at`. Raises `TimetableError` if there is none."""

    @abstractmethod
    def before(self, at: datetime) -> datetime:
        """The tick that Airflow finds before `at`. Raises `TimetableError` if there is none."""

    @abstractmethod
    def round_up(self, at: datetime) -> datetime:
        """`at` if it is a tick, or else the one after."""

    @abstractmethod
    def round_down(self, at: datetime) -> datetime:
        """`at` if it is a tick, or else the one before."""

    @abstractmethod
    def latest_closed_start(self, now: datetime, earliest: datetime | None) -> datetime:
        """Where the newest interval that has ended by `now` begins."""

    @abstractmethod
    def leap(self, tick: datetime, limit: datetime) -> tuple[int, datetime]:
        """The furthest tick up to `limit` that plain counting reaches, after how many steps."""

    def count(self, first: datetime, last: datetime) -> int:
        """How many ticks lie from the tick `first` to `last`, without listing them all."""
        total, tick = 0, first
        with suppress(TimetableError):
            while tick <= last:
                steps, reached = self.leap(tick, last)
                total += steps + 1
                tick = self.after(reached)
                if tick == reached:  # A relativedelta such as weekday=MO can stand still.
                    break
        return total

    def run_up(self, goal: datetime, ticks: int) -> datetime:
        """An instant at least this many ticks before `goal`, from which a schedule can set off."""
        for _ in range(ticks):
            goal = self.before(goal)
        return goal

    def turns_near_a_change(self, since: datetime, until: datetime) -> Iterator[datetime]:
        """The instants at which a clock change may make Airflow find another latest tick."""
        return iter(())


class Timetable(ABC):
    """Airflow's timetable interface, with the present as an argument."""

    # Its runs repeat, so a backfill has a range to fill.
    periodic = True
    # A run is due whenever the one before has ended.
    is_always_due = False
    # Its runs have a partition key, and no logical date or interval.
    is_partitioned = False
    # It asks for runs at all.
    can_be_scheduled = True
    # Going on from a run can lead it back to that run, so that catchup gets stuck.
    can_stall = False
    # A run is about an interval, and is not due until that has closed.
    waits_for_interval = False
    # When its runs are due, if they are simply listed.
    event_dates: Sequence[datetime] | None = None
    # The ticks that it follows, for those that follow any.
    ticks: tuple[Ticks, ...] = ()

    @property
    def name(self) -> str:
        """The name of Airflow's class for this timetable."""
        return type(self).__name__

    @property
    def has_empty_intervals(self) -> bool:
        """Whether it makes runs whose data interval ends where it starts."""
        return False

    @property
    def summary(self) -> str:
        """Within one zone, equal for two timetables that follow the same ticks in the same way."""
        return f"{self.name}({', '.join(map(str, self.ticks))})"

    @abstractmethod
    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: datetime
    ) -> DagRunInfo | None:
        """The run after the one that covered `last`, or None if there will be no more.

        Raises `TimetableError` where Airflow's own class raises.
        """

    @cached_property
    def keeps_its_word(self) -> bool:
        """Whether a run that it has planned for later is sure to be planned until it is due."""
        return bool(self.ticks) and all(ticks.are_fixed for ticks in self.ticks)

    def may_take_back(self, last: DataInterval | None) -> bool:
        """Whether, with catchup off, time alone can bring a run before the one that it planned.

        Clock changes are left to `Ticks.turns_near_a_change`.
        """
        return False

    def as_written(self, due: datetime) -> datetime:
        """The due time of one of its runs, with the offset that Airflow's class gives it."""
        return due

    def restricted_date(self, due: datetime) -> datetime:
        """For the run due then, the date that `start_date` and `end_date` must admit."""
        return due

    def partition(self, due: datetime, *, of_backfill: bool = False) -> Partition | None:
        """What the run due then is for, if the timetable is partitioned."""
        return None

    def check_key(self, key: str) -> None:
        """Raises `TimetableError` unless a run can be triggered for this partition key."""
        raise TimetableError("it is not partitioned")

    def manual_interval(self, logical_date: datetime) -> DataInterval:
        """The interval that a run triggered for `logical_date` is given."""
        return DataInterval.exact(logical_date)

    def skip(self, first: DagRunInfo, restriction: TimeRestriction, until: datetime) -> Skipped:
        """The runs that catchup makes from `first` to `until`, or to where it gets stuck."""
        restriction = restriction._replace(catchup=True)
        limit = min(until, restriction.latest or until)
        info: DagRunInfo | None = first
        seen, leapt, last = set[DagRunInfo](), 0, None
        with suppress(TimetableError):
            while info and info.run_after <= until and info not in seen and len(seen) <= MAX_RUNS:
                seen.add(info)
                steps, last = self.leap(info, limit)
                leapt += steps
                if not self.periodic:
                    break
                info = self.next_run(last.data_interval, restriction, until)
        return Skipped(len(seen) + leapt, last)

    def leap(self, info: DagRunInfo, limit: datetime) -> tuple[int, DagRunInfo]:
        """The furthest run due by `limit` that plain counting reaches, after how many steps."""
        return 0, info

    def run_dated(self, logical_date: datetime) -> DagRunInfo | None:
        """The run with this logical date, if a start_date there would give one."""
        with suppress(TimetableError):
            for info in self.runs_between(logical_date, None):
                if info.logical_date >= logical_date:
                    return info if info.logical_date == logical_date else None
        return None

    def runs_between(self, earliest: datetime, latest: datetime | None) -> Iterator[DagRunInfo]:
        """The runs that catchup makes in a range. Raises `TimetableError` if it would loop."""
        restriction = TimeRestriction(earliest, latest, catchup=True)
        last = None
        while info := self.next_run(last, restriction, earliest):
            if last and info.data_interval <= last:
                raise TimetableError(f"{self.name} loops: it never gets past {last.start}")
            yield info
            last = info.data_interval
