"""Airflow's own scheduler, with workers to spare, and without the steps that have no input."""

from datetime import UTC, datetime

import time_machine
from airflow.executors.base_executor import BaseExecutor
from airflow.models import DagRun, TaskInstance
from airflow.utils.session import create_session

from .calls import around
from .database import Database, read, stored
from .installed import adapter
from .operators import MOMENT
from .tries import Key
from .workers import Workers, find

# Each is a step of the scheduler's loop that it takes every so often, and what gives it work.
PERIODIC = {
    "_update_dag_run_state_for_paused_dags": (
        "SELECT 1 FROM dag_run JOIN dag USING (dag_id) WHERE is_paused AND state = 'running'"
    ),
    "_mark_backfills_complete": "SELECT 1 FROM open_backfill",
    "_finalize_draining_dags": "SELECT 1 FROM plan WHERE draining",
}
UNFINISHED = "coalesce(task.state, '') NOT IN ('success', 'failed', 'skipped', 'upstream_failed')"


class Executor(BaseExecutor):
    name = "replay"

    def send_callback(self, request) -> None:
        pass


RETRY_TIME = ("_compute_retry_deadline", "next_retry_datetime")  # From 3.4, and before.


@around(TaskInstance, next(name for name in RETRY_TIME if hasattr(TaskInstance, name)))
def _(next_retry, *arguments, **keywords):
    """A retry waits until this time has passed, which on a real clock is at once."""
    return next_retry(*arguments, **keywords) - MOMENT


@around(DagRun, "schedule_tis")
def _(schedule, run, instances, *arguments, **keywords):
    """The scheduler ends an empty task by itself. One that takes time goes to a worker."""
    instances = list(instances)
    Scheduler.current.workers.tries.released.update(map(Key.of, instances))
    slow = [each.task for each in instances if Scheduler.current.takes_time_though_empty(each)]
    for task in slow:
        task._is_empty = False
    try:
        return schedule(run, instances, *arguments, **keywords)
    finally:
        for task in slow:
            task._is_empty = True


class Scheduler:
    current: "Scheduler"

    def __init__(self, sql: Database, files: dict) -> None:
        Scheduler.current = self
        self.sql = sql
        self.files = files
        executor = Executor(parallelism=100_000)
        self.installation = adapter.Installation(executor)
        self.workers = Workers(sql, self.installation, files)
        self.runner = self.installation.scheduler
        self.runner._try_to_load_executor = lambda *_, **__: executor
        # The workers find the queued tasks in the database.
        self.runner._enqueue_task_instances_with_queued_state = lambda *_, **__: None
        self._skip_unless("_start_queued_dagruns", self._may_start_runs)
        self._skip_unless("_critical_section_enqueue_task_instances", self._may_queue_tasks)
        self._timers: dict[tuple, datetime] = {}
        self.has_new_dags = False
        self.has_interfered = False  # After a mark or an edit, a task at work may be ruled out.
        self._last_inputs: list[list] = []  # When the scheduler last looked for runs to make.

        @around(self.runner, "_create_dagruns_for_dags")
        def _(create, guard, session):
            if self._may_make_runs():
                self._last_inputs = self._asset_inputs()
                create(guard, session)

        @around(self.runner, "_schedule_all_dag_runs")
        def _(schedule, guard, runs, session):
            wanted = self._runs_to_examine()
            return schedule(guard, [run for run in runs if run.id in wanted], session)

    def takes_time_though_empty(self, instance) -> bool:
        work = self.workers.durations.of(Key.of(instance), instance.task)
        is_plain = not work.duration and work.state == "success"
        return not is_plain and getattr(instance.task, "_is_empty", False)

    def take_turn(self) -> None:
        """One turn of the scheduler's loop."""
        now = datetime.now(UTC)
        late = "SELECT 1 FROM task WHERE state = 'deferred' AND trigger_timeout <= ?"
        if self.sql(late, stored(now)):
            with time_machine.travel(now + MOMENT, tick=False):
                self.runner.check_trigger_timeouts()
        steps = self._may_make_runs, self._may_start_runs, self._runs_to_examine
        if any(has_input() for has_input in (*steps, self._may_queue_tasks)):
            with create_session() as session:
                self.runner._do_scheduling(session)
        self.has_new_dags = False
        for name, query in PERIODIC.items():
            if self.sql(query):
                getattr(self.runner, name)()

    def _skip_unless(self, step: str, has_input) -> None:
        @around(self.runner, step)
        def _(take, *arguments, **keywords):
            return take(*arguments, **keywords) if has_input() else 0

    def _may_make_runs(self) -> bool:
        due = "SELECT 1 FROM plan WHERE NOT is_paused AND NOT at_limit AND due <= ?"
        if self.sql(due, stored(datetime.now(UTC))):
            return True
        waiting = self.sql("SELECT 1 FROM waiting_update")
        return bool(waiting) and (self.has_new_dags or self._asset_inputs() != self._last_inputs)

    def _asset_inputs(self) -> list[list]:
        return [
            self.sql("SELECT * FROM waiting_update"),
            self.sql("SELECT max(id) FROM update_event"),
            self.sql("SELECT dag_id, is_paused, draining, at_limit FROM plan"),
            self.sql("SELECT id, state FROM dag_run"),
        ]

    def _may_start_runs(self) -> list:
        return self.sql(
            "SELECT 1 FROM dag_run JOIN dag USING (dag_id) WHERE state = 'queued' AND NOT is_paused"
        )

    def _may_queue_tasks(self) -> list:
        return self.sql("SELECT 1 FROM task WHERE state = 'scheduled'")

    def _runs_to_examine(self) -> set[int]:
        """All running runs, but for those that only wait for tasks that are at work."""
        rows = self.sql(f"""
            SELECT run.id, dag_id, min(task.state IS 'running') AS is_busy
            FROM dag_run AS run JOIN dag USING (dag_id)
            LEFT JOIN (SELECT * FROM task WHERE {UNFINISHED}) AS task USING (dag_id, run_id)
            WHERE run.state = 'running' AND NOT is_paused GROUP BY run.id
        """)
        return {
            row
            for row, dag_id, is_busy in rows
            if not is_busy or self.has_interfered or self._watches_busy_runs(dag_id)
        }

    def _watches_busy_runs(self, dag_id: str) -> bool:
        dag = self.files[dag_id].dags[dag_id]
        # A teardown task may still be at work when its run's fate is sealed.
        return bool(dag.dagrun_timeout or dag.teardowns)

    def timers(self) -> list[datetime]:
        """When a run may start or time out, or a waiting task go on."""
        now = stored(datetime.now(UTC))
        stored_times = self.sql(f"""
            SELECT logical FROM run WHERE logical > '{now}' AND end_date IS NULL
            UNION SELECT after FROM run WHERE after > '{now}' AND end_date IS NULL
            UNION SELECT reschedule_date FROM task_reschedule WHERE reschedule_date > '{now}'
            UNION SELECT trigger_timeout FROM task
            WHERE state = 'deferred' AND trigger_timeout > '{now}'
        """)
        times = [read(at) for (at,) in stored_times]
        running = self.sql("SELECT dag_id, start_date FROM dag_run WHERE state = 'running'")
        for dag_id, started in running:
            if started and (limit := self.files[dag_id].dags[dag_id].dagrun_timeout):
                times.append(read(started) + limit + MOMENT)
        retrying = (
            "SELECT dag_id, run_id, task_id, try_number FROM task WHERE state = 'up_for_retry'"
        )
        for row in map(tuple, self.sql(retrying)):
            if row not in self._timers:
                self._timers[row] = self._retry_time(Key(*row[:3]))
            times.append(self._timers[row])
        return times

    def _retry_time(self, key: Key) -> datetime:
        with create_session() as session:
            instance = find(key, session)
            dag = self.installation.scheduled_dag(instance.dag_run, session)
            if not dag.has_task(key.task_id):
                return datetime.now(UTC)
            instance.task = dag.get_task(key.task_id)
            return read(stored(instance.next_retry_datetime())) + MOMENT

    def note_new_dags(self) -> None:
        self.has_new_dags = True
        self.has_interfered |= bool(self.sql("SELECT 1 FROM dag_run WHERE state = 'running'"))
        self._timers.clear()
