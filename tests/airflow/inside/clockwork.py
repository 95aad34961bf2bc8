"""Runs Airflow's own parser and scheduler at each instant at which they may have work.

No scheduling rule is written here. This decides only when to ask Airflow, and in what order.
"""

from bisect import bisect_left
from datetime import UTC, datetime

from .database import Database, read
from .files import DagFile
from .operators import MOMENT
from .parser import Parser
from .scheduler import UNFINISHED, Scheduler

MAX_PASSES = 5_000  # At one instant.


class Endless(Exception):
    pass


class Clockwork:
    def __init__(self, sql: Database, clock) -> None:
        self.sql = sql
        self.clock = clock
        self.now = datetime.now(UTC)
        self.files: dict[str, DagFile] = {}  # By DAG.
        self.scheduler = Scheduler(sql, self.files)
        self.installation = self.scheduler.installation
        self.workers = self.scheduler.workers
        self.parser = Parser(sql, self.files, self.scheduler)
        self.is_up = True
        self.parsed_due: dict[str, datetime | None] = {}  # Before the scheduler's last passes.
        # By the run's row: when it first appeared, and when its DAG's next run was due then.
        self.births: dict[int, tuple[datetime, datetime | None]] = {}

    def advance(self, until: datetime) -> None:
        while self.now < until:
            self._let_workers_work(self._next_wake(until) if self.is_up else until)
            if self.is_up:
                # Where the parser and the scheduler race, take the lucky order: the scheduler
                # reaches a run that falls due before the file is parsed again.
                due = [dag_id for dag_id, at in self._due_times().items() if at and at <= self.now]
                self._parse(due, self.now - MOMENT)
                self._react()
            self.settle()

    def _let_workers_work(self, until: datetime) -> None:
        """Move the clock on, but no further than the first change that the scheduler would see."""
        before = self._state()
        while self.now < until and self._state() == before:
            self.now = min([until, *self.workers.wakes()])
            self.clock.move_to(self.now)
            self._work()

    def _work(self) -> None:
        self.workers.work(self.now)
        self._note_births({})

    def settle(self) -> None:
        """Parse and schedule until nothing more happens at this instant."""
        self._work()
        changed = set(self.files)
        for _ in range(MAX_PASSES):
            self._parse(changed, self.now)
            self.parsed_due = self._due_times()
            changed = self.is_up and self._react()
            if not changed:
                return
        raise Endless(f"it makes runs without end at {self.now}")

    def _parse(self, dag_ids, at: datetime) -> None:
        self.clock.move_to(at)
        self.parser.parse(dag_ids)
        self.clock.move_to(self.now)

    def _react(self) -> set[str]:
        """Run scheduler passes until one makes or ends a run. Returns the DAGs of those runs.

        No parse comes between these passes, so that the scheduler can step past a taken date.
        """
        seen = []
        while (state := self._state()) not in seen:
            seen.append(state)
            before, due = self._milestones(), self._due_times()
            self.scheduler.take_turn()
            self._note_births(due)
            self._work()
            if changed := self._milestones() - before:
                return {dag_id for dag_id, _, _ in changed}
        return set()

    def _state(self) -> list[list]:
        return [
            self.sql("SELECT * FROM plan"),
            self.sql("SELECT id, state FROM dag_run WHERE state IN ('queued', 'running')"),
            self.sql(f"SELECT row, state, try_number FROM task WHERE {UNFINISHED}"),
            self.sql("SELECT count(*) FROM task"),  # An added task may begin and end in one pass.
            self.sql("SELECT * FROM waiting_update"),
            self.sql("SELECT * FROM open_backfill"),
        ]

    def _milestones(self) -> set[tuple]:
        return set(map(tuple, self.sql("SELECT dag_id, id, end_date IS NULL FROM dag_run")))

    def _note_births(self, due: dict[str, datetime | None]) -> None:
        for row, dag_id in self.sql("SELECT id, dag_id FROM dag_run"):
            self.births.setdefault(row, (self.now, due.get(dag_id)))

    def _due_times(self) -> dict[str, datetime | None]:
        """When Airflow means to make the next run of each DAG that may have one."""
        rows = self.sql("SELECT dag_id, due FROM plan WHERE NOT is_paused AND NOT at_limit")
        return {dag_id: read(at) for dag_id, at in rows}

    def _next_wake(self, until: datetime) -> datetime:
        due = self._due_times()
        times = [*due.values(), *self.scheduler.timers()]
        wake = min([until, *(at for at in times if at and at > self.now)])
        for dag_id, at in due.items():
            stepped_past = at != self.parsed_due.get(dag_id, at)
            is_unsure = stepped_past or not at or at <= self.now
            file = self.files[dag_id]
            # With catchup off a timetable reads the clock, so it may take back its answer.
            if not (file.dags[dag_id].catchup or file.reads_clock):
                wake = min([wake, *file.clock_changes(self.now + MOMENT, wake)])
                is_unsure = True
            if is_unsure and file.timetable(dag_id).can_be_scheduled:
                wake = self._first_change(dag_id, wake)
        return wake

    def _first_change(self, dag_id: str, limit: datetime) -> datetime:
        """For a DAG that names no sure time to come back: when a parse first plans another run."""

        def answer(at: datetime) -> str | None:
            self._parse([dag_id], at)
            return self.sql("SELECT next_run FROM plan WHERE dag_id = ?", dag_id)[0][0]

        last, first = answer(limit - MOMENT), answer(self.now)
        if last == first:
            return limit
        seconds = range(int(self.now.timestamp()) + 1, int(limit.timestamp()) + 1)
        index = bisect_left(
            seconds, True, key=lambda second: answer(datetime.fromtimestamp(second, UTC)) != first
        )
        answer(self.now)
        return datetime.fromtimestamp(seconds[index], UTC) if index < len(seconds) else limit
