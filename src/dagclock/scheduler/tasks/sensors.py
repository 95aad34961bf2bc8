"""What a sensor sees when it pokes, and which poke is the next that can see anything else."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

import pendulum

from dagclock.model.instants import earliest, to_utc, zone
from dagclock.model.run import Run
from dagclock.model.task import (
    DateAndTime,
    ExternalTask,
    RunDate,
    Sensor,
    Task,
    TimeAfterInterval,
    TimeOfDay,
)
from dagclock.model.task_instance import Wait
from dagclock.scheduler.rows import End, TaskRow, Try
from dagclock.scheduler.state import DagState

SHORTEST_INTERVAL = timedelta(seconds=1)  # A poke takes some time.


class NotYet(NamedTuple):
    """The try goes on. Unless what it waits for changes, nothing happens before `until`."""

    wait: Wait | None
    until: datetime | None


def next_poke(last: datetime, interval: timedelta, not_before: datetime) -> datetime:
    interval = max(interval, SHORTEST_INTERVAL)
    return last + max(1, -((last - not_before) // interval)) * interval


def latest_poke(first: datetime, interval: timedelta, now: datetime) -> datetime:
    return now - (now - first) % max(interval, SHORTEST_INTERVAL)


def date_from(given: datetime | RunDate, run: Run, state: DagState) -> datetime | None:
    """None if a template names a date that the run lacks, which fails the task."""
    if isinstance(given, datetime):
        return given
    if given.name != "ds":
        date: datetime | None = getattr(run, given.name)
        return date and date + given.plus
    if not (date := run.logical_date):
        return None
    home = zone(state.release.settings.default_timezone)
    return to_utc(pendulum.datetime(*(date + given.plus).timetuple()[:3], tz=home))


class Sensing:
    def __init__(self, states: Mapping[str, DagState], *, outside_succeeds: bool) -> None:
        self._states, self._outside_succeeds = states, outside_succeeds

    def poke(self, ti: TaskRow, sensor: Sensor, current: Try, now: datetime) -> End | NotYet:
        """On a real clock a poke is always a moment late, so it wins a tie with any time."""
        state = self._states[ti.row.run.dag_id]
        deadline = _deadline(sensor, current.task, ti.waiting_since or now, state)
        is_over, has_deferred = deadline and now >= deadline, ti.state == "deferred"
        if is_over and has_deferred:  # A triggerer is stopped without a last look.
            how = state.release.deferred_timeout
            is_soft = sensor.soft_fail and how != "ignores soft_fail"
            return End("skipped" if is_soft else "failed", may_retry=how == "is retried")
        seen = self._look(ti, sensor, current, now)
        if isinstance(seen, End):
            is_softened = sensor.soft_fail and has_deferred and seen.state == "failed"
            return End("skipped") if is_softened else seen
        ti.waiting_since = ti.waiting_since or now
        if is_over:
            return End("skipped" if sensor.soft_fail else "failed", may_retry=False)
        is_deferred, until = sensor.mode == "deferrable", seen.until
        # A triggerer waits for a time to the second, and keeps the timeout apart from its polls.
        if until and not (is_deferred and sensor.awaits):
            until = next_poke(now, sensor.poke_interval, until)
        if deadline and not is_deferred:
            deadline = next_poke(now, sensor.poke_interval, deadline)
        return NotYet(seen.wait, earliest(until, deadline))

    def _look(self, ti: TaskRow, sensor: Sensor, current: Try, now: datetime) -> End | NotYet:
        run, awaited = ti.row.run, sensor.awaits
        state, target = self._states[run.dag_id], None
        match awaited:
            case None:
                there = current.began + current.work.duration
                return End(current.work.state) if now >= there else NotYet(Wait("outside"), there)
            case ExternalTask():
                return self._look_at_other(run, sensor, awaited)
            case TimeAfterInterval(delta):
                target = (run.data_interval_end or run.run_after) + delta
            case DateAndTime(given):
                target = date_from(given, run, state)
            case TimeOfDay(time):
                # It means that time today: on the day when the worker last read the file.
                is_fixed = sensor.mode == "deferrable" or (
                    sensor.mode == "poke" and state.release.operators_come_from_provider
                )
                tz = state.dag.timezone
                today = (current.began if is_fixed else now).astimezone(tz).date()
                target = to_utc(datetime.combine(today, time, tz))
        if not target:
            return End("failed")
        return End("success") if now >= target else NotYet(Wait("time", date=target), target)

    def _look_at_other(self, run: Run, sensor: Sensor, awaited: ExternalTask) -> End | NotYet:
        date = (run.logical_date or run.run_after) - awaited.execution_delta
        other, release = self._states.get(awaited.dag_id), self._states[run.dag_id].release
        if not other and self._outside_succeeds:
            return End("success")
        is_airflow_2_poke = not release.operators_come_from_provider and sensor.mode != "deferrable"
        exists = other and all(key in other.dag.graph.tasks for key in awaited.task_ids)
        if awaited.check_existence and is_airflow_2_poke and not exists:
            return End("failed")
        row = other.by_logical_date.get(date) if other else None
        states: dict[str | None, str | None] = {None: row.state if row else None}
        if awaited.task_ids:
            tasks = row.tasks if row else {}
            states = {key: tasks[key].state if key in tasks else None for key in awaited.task_ids}
        if release.operators_come_from_provider or is_airflow_2_poke:
            if any(state in awaited.failed_states for state in states.values()):
                return End("skipped" if sensor.soft_fail else "failed")
            if any(state in awaited.skipped_states for state in states.values()):
                return End("skipped")
        for task_id, state in states.items():
            if state not in awaited.allowed_states:
                return NotYet(Wait("external-task", awaited.dag_id, task_id, date), None)
        return End("success")


def _deadline(sensor: Sensor, task: Task, since: datetime, state: DagState) -> datetime | None:
    """Several of Airflow's own sensors forget their timeout when they defer."""
    if sensor.mode == "deferrable" and sensor.awaits:
        release = state.release
        passes_it_on = {
            ExternalTask: release.deferred_external_sensor_times_out,
            TimeAfterInterval: release.operators_come_from_provider,
        }
        if not passes_it_on.get(type(sensor.awaits)):
            # This one passes on its execution_timeout instead.
            is_swapped = (
                isinstance(sensor.awaits, ExternalTask) and release.operators_come_from_provider
            )
            return since + task.execution_timeout if is_swapped and task.execution_timeout else None
    return since + sensor.timeout
