"""The book's figure: the interval that each run covers, and the moment at which it fires."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from html import escape
from typing import Protocol

from dagclock.errors import DagclockError
from dagclock.model import instants
from dagclock.scheduler import Run, Simulation
from dagclock.views.axis import Axis
from dagclock.views.drawing import Drawing
from dagclock.views.lanes import Lane, extent, lane_of

MAX_RUNS_DRAWN, MAX_TASKS_DRAWN = 2_000, 200


class Installation(Protocol):
    @property
    def simulation(self) -> Simulation: ...


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    axis: Axis

    @property
    def alt(self) -> str:
        """The figure in words."""
        return " ".join(["Timeline.", *(lane.describe(self.axis.tz) for lane in self.lanes)])

    def __repr__(self) -> str:
        return self.alt

    def _repr_html_(self) -> str:
        drawing = Drawing(self.lanes, self.axis)
        zone = f"<span>times in {escape(instants.zone_name(self.axis.tz))}</span>"
        return (
            f'<figure class="dagclock-timeline">{drawing.svg(self.alt)}'
            f"<figcaption>{drawing.legend()} {zone}</figcaption></figure>"
        )


def timeline(
    *installations: Installation | Simulation,
    labels: Sequence[str] = (),
    dags: Sequence[str] = (),
    zone: str = "UTC",
    start: str | datetime | None = None,
    end: str | datetime | None = None,
    tasks: bool = False,
) -> Timeline:
    """One lane for each DAG of each installation, the first at the top, on one axis.

    `labels` name the installations, in place of their versions. `dags` picks DAGs by id.
    The axis is in `zone`, as are `start` and `end` unless they have an offset.
    With `tasks`, each run is opened into a row for each of its tasks.
    """
    tz = instants.zone_or_offset(zone)
    simulations = [i if isinstance(i, Simulation) else i.simulation for i in installations]
    names = labels or [f"Airflow {simulation.release.major}" for simulation in simulations]
    if len(names) != len(simulations):
        raise DagclockError(f"{len(names)} labels were given for {len(simulations)} installations")
    lanes = [
        lane_of(simulation, dag_id, f"{name} · {dag_id}")
        for simulation, name in zip(simulations, names, strict=True)
        for dag_id in dags or simulation.dags
    ]
    if not lanes:
        raise DagclockError("a timeline needs an Airflow with a DAG deployed")

    times = [time for lane in lanes for run in lane.runs for time in _reach(run, lane, tasks)]
    times += [time for lane in lanes for time in (lane.bands[0].end, lane.now)]
    first = instants.instant(start, tz) if start else min(times)
    last = instants.instant(end, tz) if end else max(times)
    if last < first:
        raise DagclockError("the timeline would end before it starts")
    axis = Axis(first, max(last, first + timedelta(minutes=1)), tz)
    return Timeline([_within(replace(lane, shows_tasks=tasks), axis) for lane in lanes], axis)


def _reach(run: Run, lane: Lane, tasks: bool) -> tuple[datetime, datetime]:
    """Tasks are short beside the interval that their run covers, so that may run off the edge."""
    return (run.created_at, run.ended_at or lane.now) if tasks else extent(run, lane.now)


def _within(lane: Lane, axis: Axis) -> Lane:
    spans = ((run, *extent(run, lane.now)) for run in lane.runs)
    runs = [run for run, first, last in spans if first <= axis.end and last >= axis.start]
    if len(runs) > MAX_RUNS_DRAWN:
        raise DagclockError(
            f"a lane can show {MAX_RUNS_DRAWN:,} runs, not {len(runs):,}; give a start and an end"
        )
    if lane.shows_tasks and (rows := sum(len(run.tasks) for run in runs)) > MAX_TASKS_DRAWN:
        raise DagclockError(
            f"a lane can show {MAX_TASKS_DRAWN} tasks, not {rows:,}; give a start and an end"
        )
    return replace(lane, runs=runs)
