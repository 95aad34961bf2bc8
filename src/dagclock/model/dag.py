"""A DAG, reduced to what decides when it runs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Literal

from dagclock.model.assets import Asset, Condition
from dagclock.model.mappers import Partitioning
from dagclock.model.task import Task
from dagclock.model.task_graph import TaskGraph
from dagclock.model.timetable import TimeRestriction, Timetable


@dataclass(frozen=True, order=True)
class Unmodelled:
    """Something in a DAG that bears on when things happen, and that the simulator does not play.

    `what` is a noun phrase, such as "a branch". `reach` is what it could change at first hand:
    the DAG's own runs, its tasks, or the assets that it updates.
    """

    line: int
    what: str
    reach: Literal["runs", "tasks", "assets"]


@dataclass(frozen=True, kw_only=True)
class Dag:
    """One DAG as one Airflow installation sees it: every default is filled in, instants are UTC."""

    dag_id: str
    timetable: Timetable
    tasks: tuple[Task, ...]
    catchup: bool
    condition: Condition | None = None
    batch_asset_events: bool | None = None  # As given to its timetable. None leaves the default.
    partitioning: Partitioning | None = None  # If it makes a run for each key of those assets.
    # AssetAndTimeSchedule: the condition makes no run, but holds back each that is due.
    needs_assets_and_time: bool = False
    timezone: tzinfo = UTC
    start_date: datetime | None = None
    end_date: datetime | None = None
    max_active_runs: int = 16
    limit_is_from_setting: bool = False  # The file does not give max_active_runs.
    max_consecutive_failed_dag_runs: int = 0
    is_paused_upon_creation: bool = True
    dagrun_timeout: timedelta | None = None
    max_active_tasks: int = 16
    unmodelled: tuple[Unmodelled, ...] = ()
    # DAG arguments, such as "catchup", that sit in default_args and so do nothing.
    misplaced: tuple[str, ...] = ()
    # Set when the dates depend on the clock: gives the DAG as a parse at that instant sees it.
    reparse: "Callable[[datetime], Dag] | None" = field(default=None, compare=False, repr=False)

    def parsed_at(self, now: datetime) -> "Dag":
        return self.reparse(now) if self.reparse else self

    def __deepcopy__(self, memo: object) -> "Dag":
        return self

    @cached_property
    def restriction(self) -> TimeRestriction:
        """The widest dates at which any task can run. This is what a timetable is told."""
        starts = [date for date in (self.start_date, *(t.start_date for t in self.tasks)) if date]
        ends = [task.end_date for task in self.tasks if task.end_date]
        latest = self.end_date
        if ends and len(ends) == len(self.tasks):
            latest = max(*ends, latest or ends[0])
        return TimeRestriction(min(starts, default=None), latest, self.catchup)

    @cached_property
    def graph(self) -> TaskGraph:
        return TaskGraph(self.tasks)

    @cached_property
    def outlets(self) -> tuple[Asset, ...]:
        return tuple(dict.fromkeys(asset for task in self.tasks for asset in task.outlets))


def with_producers(dag: Dag, producers_of: Callable[[str], Iterable[Dag]]) -> list[Dag]:
    """`dag`, then each DAG whose updates reach it. `producers_of` takes an asset's URI."""
    found = {dag.dag_id: dag}
    waiting = [dag]
    while waiting:
        condition = waiting.pop().condition
        for asset in condition.assets if condition else ():
            fresh = [each for each in producers_of(asset.uri) if each.dag_id not in found]
            found |= {producer.dag_id: producer for producer in fresh}
            waiting += fresh
    return list(found.values())


def producers_among(dags: Iterable[Dag]) -> Callable[[str], list[Dag]]:
    """A look-up from an asset's URI to those of `dags` that update it."""
    by_uri: dict[str, list[Dag]] = {}
    for dag in dags:
        for asset in dag.outlets:
            by_uri.setdefault(asset.uri, []).append(dag)
    return lambda uri: by_uri.get(uri, [])
