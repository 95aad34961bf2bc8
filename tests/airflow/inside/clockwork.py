"""Runs Airflow's own parser and scheduler at each instant at which they may have work.

No scheduling rule is written here. This decides only when to ask Airflow, and in what order.
"""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta

from airflow.utils.session import create_session

from .database import Database, read, stored
from .files import DagFile
from .installed import adapter
from .workers import Workers

MOMENT = timedelta(microseconds=1)
MAX_PASSES = 5_000  # At one instant.


class Clockwork:
    def __init__(self, sql: Database, clock) -> None:
        self.sql = sql
        self.clock = clock
        self.now = datetime.now(UTC)
        self.installation = adapter.Installation()
        self.workers = Workers(sql, self.installation)
        self.files: dict[str, DagFile] = {}  # By DAG.
        self.is_up = True
        self.parsed_due: dict[str, datetime | None] = {}  # Before the scheduler's last passes.
        # By the run's row: when it first appeared, and when its DAG's next run was due then.
        self.births: dict[int, tuple[datetime, datetime | None]] = {}

    @property
    def dags(self) -> dict:
        return {dag_id: file.dags[dag_id] for dag_id, file in self.files.items()}

    def deploy(self, source: str) -> None:
        file = DagFile(source)
        self.files |= dict.fromkeys(file.dags, file)
        with create_session() as session:
            self.installation.store(list(file.serialized.values()), session)

    def advance(self, until: datetime) -> None:
        while self.now < until:
            self.now = self._next_wake(until) if self.is_up else until
            if self.is_up:
                # Where the parser and the scheduler race, take the lucky order: the scheduler
                # reaches a run that falls due before the file is parsed again.
                due = [dag_id for dag_id, at in self._due_times().items() if at and at <= self.now]
                self._parse(due, self.now - MOMENT)
                self._react()
            self.settle()

    def settle(self) -> None:
        """Parse and schedule until nothing more happens at this instant."""
        self._note_births({})
        changed = set(self.files)
        for _ in range(MAX_PASSES):
            self._parse(changed, self.now)
            self.parsed_due = self._due_times()
            changed = self.is_up and self._react()
            if not changed:
                return
        raise RuntimeError(f"Airflow makes runs without end at {self.now}")

    def _parse(self, dag_ids, at: datetime) -> None:
        self.clock.move_to(at)
        moving = [dag_id for dag_id in dag_ids if self.files[dag_id].reads_clock]
        for file in {self.files[dag_id] for dag_id in moving}:
            file.load()
        fixed = [dag_id for dag_id in dag_ids if dag_id not in moving]
        with create_session() as session:
            for write, some in ((self.installation.store, moving), (self.installation.plan, fixed)):
                if some:
                    write([self.files[dag_id].serialized[dag_id] for dag_id in some], session)
        self.clock.move_to(self.now)

    def _react(self) -> set[str]:
        """Run scheduler passes until one makes or ends a run. Returns the DAGs of those runs.

        No parse comes between these passes, so that the scheduler can step past a taken date.
        """
        seen = []
        while self.workers.finish(self.now) or self._state() not in seen:
            seen.append(self._state())
            before, due = self._milestones(), self._due_times()
            self._scheduler_pass()
            self._note_births(due)
            self.workers.start(self.now, self.dags)
            if changed := self._milestones() - before:
                return {dag_id for dag_id, _, _ in changed}
        return set()

    def _scheduler_pass(self) -> None:
        """One turn of the scheduler's loop, less the parts that have nothing to look at."""
        idle = self.sql("""
            SELECT is_paused FROM dag_run JOIN dag USING (dag_id)
            WHERE state IN ('queued', 'running') AND NOT EXISTS (
                SELECT * FROM task_instance AS task WHERE task.state = 'running'
                AND (task.dag_id, task.run_id) = (dag_run.dag_id, dag_run.run_id)
            )
        """)
        due = any(at and at <= self.now for at in self._due_times().values())
        if due or not all(paused for (paused,) in idle) or self.sql(adapter.QUEUED_UPDATES):
            with create_session() as session:
                self.installation.scheduler._do_scheduling(session)
        if self.sql(adapter.PERIODIC_WORK):
            self.installation.periodic_jobs()

    def _state(self) -> list[list]:
        return [
            self.sql("SELECT dag_id, is_paused, next_dagrun, next_dagrun_create_after FROM dag"),
            self.sql("SELECT id, state FROM dag_run WHERE state IN ('queued', 'running')"),
            self.sql("SELECT run_id, state FROM task_instance WHERE state IS NOT 'success'"),
            self.sql(adapter.QUEUED_UPDATES),
        ]

    def _milestones(self) -> set[tuple]:
        return set(map(tuple, self.sql("SELECT dag_id, id, end_date IS NULL FROM dag_run")))

    def _note_births(self, due: dict[str, datetime | None]) -> None:
        for row, dag_id in self.sql("SELECT id, dag_id FROM dag_run"):
            self.births.setdefault(row, (self.now, due.get(dag_id)))

    def _due_times(self) -> dict[str, datetime | None]:
        """When Airflow means to make the next run of each DAG that may have one."""
        rows = self.sql(f"""
            SELECT dag_id, next_dagrun_create_after FROM dag
            WHERE NOT is_paused AND NOT {adapter.AT_LIMIT}
        """)
        return {dag_id: read(at) for dag_id, at in rows}

    def _next_wake(self, until: datetime) -> datetime:
        due = self._due_times()
        dated = self.sql(
            f"SELECT {adapter.LOGICAL_DATE} FROM dag_run WHERE {adapter.LOGICAL_DATE} > ?",
            stored(self.now),
        )
        times = [
            *due.values(),
            *(read(at) for (at,) in dated),
            *(job.ends for job in self.workers.jobs.values()),
        ]
        wake = min([until, *(at for at in times if at and at > self.now)])
        for dag_id, at in due.items():
            stepped_past = at != self.parsed_due.get(dag_id, at)
            is_unsure = stepped_past or not at or at <= self.now
            file = self.files[dag_id]
            # With catchup off a timetable reads the clock, so it may take back its answer.
            if not (file.dags[dag_id].catchup or file.reads_clock):
                wake = min([wake, *file.clock_changes(self.now + MOMENT, wake)])
                is_unsure = True
            if is_unsure and self.dags[dag_id].timetable.can_be_scheduled:
                wake = self._first_change(dag_id, wake)
        return wake

    def _first_change(self, dag_id: str, limit: datetime) -> datetime:
        """For a DAG that names no sure time to come back: when a parse first plans another run."""

        def answer(at: datetime) -> str | None:
            self._parse([dag_id], at)
            return self.sql("SELECT next_dagrun FROM dag WHERE dag_id = ?", dag_id)[0][0]

        last, first = answer(limit - MOMENT), answer(self.now)
        if last == first:
            return limit
        seconds = range(int(self.now.timestamp()) + 1, int(limit.timestamp()) + 1)
        index = bisect_left(
            seconds, True, key=lambda second: answer(datetime.fromtimestamp(second, UTC)) != first
        )
        answer(self.now)
        return datetime.fromtimestamp(seconds[index], UTC) if index < len(seconds) else limit
