"""What can be done to an installation. `Simulation.apply` takes one at the present instant."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from dagclock.model.dag import Dag


@dataclass(frozen=True)
class Deploy:
    """A DAG whose id is known is replaced, and keeps its runs and its pause switch."""

    dags: tuple[Dag, ...]


@dataclass(frozen=True)
class Pause:
    dag_id: str


@dataclass(frozen=True)
class Unpause:
    dag_id: str


@dataclass(frozen=True)
class Trigger:
    dag_id: str
    logical_date: datetime | None = None


@dataclass(frozen=True)
class Clear:
    dag_id: str
    logical_date: datetime


@dataclass(frozen=True)
class Backfill:
    dag_id: str
    first: datetime
    last: datetime


@dataclass(frozen=True)
class AssetEvent:
    """An update from outside, through the API."""

    uri: str


@dataclass(frozen=True)
class RunsTake:
    dag_id: str
    duration: timedelta
    state: Literal["success", "failed"] = "success"


@dataclass(frozen=True)
class SchedulerDown:
    pass


@dataclass(frozen=True)
class SchedulerUp:
    pass


Event = (
    Deploy
    | Pause
    | Unpause
    | Trigger
    | Clear
    | Backfill
    | AssetEvent
    | RunsTake
    | SchedulerDown
    | SchedulerUp
)
