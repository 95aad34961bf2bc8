"""What each release makes of a file, put side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from dagclock.dagfile.clock import bag_over_time
from dagclock.dagfile.dagbag import Bag, Job
from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import OPTIONS, DagObject
from dagclock.dagfile.importable import STANDARD
from dagclock.dagfile.results import Argument, DagFile, FoundDag, ParsedDag, Rejection
from dagclock.dagfile.rules.outcome import RuledDag
from dagclock.dagfile.uses import uses_of
from dagclock.interpreter.machine.values import Dict
from dagclock.model.release import Release


def read(job: Job, releases: Iterable[Release], now: datetime) -> DagFile:
    bags: dict[str, Bag] = {}
    # By the DAG's id, or else its place, and then by release.
    outcomes: dict[object, dict[str, RuledDag]] = defaultdict(dict)
    for release in releases:
        bags[release.name] = bag = bag_over_time(job, release, now)
        unnamed: Counter[int] = Counter()
        for outcome in bag.outcomes:
            dag = outcome.declared
            unnamed[dag.line] += 1
            outcomes[_dag_id(dag) or (dag.line, unnamed[dag.line])][release.name] = outcome
    rejections = {name: each.rejection for name, each in bags.items() if each.rejection}
    walks = [each.walk for each in bags.values()]
    return DagFile(
        dags=tuple(_found(job, each, bags) for each in outcomes.values()),
        rejections=rejections,
        unknowns=tuple(sorted({each for walked in walks for each in walked.host.more_dags})),
        unseen=tuple(dict.fromkeys(each for walked in walks for each in walked.unseen)),
    )


def _dag_id(dag: DagObject) -> str | None:
    dag_id = dag.arguments.get("dag_id")
    return dag_id if isinstance(dag_id, str) else None


def _found(job: Job, by_release: dict[str, RuledDag], bags: dict[str, Bag]) -> FoundDag:
    dag, outcomes = by_release[max(by_release)].declared, by_release.values()
    parsed = {
        name: by_release[name].parsed
        if name in by_release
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
        by_release=parsed,
        arguments=dict(_arguments(dag)),
        schedule_text=schedule if isinstance(schedule, str) else None,
        schedule_is_timetable=isinstance(schedule, Constructed) and not schedule.is_asset,
        misplaced=tuple(_argument(dag, dag.first_defaults, name) for name in dag.misplaced),
        moving=tuple(dict.fromkeys(name for each in outcomes for name in each.moving)),
        outlets=tuple(dict.fromkeys(asset for each in outcomes for asset in each.outlets)),
        unknown_outlets=tuple(sorted({u for each in outcomes for u in each.unknown_outlets})),
        side_unknowns=tuple(sorted({u for each in outcomes for u in each.side_unknowns})),
        uses=uses_of(dag, job.source, job.dags_folder),
        needs_standard_provider_on=tuple(
            name
            for name, each in by_release.items()
            if bags[name].walk.host.needs_standard_provider
            and each.notes.release.importable.names(STANDARD) is None
        ),
    )


def _arguments(dag: DagObject) -> Iterator[tuple[str, Argument]]:
    given, defaults = dag.arguments, dag.first_defaults
    if name := dag.schedule_name:
        yield "schedule", _argument(dag, given, name)
    for name in (*OPTIONS, "dagrun_timeout"):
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
