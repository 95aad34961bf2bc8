"""What a timeline shows, as data: one lane for each DAG of each installation."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.scheduler import Run, Simulation
from dagclock.scheduler.decisions import Decision
from dagclock.views.task_spans import task_words

RUNS_DESCRIBED = 6


class Band(NamedTuple):
    """A stretch of time in which the scheduler could make no run."""

    kind: Literal["not deployed", "paused", "scheduler down"]
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Lane:
    title: str
    runs: list[Run]
    bands: list[Band]
    updates: list[datetime]  # Of the assets that the DAG waits for.
    start_date: datetime | None
    now: datetime
    shows_tasks: bool = False

    def describe(self, tz: tzinfo) -> str:
        """The lane in words, for a reader who cannot see it."""
        bands = [
            f"{kind.capitalize()} from {spell(start, tz)} to {spell(end, tz)}."
            for kind, start, end in self.bands[:RUNS_DESCRIBED]
            if kind != "not deployed"
        ]
        runs = [_describe(run, tz) + self._tasks(run, tz) for run in self.runs[:RUNS_DESCRIBED]]
        if len(self.runs) > RUNS_DESCRIBED:
            runs += ["And so on, to the last:", _describe(self.runs[-1], tz)]
        count = counted(len(self.runs), "run") if self.runs else "no runs"
        return " ".join([f"{self.title}: {count}.", *bands, *runs])

    def _tasks(self, run: Run, tz: tzinfo) -> str:
        return "".join(
            f" Task {task.task_id}: {task_words(task, self.now, tz) or task.state}"
            + (f", at {spell(task.ended_at, tz)}." if task.ended_at else ".")
            for task in (run.tasks if self.shows_tasks else ())
        )


def extent(run: Run, now: datetime) -> tuple[datetime, datetime]:
    """The first and the last instant that the picture of a run reaches."""
    times = [run.created_at, run.ended_at or now, *(run.data_interval or ())]
    return min(times), max(times)


def lane_of(simulation: Simulation, dag_id: str, title: str) -> Lane:
    state = simulation.record(dag_id)
    stretches = [(kind, next(run).since) for kind, run in groupby(state.decisions, _band_kind)]
    ends = [*stretches, (None, simulation.now)]
    bands = [Band(kind, start, end) for (kind, start), (_, end) in pairwise(ends) if kind]
    never = datetime.min.replace(tzinfo=simulation.now.tzinfo)
    awaited = state.dag.condition.assets if state.dag.condition else ()
    return Lane(
        title=title,
        runs=list(state.runs),
        bands=[Band("not deployed", never, stretches[0][1]), *bands],
        updates=[u.at for asset in awaited for u in simulation.updates(asset)],
        start_date=state.dag.restriction.earliest,
        now=simulation.now,
    )


def _band_kind(decision: Decision) -> Literal["paused", "scheduler down"] | None:
    if decision.blocker == "scheduler-down":
        return "scheduler down"
    return "paused" if decision.paused else None


def _describe(run: Run, tz: tzinfo) -> str:
    words = [f"{'An' if run.run_type[0] in 'ao' else 'A'} {run.run_type.replace('_', '-')} run"]
    if run.started_at != run.created_at:
        words.append(f"is queued at {spell(run.created_at, tz)}" + "," * bool(run.started_at))
    if run.started_at:
        words.append(f"starts at {spell(run.started_at, tz)}")
    if (interval := run.data_interval) and interval.start != interval.end:
        words.append(f"and covers {spell(interval.start, tz)} to {spell(interval.end, tz)}")
    elif run.partition_key:
        words.append(f"for the partition {run.partition_key}")
    elif run.logical_date:
        words.append(f"and is dated {spell(run.logical_date, tz)}")
    return " ".join(words) + ("; it fails." if run.state == "failed" else ".")
