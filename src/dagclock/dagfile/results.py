"""What the reader found in one file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Literal

from dagclock.model.assets import Asset, Condition
from dagclock.model.dag import Dag
from dagclock.timetables import Timetable

# "spelling" is an import path or an argument name that this version does not have.
Cause = Literal["spelling", "schedule", "start_date", "other"]


@dataclass(frozen=True, order=True)
class Unknown:
    """Something that only running the file would tell. `what` is a phrase without a full stop."""

    line: int
    what: str


@dataclass(frozen=True)
class Rejection:
    """Why one version of Airflow fails to import a file, or one DAG in it."""

    line: int
    reason: str
    cause: Cause = "other"

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"


@dataclass(frozen=True)
class Argument:
    """One scheduling argument as the file spells it, such as `schedule_interval` and `"@daily"`."""

    name: str
    source: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One DAG on one version. `dag` is None if there is a `rejection` or any of `unknowns`."""

    dag: Dag | None = None
    rejection: Rejection | None = None
    unknowns: tuple[Unknown, ...] = ()
    # After a rejection for its spelling: the DAG as it would be with the names brought up to date.
    respelled: Dag | None = None

    # What is known even without `dag`. Each is None if it is unknown, invalid or not set.
    timetable: Timetable | None = None  # A plain cron is read in UTC if `timezone` is unknown.
    condition: Condition | None = None
    timezone: tzinfo | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    catchup: bool | None = None


@dataclass(frozen=True, kw_only=True)
class FoundDag:
    """One DAG that the file makes, or may make."""

    dag_id: str | None
    line: int
    # By Airflow's major version, for every version asked for.
    readings: Mapping[int, Reading]
    # By Airflow 3's name: schedule, start_date, end_date, catchup, max_active_runs,
    # max_consecutive_failed_dag_runs, is_paused_upon_creation. One left at its default is absent.
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    # DAG arguments that sit in default_args, and so do nothing.
    misplaced: tuple[Argument, ...] = ()
    # Which of "start_date" and "end_date" are taken from the clock.
    moving: tuple[str, ...] = ()
    outlets: tuple[Asset, ...] = ()
    # Places where its tasks may update assets beyond `outlets`.
    unknown_outlets: tuple[Unknown, ...] = ()
    # Unknowns that do not bear on when its own runs are due: its id (its `Dag` is named "?"), an
    # outlet, whether it starts paused, how many failures pause it. Its `Dag` has the defaults.
    side_unknowns: tuple[Unknown, ...] = ()


@dataclass(frozen=True, kw_only=True)
class DagFile:
    """Every DAG in a file, in the order in which the file makes them."""

    dags: tuple[FoundDag, ...] = ()
    # By major version: why the whole file fails to import. Each DAG's reading repeats it.
    rejections: Mapping[int, Rejection] = field(default_factory=dict)
    # Places where the file may make DAGs beyond `dags`, such as a call into another package.
    unknowns: tuple[Unknown, ...] = ()
    # DAGs that are written down but that Airflow never sees, such as an uncalled `@dag` function.
    unseen: tuple[Rejection, ...] = ()
