"""What can be done to an installation. `Simulation.apply` takes one at the present instant."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from dagclock.model.dag import Dag
from dagclock.model.run import Run


@dataclass(frozen=True)
class Deploy:
    """A DAG whose id is known is replaced, and keeps its runs and its pause switch."""

    dags: tuple[Dag, ...]


@dataclass(frozen=True)
class Adopt:
    """Runs that a real Airflow made. Their tasks are not known, so one that is active stays so."""

    dag_id: str
    runs: tuple[Run, ...]


@dataclass(frozen=True)
class Pause:
    dag_id: str


@dataclass(frozen=True)
class Unpause:
    dag_id: str


@dataclass(frozen=True)
class Drain:
    """Make no new run, let the active ones finish, and then pause."""

    dag_id: str


@dataclass(frozen=True)
class Trigger:
    dag_id: str
    logical_date: datetime | None = None
    partition_key: str | None = None


@dataclass(frozen=True)
class Clear:
    """With a `task_id`, only that task and those downstream of it."""

    dag_id: str
    run: datetime | str  # Its logical date or its id.
    task_id: str | None = None


@dataclass(frozen=True)
class Mark:
    dag_id: str
    run: datetime | str
    task_id: str
    state: Literal["success", "failed"] = "success"


@dataclass(frozen=True)
class Backfill:
    dag_id: str
    first: datetime
    last: datetime


@dataclass(frozen=True)
class AssetEvent:
    """An update from outside, through the API."""

    uri: str
    partition_key: str | None = None


@dataclass(frozen=True)
class RunsTake:
    dag_id: str
    duration: timedelta
    state: Literal["success", "failed"] = "success"


@dataclass(frozen=True)
class TaskTakes:
    dag_id: str
    task_id: str
    duration: timedelta
    state: Literal["success", "failed", "skipped"] = "success"


@dataclass(frozen=True)
class Pool:
    """The pool is made or resized. As in Airflow, -1 slots are no limit."""

    name: str
    slots: int


@dataclass(frozen=True)
class SchedulerDown:
    pass


@dataclass(frozen=True)
class SchedulerUp:
    pass


Event = (
    Deploy
    | Adopt
    | Pause
    | Unpause
    | Drain
    | Trigger
    | Clear
    | Mark
    | Backfill
    | AssetEvent
    | RunsTake
    | TaskTakes
    | Pool
    | SchedulerDown
    | SchedulerUp
)
