"""What the scheduler keeps about one DAG."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from heapq import heappush
from operator import attrgetter
from typing import Literal, NamedTuple

from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.model.task import Task
from dagclock.scheduler.decisions import Decision, Note, PauseCause
from dagclock.scheduler.results import RunList, RunRow
from dagclock.scheduler.streak import Streak
from dagclock.timetables import DataInterval


class Work(NamedTuple):
    """How long a run's tasks take, and how they end."""

    duration: timedelta = timedelta()
    state: Literal["success", "failed"] = "success"


class Entry(NamedTuple):
    """A run in a heap. Ties go to the one that was put there first."""

    at: datetime
    order: int
    row: RunRow
    work: Work
    # What its tasks will update. An edit of the DAG does not reach tasks that have begun.
    outlets: tuple[Asset, ...] = ()


@dataclass(slots=True)
class Lane:
    """Runs that share a limit on how many may be running."""

    queue: list[Entry] = field(default_factory=list)
    running: int = 0

    @property
    def active(self) -> int:
        return len(self.queue) + self.running


class DagState:
    def __init__(self, dag: Dag, release: Release) -> None:
        self.dag = dag
        self.release = release
        self.paused: PauseCause | None = "new" if dag.is_paused_upon_creation else None
        self.work = Work()
        self.date_of = attrgetter(release.dated_by)

        self.rows: list[RunRow] = []  # In order of creation.
        self.runs = RunList(self.rows)
        self._streak = Streak(release)
        self.by_logical_date: dict[datetime, RunRow] = {}
        self._tasks_when_made: dict[datetime, tuple[Task, ...]] = {}  # By logical date.
        self.manual_run_ids: set[str] = set()
        # The interval of the scheduled or backfill run with the latest logical date.
        self.last: DataInterval | None = None

        self.own_lane, self.backfill_lane = Lane(), Lane()
        self.backfill_is_open = False
        self.backfills_barred_until: datetime | None = None
        self.awaiting_date: list[Entry] = []  # Running, but the logical date has not come.
        self.working: list[Entry] = []  # Running, by the time at which they end.
        self._order = 0

        self.updated: dict[Asset, datetime] = {}
        self.hops = 0  # Of the latest update that it heard.

        self.wake: datetime | None = None
        self.leapt_to: datetime | None = None  # Its timetable is not asked about earlier times.
        self.times_put_off = 0
        self.decisions: list[Decision] = []
        self.notes: list[Note] = []

    def add(self, row: RunRow) -> None:
        """Store a new run, and put it in the queue."""
        run = row.run
        row.has_tasks = bool(self.tasks_for(run))
        self.rows.append(row)
        self._streak.add(row)
        if run.logical_date:
            self.by_logical_date[run.logical_date] = row
            self._tasks_when_made[run.logical_date] = self.dag.tasks
            if run.run_type in ("scheduled", "backfill") and (
                not self.last or run.logical_date > self.last.start
            ):
                self.last = run.data_interval
        self.enqueue(row)

    def record(self, decision: Decision) -> None:
        """Keep the last decision of each instant, unless it only repeats the one before."""
        decisions = self.decisions
        if decisions and decisions[-1].since == decision.since:
            decisions.pop()
        if not decisions or decision.plan.taken or decisions[-1][1:] != decision[1:]:
            decisions.append(decision)

    def enqueue(self, row: RunRow) -> None:
        self.push(self.lane_of(row.run).queue, self.date_of(row.run), row, self.work)

    def begin_work(self, row: RunRow, work: Work, now: datetime) -> None:
        tasks = self.tasks_for(row.run) if row.has_tasks and self.dag.outlets else ()
        outlets = tuple([asset for task in tasks for asset in task.outlets])
        self.push(self.working, now + work.duration, row, work, outlets)

    def push(
        self,
        heap: list[Entry],
        at: datetime,
        row: RunRow,
        work: Work,
        outlets: tuple[Asset, ...] = (),
    ) -> None:
        self._order += 1
        heappush(heap, Entry(at, self._order, row, work, outlets))

    def lane_of(self, run: Run) -> Lane:
        return self.backfill_lane if run.run_type == "backfill" else self.own_lane

    def tasks_for(self, run: Run) -> tuple[Task, ...]:
        """The tasks whose dates take in its logical date, and those that did when it was made."""
        date, tasks = run.logical_date, self.dag.tasks
        if date is None or run.run_type == "backfill":
            return tasks
        earlier = self._tasks_when_made.get(date, ())
        kept = {task.task_id for task in earlier if task.covers(date)}
        return tuple([task for task in tasks if task.task_id in kept or task.covers(date)])

    def has_failed_too_often(self, now: datetime) -> bool:
        limit = self.dag.max_consecutive_failed_dag_runs
        if self._streak.depends_on_database(limit):
            self.notes.append(Note(now, "database-decides"))
        return self._streak.has_reached(limit)
