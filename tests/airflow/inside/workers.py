"""Stands in for the executor: a run's tasks start together, and end when the scenario says."""

from datetime import datetime, timedelta
from typing import NamedTuple

from airflow.utils.session import create_session

from .database import Database, stored
from .installed import adapter


class Work(NamedTuple):
    duration: timedelta = timedelta()
    state: str = "success"


class Job(NamedTuple):
    ends: datetime
    state: str
    dag_id: str
    run_id: str
    tasks: list


class Workers:
    def __init__(self, sql: Database, installation) -> None:
        self.sql = sql
        self.installation = installation
        self.work: dict[str, Work] = {}  # By DAG.
        self.jobs: dict[int, Job] = {}  # By the run's row.
        self.promised: dict[int, Work] = {}  # For a run that started ahead of its logical date.

    def start(self, now: datetime, dags: dict) -> bool:
        """Take up each run in which the scheduler has just released a task."""
        early = f"state = 'running' AND {adapter.LOGICAL_DATE} > '{stored(now)}'"
        for row, dag_id in self.sql(f"SELECT id, dag_id FROM dag_run WHERE {early}"):
            self.promised.setdefault(row, self.work.get(dag_id, Work()))
        # The scheduler marks an empty task as done by itself, without a worker's hostname.
        released = self.sql("""
            SELECT DISTINCT dag_run.id, dag_id, run_id FROM dag_run
            JOIN task_instance AS task USING (dag_id, run_id)
            WHERE dag_run.state = 'running' AND (
                task.state = 'scheduled' OR task.state = 'success' AND task.hostname IS NOT 'replay'
            )
        """)
        for row, dag_id, run_id in released:
            work = self.promised.pop(row, self.work.get(dag_id, Work()))
            task_ids = self._set_tasks(dag_id, run_id, "running", now)
            tasks = [task for task in dags[dag_id].tasks if task.task_id in task_ids]
            self.jobs.setdefault(row, Job(now + work.duration, work.state, dag_id, run_id, tasks))
        return bool(released)

    def finish(self, now: datetime) -> bool:
        due = [row for row, job in self.jobs.items() if job.ends <= now]
        for job in sorted(map(self.jobs.pop, due), key=lambda job: job.ends):
            self._set_tasks(job.dag_id, job.run_id, job.state, now)
            for task in job.tasks:
                if task.outlets and job.state == "success":
                    with create_session() as session:
                        self.installation.update_outlets(task, job.run_id, session)
        return bool(due)

    def abandon(self, row: int) -> None:
        """Stop the tasks of a run that was cleared, and hand them back to the scheduler."""
        self.jobs.pop(row, None)
        self.sql("""
            UPDATE task_instance SET state = NULL, hostname = ''
            WHERE state IS NULL OR state IN ('restarting', 'running')
            AND (dag_id, run_id) = (SELECT dag_id, run_id FROM dag_run WHERE id = ?)
        """, row)  # fmt: skip

    def _set_tasks(self, dag_id: str, run_id: str, state: str, now: datetime) -> set[str]:
        changed = self.sql("""
            UPDATE task_instance SET state = ?, updated_at = ?, hostname = 'replay'
            WHERE dag_id = ? AND run_id = ? AND state IS NOT 'removed' RETURNING task_id
        """, state, stored(now), dag_id, run_id)  # fmt: skip
        return {task_id for (task_id,) in changed}
