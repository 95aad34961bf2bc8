"""What the scheduler keeps about one DAG."""

from bisect import insort
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from heapq import heappush
from itertools import count
from operator import attrgetter
from typing import Literal, NamedTuple

from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.model.task import Task
from dagclock.scheduler.decisions import Decision, Note, PauseCause
from dagclock.timetables import DataInterval


class Work(NamedTuple):
    """How long a run's tasks take, and how they end."""

    duration: timedelta = timedelta()
    state: Literal["success", "failed"] = "success"


class Entry(NamedTuple):
    """A run in a heap. Ties go to the one that was put there first."""

    at: datetime
    order: int
    run: Run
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

        self.runs: list[Run] = []  # Sorted by `date_of`.
        self.by_logical_date: dict[datetime, Run] = {}
        self._tasks_when_made: dict[datetime, tuple[Task, ...]] = {}  # By logical date.
        self.manual_run_ids: set[str] = set()
        # The interval of the scheduled or backfill run with the latest logical date.
        self.last: DataInterval | None = None

        self.own_lane, self.backfill_lane = Lane(), Lane()
        self.backfill_is_open = False
        self.awaiting_date: list[Entry] = []  # Running, but the logical date has not come.
        self.working: list[Entry] = []  # Running, by the time at which they end.
        self._order = count()

        self.updated: dict[Asset, datetime] = {}
        self.listening_since: dict[Asset, datetime] = {}
        self.last_asset_run: datetime | None = None
        self.hops = 0  # Of the latest update that it heard.

        self.wake: datetime | None = None
        self.times_put_off = 0
        self.decisions: list[Decision] = []
        self.notes: list[Note] = []

    def add(self, run: Run) -> None:
        """Store a new run, and put it in the queue."""
        run.has_tasks = bool(self.tasks_for(run))
        if self.runs and self.date_of(run) < self.date_of(self.runs[-1]):
            insort(self.runs, run, key=self.date_of)
        else:
            self.runs.append(run)
        if run.logical_date:
            self.by_logical_date[run.logical_date] = run
            self._tasks_when_made[run.logical_date] = self.dag.tasks
            if run.run_type in ("scheduled", "backfill") and (
                not self.last or run.logical_date > self.last.start
            ):
                self.last = run.data_interval
        self.enqueue(run)

    def record(self, decision: Decision) -> None:
        """Keep the last decision of each instant, unless it only repeats the one before."""
        decisions = self.decisions
        if decisions and decisions[-1].since == decision.since:
            decisions.pop()
        if not decisions or decision.plan.taken or decisions[-1][1:] != decision[1:]:
            decisions.append(decision)

    def enqueue(self, run: Run) -> None:
        self.push(self.lane_of(run).queue, self.date_of(run), run, self.work)

    def begin_work(self, run: Run, work: Work, now: datetime) -> None:
        tasks = self.tasks_for(run) if run.has_tasks and self.dag.outlets else ()
        outlets = tuple([asset for task in tasks for asset in task.outlets])
        heappush(self.working, Entry(now + work.duration, next(self._order), run, work, outlets))

    def push(self, heap: list[Entry], at: datetime, run: Run, work: Work) -> None:
        heappush(heap, Entry(at, next(self._order), run, work))

    def lane_of(self, run: Run) -> Lane:
        return self.backfill_lane if run.run_type == "backfill" else self.own_lane

    def tasks_for(self, run: Run) -> tuple[Task, ...]:
        """The tasks whose dates take in its logical date, and those that did when it was made."""
        date, tasks = run.logical_date, self.dag.tasks
        if date is None or run.run_type == "backfill":
            return tasks
        earlier = self._tasks_when_made.get(date, ())
        kept = {n for n, task in enumerate(earlier) if task.covers(date)}
        return tuple([task for n, task in enumerate(tasks) if n in kept or task.covers(date)])

    def has_failed_too_often(self) -> bool:
        limit = self.dag.max_consecutive_failed_dag_runs
        return 0 < limit <= len(self.runs) and all(
            run.state == "failed" for run in self.runs[-limit:]
        )
