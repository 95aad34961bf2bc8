"""Every version's reading of a file, put side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from dagclock.dagfile.clock import follow_clock
from dagclock.dagfile.dagbag import Bag, Job
from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import OPTIONS, DagObject
from dagclock.dagfile.results import Argument, DagFile, FoundDag, ParsedDag, Rejection
from dagclock.dagfile.rules.outcome import Outcome
from dagclock.interpreter.machine.values import Dict
from dagclock.model.release import Release

Sighting = tuple[DagObject, Outcome, tuple[str, ...]]


def read(job: Job, releases: Iterable[Release], now: datetime) -> DagFile:
    bags: dict[str, Bag] = {}
    sightings: dict[object, dict[str, Sighting]] = defaultdict(dict)
    for release in releases:
        bags[release.name] = found = job.bag(release, now)
        moving = follow_clock(job, release, now, found)
        unnamed: Counter[int] = Counter()
        for sighting in zip(found.walk.dags, found.outcomes, moving, strict=True):
            dag = sighting[0]
            unnamed[dag.line] += 1
            sightings[_dag_id(dag) or (dag.line, unnamed[dag.line])][release.name] = sighting
    rejections = {name: each.rejection for name, each in bags.items() if each.rejection}
    walks = [each.walk for each in bags.values()]
    return DagFile(
        dags=tuple(_found(each, bags) for each in sightings.values()),
        rejections=rejections,
        unknowns=tuple(sorted({each for walked in walks for each in walked.host.more_dags})),
        unseen=tuple(dict.fromkeys(each for walked in walks for each in walked.unseen)),
    )


def _dag_id(dag: DagObject) -> str | None:
    dag_id = dag.arguments.get("dag_id")
    return dag_id if isinstance(dag_id, str) else None


def _found(sightings: dict[str, Sighting], bags: dict[str, Bag]) -> FoundDag:
    dag = sightings[max(sightings)][0]
    outcomes = [outcome for _, outcome, _ in sightings.values()]
    readings = {
        name: sightings[name][1].reading
        if name in sightings
        else ParsedDag(
            rejection=each.rejection
            or Rejection(dag.line, f"the file does not make this DAG in Airflow {name}")
        )
        for name, each in bags.items()
    }
    schedule = dag.arguments.get(dag.schedule_name)
    return FoundDag(
        dag_id=_dag_id(dag),
        line=dag.line,
        by_release=readings,
        arguments=dict(_arguments(dag)),
        schedule_text=schedule if isinstance(schedule, str) else None,
        schedule_is_timetable=isinstance(schedule, Constructed) and not schedule.is_asset,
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
