"""What the scheduler keeps about one DAG."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from heapq import heappush
from operator import attrgetter
from typing import NamedTuple

from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.model.timetable import DagRunInfo, DataInterval
from dagclock.scheduler.clock import Sleeper
from dagclock.scheduler.decisions import Decision, Note, PauseCause, Plan
from dagclock.scheduler.partitions import PendingRuns
from dagclock.scheduler.results import RunList
from dagclock.scheduler.rows import NO_WORK, Chain, RunRow, TaskRow, Work
from dagclock.scheduler.streak import Streak


class Queued(NamedTuple):
    at: datetime
    number: int
    row: RunRow


@dataclass(slots=True)
class RunQueue:
    """Runs that share a limit on how many may be running."""

    queue: list[Queued] = field(default_factory=list)  # A heap.
    running: dict[RunRow, None] = field(default_factory=dict)

    @property
    def active(self) -> int:
        return len(self.queue) + len(self.running)


class DagState(Sleeper):
    def __init__(self, dag: Dag, release: Release) -> None:
        super().__init__()
        self.dag = dag
        self.release = release
        self.paused: PauseCause | None = "new" if dag.is_paused_upon_creation else None
        self.is_draining = False  # It makes no new run, and is paused once it has none active.
        self.work = NO_WORK  # For the first tasks of the runs that start from now on.
        self.task_work: dict[str, Work] = {}
        self.date_of = attrgetter(release.dated_by)

        self.rows: list[RunRow] = []  # In order of creation.
        self.runs = RunList(self.rows)
        self._streak = Streak(release)
        self.by_logical_date: dict[datetime, RunRow] = {}
        self._logical_dates: list[datetime] = []  # Sorted.
        self.manual_run_ids: set[str] = set()
        self.named_for: dict[datetime, RunRow] = {}  # Scheduled runs named by their due time.
        # The interval of the scheduled or backfill run with the latest date. Partitioned runs are
        # kept apart, as a partitioned timetable goes on from those alone.
        self._latest: dict[bool, tuple[datetime, DataInterval]] = {}

        self.own_lane, self.backfill_lane = RunQueue(), RunQueue()
        self.backfill_is_open = False
        self.backfills_barred_until: datetime | None = None

        self.updated: dict[Asset, datetime] = {}
        self.pending = PendingRuns()
        self.chain = Chain()  # Of the latest update that it heard.

        self.leapt_to: datetime | None = None  # Its timetable is not asked about earlier times.
        self.times_put_off = 0
        self.last_plan: tuple[object, Plan] | None = None  # After all that went into it.
        self.decisions: list[Decision] = []
        self.notes: list[Note] = []

    @property
    def last(self) -> DataInterval | None:
        """What the timetable goes on from."""
        latest = self._latest.get(self.dag.timetable.is_partitioned)
        return latest and latest[1]

    def go_on_from(self, info: DagRunInfo, *, of_backfill: bool = False) -> None:
        """Take note of a scheduled or backfill run."""
        partition = self.dag.timetable.partition(info.run_after, of_backfill=of_backfill)
        date = partition.date if partition else info.logical_date
        latest = self._latest.get(bool(partition))
        # At a clock change, two ticks can be for one partition.
        is_later_tick = (
            latest and partition and date == latest[0] and info.run_after > latest[1].end
        )
        if not latest or date > latest[0] or is_later_tick:
            self._latest[bool(partition)] = date, info.data_interval

    @property
    def running(self) -> list[RunRow]:
        return [*self.own_lane.running, *self.backfill_lane.running]

    @property
    def active_runs(self) -> int:
        return self.own_lane.active + self.backfill_lane.active

    def redeploy(self, dag: Dag) -> None:
        # Airflow forgets the keys that have come if the windows that they were for have changed.
        old, new = (each.partitioning and each.partitioning.rollups for each in (self.dag, dag))
        if old != new:
            self.pending = PendingRuns()
        self.dag = dag

    def pause(self, cause: PauseCause) -> None:
        self.paused, self.is_draining = self.paused or cause, False

    def add(self, row: RunRow) -> None:
        """Store a run. A new one goes into the queue."""
        run = row.run
        self.rows.append(row)
        self._streak.add(row)
        if run.logical_date:
            self.by_logical_date[run.logical_date] = row
            if run.run_type == "scheduled" and not self.release.scheduled_id_has_logical_date:
                self.named_for[run.run_after] = row
            insort(self._logical_dates, run.logical_date)
        if run.run_type in ("scheduled", "backfill"):
            info = DagRunInfo(run.run_after, run.data_interval or DataInterval.exact(run.run_after))
            self.go_on_from(info, of_backfill=run.run_type == "backfill")
        if row.state == "queued":
            self.enqueue(row)
        elif row.state == "running":
            self.lane_of(run).running[row] = None

    def holder_of(self, info: DagRunInfo) -> RunRow | None:
        """The run that already has the logical date which this one would get."""
        if self.dag.timetable.is_partitioned:
            return None
        return self.by_logical_date.get(info.logical_date)

    def rows_before(self, date: datetime) -> Iterator[RunRow]:
        """The runs with an earlier logical date, the latest first."""
        dates = self._logical_dates
        for index in reversed(range(bisect_left(dates, date))):
            yield self.by_logical_date[dates[index]]

    def record(self, decision: Decision) -> None:
        """Keep the last decision of each instant, unless it only repeats the one before."""
        decisions = self.decisions
        if decisions and decisions[-1].since == decision.since:
            decisions.pop()
        if decisions and (due := decisions[-1].plan.run) and due.data_interval == decision.last:
            decision = decision._replace(last=due.data_interval)  # One copy, to save memory.
        if not decisions or decision.plan.taken or decisions[-1][1:] != decision[1:]:
            decisions.append(decision)

    def enqueue(self, row: RunRow) -> None:
        heappush(self.lane_of(row.run).queue, Queued(self.date_of(row.run), row.run.number, row))

    def lane_of(self, run: Run) -> RunQueue:
        is_apart = run.run_type == "backfill" and self.release.scheduler_runs_backfills
        return self.backfill_lane if is_apart else self.own_lane

    def work_of(self, ti: TaskRow) -> Work:
        own = self.task_work.get(ti.task.task_id, NO_WORK)
        return own if ti.task.upstream else max(own, ti.row.work)

    def has_failed_too_often(self, now: datetime) -> bool:
        limit = self.dag.max_consecutive_failed_dag_runs
        if self._streak.depends_on_database(limit):
            self.notes.append(Note(now, "database-decides"))
        return self._streak.has_reached(limit)
