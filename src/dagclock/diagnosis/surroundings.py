"""The DAGs of a deployment that bear on one DAG, set up so that it is quick to play them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from dagclock.diagnosis.asset_graph import FEW_PRODUCERS, awaited_uris
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.deployment import Deployment
from dagclock.errors import TimetableError
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.model.task import DEFAULT_POOL, ExternalTask, Sensor, Task, TriggerRun

# Where no run can be leapt over, this many are played before the instant that is asked about.
RECENT_RUNS = 40


class Surroundings:
    def __init__(self, deployment: Deployment, release: Release) -> None:
        self._deployment, self._release = deployment, release
        self._triggered_by = defaultdict[str, list[DeployedDag]](list)
        for deployed in deployment.dags:
            dag = deployed.on(release).dag
            for task in dag.tasks if dag else ():
                if isinstance(task.operator, TriggerRun):
                    self._triggered_by[task.operator.dag_id].append(deployed)

    def groups(
        self, asked: Sequence[DeployedDag]
    ) -> Iterator[tuple[list[DeployedDag], list[DeployedDag]]]:
        """The `asked` DAGs in groups, each with all the DAGs that have to be played for it."""
        together: list[DeployedDag] = []
        for_all: dict[DeployedDag, None] = {}
        for deployed in asked:
            related = self._of(deployed)
            is_shared = len(related) > FEW_PRODUCERS and all(map(self._is_plain, related))
            if is_shared:  # Or a long chain of assets would be played once for each of its links.
                together.append(deployed)
                for_all |= dict.fromkeys(related)
            else:
                yield [deployed], related
        if together:
            yield together, list(for_all)

    def _is_plain(self, deployed: DeployedDag) -> bool:
        """Its runs are known, and no other DAG has its id."""
        namesakes = self._deployment.by_id.get(deployed.dag_id or "", ())
        return len(namesakes) == 1 and bool(deployed.on(self._release).dag)

    def _of(self, first: DeployedDag) -> list[DeployedDag]:
        """`first`, then all that update its assets, trigger it or are waited for, and theirs."""
        found, ids = [first], {first.dag_id or first}
        for deployed in found:
            for other in self._next_to(deployed):
                if (key := other.dag_id or other) not in ids:
                    ids.add(key)
                    found.append(other)
        return [each for each in found if not each.on(self._release).rejection]

    def _next_to(self, deployed: DeployedDag) -> Iterator[DeployedDag]:
        if not (dag := deployed.on(self._release).dag):
            return
        for uri in awaited_uris(dag):
            yield from self._deployment.producers.get(uri, ())
        yield from self._triggered_by.get(dag.dag_id, ())
        for task in dag.tasks:
            if isinstance(task.operator, TriggerRun) and not task.operator.wait_for_completion:
                continue
            others = self._deployment.by_id.get(task.other_dag_id or "", ())
            for other in others:
                # A sensor might wait for ever for a task that the reader could not see.
                known = other.on(self._release).dag
                if known and not any(each.reach == "tasks" for each in known.unmodelled):
                    yield other


def without_loops(dags: Sequence[Dag]) -> list[Dag]:
    """A sensor that leads back to its own DAG would hang on the first run, so let it pass."""
    waits_for = {dag.dag_id: {each.dag_id for each in _awaited(dag)} for dag in dags}

    def leads_back(task: Task, home: str) -> bool:
        reached = [task.other_dag_id] if isinstance(task.operator, Sensor) else []
        for dag_id in reached:
            reached += waits_for.get(dag_id or "", set()).difference(reached)
        return home in reached

    def freed(dag: Dag) -> Dag:
        tasks = (replace(t, operator=None) if leads_back(t, dag.dag_id) else t for t in dag.tasks)
        return replace(dag, tasks=tuple(tasks))

    return [freed(dag) if waits_for[dag.dag_id] else dag for dag in dags]


def started_lately(dags: Sequence[Dag], at: datetime) -> list[Dag]:
    """With later start_dates, if sensors, triggers or pools would have every old run played."""
    tasks = [task for dag in dags for task in dag.tasks]
    if not any(
        isinstance(t.operator, Sensor | TriggerRun) or t.pool != DEFAULT_POOL for t in tasks
    ):
        return list(dags)
    starts = {dag.dag_id: _recent_start(dag, at) for dag in dags}
    # A sensor looks back, so the DAG that it watches has to begin that much earlier.
    by_id = {dag.dag_id: dag for dag in dags}
    for _ in dags:
        before = dict(starts)
        for dag in dags:
            for awaited in _awaited(dag):
                start = starts[dag.dag_id] or dag.restriction.earliest
                if start and (other := by_id.get(awaited.dag_id)) and (own := starts[other.dag_id]):
                    starts[other.dag_id] = _start_by(
                        other, min(own, start - awaited.execution_delta)
                    )
        if starts == before:
            break
    return [_starting(dag, starts[dag.dag_id]) for dag in dags]


def _awaited(dag: Dag) -> Iterator[ExternalTask]:
    for task in dag.tasks:
        if isinstance(task.operator, Sensor) and isinstance(task.operator.awaits, ExternalTask):
            yield task.operator.awaits


def _recent_start(dag: Dag, at: datetime) -> datetime | None:
    if dag.reparse or not dag.timetable.ticks:
        return None
    end = min(at, dag.restriction.latest or at)
    with suppress(TimetableError):
        return _start_by(dag, max(ticks.run_up(end, RECENT_RUNS) for ticks in dag.timetable.ticks))
    return None


def _start_by(dag: Dag, limit: datetime) -> datetime | None:
    """The latest start_date up to `limit` that leaves its runs their dates. None for its own."""
    restriction = dag.restriction._replace(catchup=True)
    if not restriction.earliest:
        return None
    first = dag.timetable.next_run(None, restriction, limit)
    last = first and dag.timetable.skip(first, restriction, limit).last
    return last and dag.timetable.restricted_date(last.run_after)


def _starting(dag: Dag, start: datetime | None) -> Dag:
    if not start or start <= (dag.restriction.earliest or start):
        return dag
    tasks = [
        replace(task, start_date=task.start_date if start < (task.start_date or start) else None)
        for task in dag.tasks
    ]
    return replace(dag, start_date=start, tasks=tuple(tasks))
