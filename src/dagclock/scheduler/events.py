"""What can be done to an installation. `Simulation.apply` takes one at the present instant."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from dagclock.model.dag import Dag
from dagclock.model.run import Run


class Deploy(NamedTuple):
    """A DAG whose id is known is replaced, and keeps its runs and its pause switch."""

    dags: tuple[Dag, ...]


class Adopt(NamedTuple):
    """Runs that a real Airflow made. Their tasks are not known, so one that is active stays so."""

    dag_id: str
    runs: tuple[Run, ...]


class Pause(NamedTuple):
    dag_id: str


class Unpause(NamedTuple):
    dag_id: str


class Drain(NamedTuple):
    """Make no new run, let the active ones finish, and then pause."""

    dag_id: str


class Trigger(NamedTuple):
    dag_id: str
    logical_date: datetime | None = None
    partition_key: str | None = None


class Clear(NamedTuple):
    """With a `task_id`, only that task and those downstream of it."""

    dag_id: str
    run: datetime | str  # Its logical date or its id.
    task_id: str | None = None


class Mark(NamedTuple):
    dag_id: str
    run: datetime | str
    task_id: str
    state: Literal["success", "failed"] = "success"


class Backfill(NamedTuple):
    dag_id: str
    first: datetime
    last: datetime


class AssetEvent(NamedTuple):
    """An update from outside, through the API."""

    uri: str
    partition_key: str | None = None


class RunsTake(NamedTuple):
    dag_id: str
    duration: timedelta
    state: Literal["success", "failed"] = "success"


class TaskTakes(NamedTuple):
    dag_id: str
    task_id: str
    duration: timedelta
    state: Literal["success", "failed", "skipped"] = "success"


class Pool(NamedTuple):
    """The pool is made or resized. As in Airflow, -1 slots are no limit."""

    name: str
    slots: int


class SchedulerDown(NamedTuple):
    pass


class SchedulerUp(NamedTuple):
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
