"""One run of one DAG."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, TypeVar

import pendulum

from dagclock.errors import DagclockError
from dagclock.model.instants import to_utc, zone_or_offset
from dagclock.model.task_instance import TaskInstance
from dagclock.model.timetable import DataInterval

RunType = Literal["scheduled", "manual", "asset_triggered", "backfill", "operator_triggered"]
RunState = Literal["queued", "running", "success", "failed"]
# One of its last tasks failed, it reached dagrun_timeout, or none of its tasks could ever start.
RunFailure = Literal["tasks", "timeout", "deadlock"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """A run as Airflow stores it. A date that the run does not have, or not yet, is None."""

    # Its place among its DAG's runs, which identifies it even where it has no date or known id.
    number: int
    dag_id: str
    run_id: str
    run_type: RunType
    logical_date: datetime | None = None
    data_interval_start: datetime | None = None
    data_interval_end: datetime | None = None
    # When it was due. Airflow 2 does not store this; there it is the time that the timetable
    # asked for, or the logical date of a run that no timetable made.
    run_after: datetime
    created_at: datetime
    started_at: datetime | None = None
    ended_at: datetime | None = None
    state: RunState = "queued"
    partition_key: str | None = None
    failed_by: RunFailure | None = None
    tasks: tuple[TaskInstance, ...] = ()
    # The URI of each asset update that this run answers.
    updates: tuple[str, ...] = ()

    @property
    def ds(self) -> str | None:
        """The template variable: the logical date's day in UTC, whatever the DAG's zone."""
        return self.logical_date.astimezone(UTC).date().isoformat() if self.logical_date else None

    @property
    def data_interval(self) -> DataInterval | None:
        start, end = self.data_interval_start, self.data_interval_end
        return DataInterval(start, end) if start and end else None

    @property
    def has_tasks(self) -> bool:
        return bool(self.tasks)

    def task(self, task_id: str) -> TaskInstance:
        for task in self.tasks:
            if task.task_id == task_id:
                return task
        known = ", ".join(task.task_id for task in self.tasks[:10]) or "none"
        raise DagclockError(f"the run {self.run_id} has no task {task_id!r}; it has: {known}")

    def in_zone(self, name: str) -> "Run":
        """A copy with the same instants, read on the clocks of the named zone."""
        return replace(_in_zone(self, name), tasks=tuple(_in_zone(t, name) for t in self.tasks))

    def __deepcopy__(self, memo: object) -> "Run":
        return self

    def as_json(self) -> dict[str, Any]:
        values = dict(zip(KEYS, _VALUES(self), strict=True))
        last = text = None
        for key in _DATES:  # Most are the very same as the one before.
            if (date := values[key]) is not last:
                last, text = date, date and date.isoformat()
            values[key] = text
        return values | {"updates": list(self.updates), "tasks": [t.as_json() for t in self.tasks]}


# Airflow stores nothing like `number` or `failed_by`, so they are not compared with it.
KEYS = (*(f.name for f in fields(Run) if f.name not in ("number", "failed_by")), "has_tasks", "ds")
_VALUES = attrgetter(*KEYS)
_DATES = [f.name for f in fields(Run) if f.type in (datetime, datetime | None)]
Dated = TypeVar("Dated", Run, TaskInstance)


def _in_zone(dated: Dated, name: str) -> Dated:
    local: dict[str, Any] = {
        field.name: _local(to_utc(value), name)
        for field in fields(dated)
        if isinstance(value := getattr(dated, field.name), datetime)
    }
    return replace(dated, **local)


@lru_cache(1024)  # Most of a run's dates are the same instant.
def _local(at: datetime, name: str) -> datetime:
    """Pendulum's datetimes subtract to the time that passed, also across a clock change."""
    return pendulum.instance(at).in_timezone(zone_or_offset(name))
