"""What deploying new files does to the runs of DAGs that have been running."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from dagclock.dagfile import Rejection, Unknown
from dagclock.diagnosis.asset_graph import FEW_PRODUCERS
from dagclock.diagnosis.changes import HORIZON
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.deployment import Deployment
from dagclock.diagnosis.forecast import MOST_PRODUCER_RUNS, zone_of
from dagclock.diagnosis.instant_tasks import with_instant_tasks
from dagclock.diagnosis.simulation import Routine, advance, plan_work, since_their_start
from dagclock.errors import DagclockError, Unknowable
from dagclock.model.dag import Dag, with_producers
from dagclock.model.instants import zone_name
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.scheduler import Simulation
from dagclock.scheduler.events import Deploy, Pause, SchedulerDown, SchedulerUp, Unpause
from dagclock.timetables import crons_of

MOST_COMPARED = 500  # Coming runs, on each side.
# A run near the end of what is compared may have its match just past that end.
MARGIN = timedelta(days=2)

EditKind = Literal["added", "removed", "changed"]


class RunPair(NamedTuple):
    old: Run
    new: Run


@dataclass(frozen=True, kw_only=True)
class RunChanges:
    """How the runs differ on one release, from the deploy to `until`."""

    backlog: int  # How many runs the deploy makes on the spot,
    at_once: Sequence[Run]  # and the first of them.
    until: datetime | None = None  # None for a new DAG, or past a backlog too long to simulate.
    repeated_ds: Sequence[str] = ()  # Days that had their one run already, and now get another.
    lost: Sequence[Run] = ()
    added: Sequence[Run] = ()
    moved: Sequence[RunPair] = ()  # The same `ds`, due at another time.
    redated: Sequence[RunPair] = ()  # Due at the same time, with other dates.


@dataclass(frozen=True)
class Edit:
    """One DAG that the deploy changes. Mappings are by the release's name."""

    old: DeployedDag | None
    new: DeployedDag | None
    changes: dict[str, RunChanges] = field(default_factory=dict)  # Where they can be known.
    rejections: dict[str, Rejection] = field(default_factory=dict)  # Of the new file.
    unknowns: list[Unknown] = field(default_factory=list)

    @property
    def dag(self) -> DeployedDag:
        dag = self.new or self.old
        assert dag
        return dag

    @property
    def kind(self) -> EditKind:
        return "changed" if self.old and self.new else "added" if self.new else "removed"


def changed_dags(old: Deployment, new: Deployment) -> list[Edit]:
    """Those whose schedule differs, or that of a DAG whose updates reach them. See `compared`."""
    before, after = _by_id(old), _by_id(new)
    edits = {key: Edit(before.get(key), after.get(key)) for key in after | before}
    changed = [key for key, edit in edits.items() if _outline(edit.old) != _outline(edit.new)]
    consumers: dict[str, list[Hashable]] = {}
    for key, dag in after.items():
        for asset in dag.awaited:
            consumers.setdefault(asset.uri, []).append(key)
    for key in changed:
        for side in filter(None, (edits[key].old, edits[key].new)):
            changed += (c for asset in side.found.outlets for c in consumers.pop(asset.uri, ()))
    reached = set(changed)
    return [edit for key, edit in edits.items() if key in reached]


def _by_id(deployment: Deployment) -> dict[Hashable, DeployedDag]:
    """DAGs whose id is unknown are paired in order."""
    unnamed = iter(range(len(deployment.dags)))
    return {dag.dag_id or next(unnamed): dag for dag in deployment.dags}


def _outline(dag: DeployedDag | None) -> object:
    """Equal for two forms of a DAG that make the same runs and the same updates."""
    if not dag:
        return None
    written = {name: argument.source for name, argument in dag.found.arguments.items()}
    parsed = dag.found.by_release.values()
    outlines = [
        _timing(each.dag) if each.dag else bool(each.rejection) or written for each in parsed
    ]
    return outlines, set(dag.found.outlets)


def _timing(dag: Dag) -> object:
    timetable = dag.timetable
    zone = zone_name(zone_of(dag)) if crons_of(timetable) else None
    limits = dag.restriction, dag.max_active_runs, dag.batch_asset_events, bool(dag.reparse)
    assets = dag.condition, dag.partitioning, dag.needs_assets_and_time
    return timetable.summary, timetable.event_dates, zone, assets, limits


def compared(edit: Edit, old: Deployment, new: Deployment, releases: Sequence[Release]) -> Edit:
    """The edit with its changes worked out on these releases."""
    result = Edit(edit.old, edit.new)
    if (old.refused and not edit.old) or (new.refused and not edit.new):
        result.unknowns.append(Unknown(0, "whether it is in a file that could not be read"))
        return result
    for release in releases:
        sides = [dag.on(release) for dag in (edit.old, edit.new) if dag]
        if edit.new and sides[-1].rejection:
            result.rejections[release.name] = sides[-1].rejection
        if unknown := [side for side in sides if not (side.dag or side.rejection)]:
            result.unknowns.extend(unknown[-1].unknowns)
            continue
        try:
            if changes := _changes(edit, release):
                result.changes[release.name] = changes
        except DagclockError as problem:
            result.unknowns.append(Unknown(edit.dag.line_of("schedule"), str(problem)))
    result.unknowns[:] = sorted(set(result.unknowns))
    return result


def _with_producers(dag: DeployedDag | None, release: Release) -> list[Dag]:
    if not dag or not (own := dag.on(release).dag):
        return []
    if own.timetable.is_always_due:
        raise Unknowable("when its runs come, since each starts when the one before has ended")
    graph = dag.deployment.graph(release)
    if unknown := graph.unknown_producer(own):
        raise Unknowable(unknown)
    if len(dags := with_producers(own, graph.producers_of)) > FEW_PRODUCERS:
        raise Unknowable(f"how its runs change, as they follow those of over {FEW_PRODUCERS} DAGs")
    return [with_instant_tasks(each) for each in dags]


def _changes(edit: Edit, release: Release) -> RunChanges | None:
    """None if the release imports neither form of the DAG."""
    old, new = _with_producers(edit.old, release), _with_producers(edit.new, release)
    if not (old or new):
        return None
    question, dag_id = edit.dag.question, (new or old)[0].dag_id
    now = question.now
    most = question.count + MOST_COMPARED + (MOST_PRODUCER_RUNS if old or new[1:] else 0)
    kept = since_their_start(old, release, now, most)
    kept.fast_forward(now, SchedulerUp())
    if kept.has_stopped:
        raise Unknowable(f"where it stands, as its past has over {MOST_PRODUCER_RUNS:,} runs")
    past = _runs(kept, dag_id)
    edited = kept.copy()
    _deploy(edited, old, new)
    counted = edited.backlog(dag_id).runs if new else 0
    edited.apply(SchedulerUp())
    at_once = _runs(edited, dag_id, len(past))
    backlog = max(counted, len(at_once)) if edited.has_stopped else len(at_once)
    if not old or edited.has_stopped:
        return RunChanges(backlog=backlog, at_once=at_once[: question.count])
    end = min(_play_on(simulation, dag_id, now + HORIZON) for simulation in (kept, edited))
    until = end - min(MARGIN, (end - now) / 2)
    if_kept, if_edited = (_runs(each, dag_id, len(past)) for each in (kept, edited))
    olds, news = ([run for run in runs if run.created_at <= end] for runs in (if_kept, if_edited))
    days = Counter(run.ds for run in (*past, *olds))
    same_time = _take_pairs(olds, news, lambda run: run.run_after)
    same_day = _take_pairs(olds, news, lambda run: days[ds := run.ds] == 1 and ds)
    done = {run.ds for run in past} if set(days.values()) == {1} else set()
    return RunChanges(
        until=until,
        backlog=backlog,
        at_once=at_once[: question.count],
        repeated_ds=sorted({ds for run in if_edited if (ds := run.ds)} & done),
        lost=[run for run in olds if run.created_at <= until],
        added=[run for run in news if now < run.created_at <= until],
        moved=[pair for pair in same_day if pair.old.created_at <= until],
        redated=[
            pair
            for pair in same_time
            if pair.old.created_at <= until and pair.old.data_interval != pair.new.data_interval
        ],
    )


def _runs(simulation: Simulation, dag_id: str, first: int = 0) -> list[Run]:
    return list(simulation.record(dag_id).runs[first:]) if dag_id in simulation.dags else []


def _deploy(simulation: Simulation, old: list[Dag], new: list[Dag]) -> None:
    """Leaves the scheduler down. A DAG that is gone makes no runs, as if it were paused."""
    simulation.apply(SchedulerDown())
    for dag in old:
        simulation.apply(Pause(dag.dag_id))
    simulation.apply(Deploy(tuple(new)))
    plan_work(simulation, new)
    for dag in new:
        simulation.apply(Unpause(dag.dag_id))


def _play_on(simulation: Simulation, dag_id: str, horizon: datetime) -> datetime:
    """Returns the instant up to which the DAG's runs are all known."""
    runs = simulation.record(dag_id).runs
    most = len(runs) + MOST_COMPARED

    def is_enough() -> bool:
        return simulation.now >= horizon or len(runs) >= most or simulation.has_stopped

    advance(simulation, is_enough, Routine(horizon, most))
    return min(simulation.now, horizon) if is_enough() else horizon


def _take_pairs(olds: list[Run], news: list[Run], key: Callable[[Run], object]) -> list[RunPair]:
    """Takes the runs that share a key out of both lists. A false key matches nothing."""
    waiting = {found: run for run in reversed(news) if (found := key(run))}
    pairs = [RunPair(run, match) for run in olds if (match := waiting.pop(key(run), None))]
    taken = {id(run) for pair in pairs for run in pair}
    for runs in (olds, news):
        runs[:] = [run for run in runs if id(run) not in taken]
    return pairs
