"""Every version's reading of a file, put side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from dagclock.dagfile.clock import follow_clock
from dagclock.dagfile.dagbag import Bag, Job
from dagclock.dagfile.libraries.declarations import OPTIONS, DagObject
from dagclock.dagfile.machine.values import Dict
from dagclock.dagfile.results import Argument, DagFile, FoundDag, Reading, Rejection
from dagclock.dagfile.rules.outcome import Outcome
from dagclock.model.release import Release

Sighting = tuple[DagObject, Outcome, tuple[str, ...]]


def read(job: Job, releases: Iterable[Release], now: datetime) -> DagFile:
    bags: dict[int, Bag] = {}
    sightings: dict[object, dict[int, Sighting]] = defaultdict(dict)
    for release in releases:
        bags[release.major] = found = job.bag(release, now)
        moving = follow_clock(job, release, now, found)
        unnamed: Counter[int] = Counter()
        for sighting in zip(found.walk.dags, found.outcomes, moving, strict=True):
            dag = sighting[0]
            unnamed[dag.line] += 1
            sightings[_dag_id(dag) or (dag.line, unnamed[dag.line])][release.major] = sighting
    rejections = {major: each.rejection for major, each in bags.items() if each.rejection}
    walks = [each.walk for each in bags.values()]
    return DagFile(
        dags=tuple(_found(each, bags) for each in sightings.values()),
        rejections=rejections,
        unknowns=tuple(sorted({each for walked in walks for each in walked.state.unknowns})),
        unseen=tuple(dict.fromkeys(each for walked in walks for each in walked.unseen)),
    )


def _dag_id(dag: DagObject) -> str | None:
    dag_id = dag.arguments.get("dag_id")
    return dag_id if isinstance(dag_id, str) else None


def _found(sightings: dict[int, Sighting], bags: dict[int, Bag]) -> FoundDag:
    dag = sightings[max(sightings)][0]
    outcomes = [outcome for _, outcome, _ in sightings.values()]
    readings = {
        major: sightings[major][1].reading
        if major in sightings
        else Reading(
            rejection=each.rejection
            or Rejection(dag.line, f"the file does not make this DAG in Airflow {major}")
        )
        for major, each in bags.items()
    }
    return FoundDag(
        dag_id=_dag_id(dag),
        line=dag.line,
        readings=readings,
        arguments=dict(_arguments(dag)),
        misplaced=tuple(_argument(dag, dag.first_defaults, name) for name in dag.misplaced),
        moving=tuple(dict.fromkeys(name for *_, names in sightings.values() for name in names)),
        outlets=tuple(dict.fromkeys(asset for each in outcomes for asset in each.outlets)),
        unknown_outlets=tuple(sorted({u for each in outcomes for u in each.unknown_outlets})),
        side_unknowns=tuple(sorted({u for each in outcomes for u in each.side_unknowns})),
    )


def _arguments(dag: DagObject) -> Iterator[tuple[str, Argument]]:
    given, defaults = dag.arguments, dag.first_defaults
    if name := dag.schedule_name:
        yield "schedule", _argument(dag, given, name)
    for name in OPTIONS:
        if name in given.origins:
            yield name, _argument(dag, given, name)
    for name in ("start_date", "end_date"):
        if given.get(name) is not None:
            yield name, _argument(dag, given, name)
        elif defaults.get(name) is not None:
            yield name, _argument(dag, defaults, name)


def _argument(dag: DagObject, table: Dict, name: str) -> Argument:
    origin = table.origins.get(name)
    code, line = (origin.source.segment(origin.node), origin.line) if origin else ("...", dag.line)
    return Argument(name, code, line)
