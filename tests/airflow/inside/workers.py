"""Stands in for the executor and the triggerer: takes up each task that the scheduler queues."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pydoc import locate

from airflow.models import TaskInstance, Trigger
from airflow.utils.session import create_session
from sqlalchemy import select

from . import operators
from .database import Database, read, stored
from .durations import Durations, Work
from .installed import worker
from .sleepers import Sleeper, finish
from .tries import Key, Tries


@dataclass
class Job:
    sleeper: Sleeper
    state: str  # The task instance's, for as long as the job is wanted.
    task: object


def find(key: Key, session) -> TaskInstance:
    return session.scalars(select(TaskInstance).filter_by(**key._asdict())).unique().one()


def load(key: Key) -> TaskInstance:
    with create_session() as session:
        return find(key, session)


class Workers:
    def __init__(self, sql: Database, installation, files: dict) -> None:
        self.sql = sql
        self.installation = installation
        self.files = files
        self.durations = Durations()
        self.jobs: dict[Key, Job] = {}
        self.tries = Tries(sql)
        # By task instance and try: when a sensor's condition comes true, and how it then ends.
        self._conditions: dict[tuple[Key, int], tuple[datetime, str]] = {}

    def wakes(self) -> list[datetime]:
        return [job.sleeper.wakes for job in self.jobs.values()]

    def work(self, now: datetime) -> None:
        """Do all that workers have to do at this instant."""
        running = self.sql("SELECT dag_id, run_id FROM dag_run WHERE state = 'running'")
        self.durations.keep_only(set(map(tuple, running)))
        self.tries.note_shortcuts()
        self._follow_database()
        while due := [key for key, job in self.jobs.items() if job.sleeper.wakes <= now]:
            job = self.jobs[due[0]]
            job.sleeper.resume()
            if job.sleeper.dead:
                del self.jobs[due[0]]
                self._follow_database()

    def _follow_database(self) -> None:
        rows = self.sql("""
            SELECT dag_id, run_id, task_id, task.state, try_number, trigger_id
            FROM task JOIN run USING (dag_id, run_id)
            WHERE task.state IN ('queued', 'running', 'restarting', 'deferred')
            ORDER BY priority_weight DESC, logical, row
        """)
        active = {Key(*row[:3]): row for row in rows}
        for key, job in list(self.jobs.items()):
            state = active[key]["state"] if key in active else None
            if state != job.state and (state != "queued" or job.sleeper):
                del self.jobs[key]
                if state == "restarting":
                    worker.report_terminated(load(key), job.task, self.installation)
        self.tries.note_cleared()
        for key, row in active.items():
            if key not in self.jobs and row["state"] in ("queued", "deferred"):
                self.jobs[key] = self._job(key, row)

    def _job(self, key: Key, row) -> Job:
        file = self.files[key.dag_id]
        task = file.dags[key.dag_id].task_dict.get(key.task_id)
        if row["state"] == "deferred":
            work = partial(_run_trigger, row["trigger_id"])
            return Job(Sleeper(work, worker.aside), "deferred", task)
        self.tries.begin(key, row["try_number"])
        said = self.durations.of(key, task)
        if operators.is_played(task):
            file.load()  # As a worker does. Some sensors fix their target when they are imported.
            runnable = operators.played(file.dags[key.dag_id].get_task(key.task_id))
        elif operators.is_sensor(task):
            condition = datetime.now(UTC) + said.duration, said.state
            condition = self._conditions.setdefault((key, row["try_number"]), condition)
            runnable = operators.waiting_until(task, *condition)
        else:
            return Job(Sleeper(partial(self._stand_in, key, task, said)), "running", task)
        work = partial(_run_operator, load(key), runnable)
        return Job(Sleeper(work, worker.aside), "running", task)

    def _stand_in(self, key: Key, task, said: Work) -> None:
        """A try of a task whose work is not looked at."""
        self._write(key, "running", start_date=stored(datetime.now(UTC)), end_date=None)
        limit, state = task.execution_timeout, said.state
        if limit and limit < said.duration:
            time.sleep(limit.total_seconds())
            state = "failed"
        elif said.duration:
            time.sleep(said.duration.total_seconds())
        if state == "success" and not task.outlets:
            self._write(key, state, end_date=stored(datetime.now(UTC)))
        else:
            worker.end(load(key), task, state, self.installation)

    def _write(self, key: Key, state: str, **columns: str | None) -> None:
        """For a change of state on which Airflow decides nothing. Its own code takes far longer."""
        columns |= {"state": state, "updated_at": stored(datetime.now(UTC))} | worker.CLAIMED
        self.sql(
            f"""UPDATE task_instance SET {", ".join(f"{name} = ?" for name in columns)}
            WHERE rowid = (SELECT row FROM task WHERE (dag_id, run_id, task_id) = (?, ?, ?))""",
            *columns.values(),
            *key,
        )


def _run_operator(instance: TaskInstance, task) -> None:
    error = worker.run_operator(instance, task)
    # These come from a driver that does not fit the release, and must not pass for a failed task.
    if isinstance(error, AttributeError | ImportError | TypeError):
        raise error


def _run_trigger(trigger_id: int) -> None:
    with create_session() as session:
        row = session.get(Trigger, trigger_id)
        trigger = locate(row.classpath)(**worker.trigger_arguments(row))
    if moment := getattr(trigger, "moment", None):  # Or it would look each second, and be late.
        time.sleep(max(0, (read(stored(moment)) - datetime.now(UTC)).total_seconds()))
    with worker.triggerer():
        event = finish(anext(trigger.run()))
    Trigger.submit_event(trigger_id, event)
