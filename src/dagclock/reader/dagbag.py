"""Which of a file's DAGs Airflow finds, and what each version makes of them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from dagclock.errors import LimitExceeded
from dagclock.reader.branches import same
from dagclock.reader.declarations import DagObject
from dagclock.reader.notes import Notes
from dagclock.reader.results import Rejection, Unknown
from dagclock.reader.rules import Outcome, apply_rules
from dagclock.reader.source import Source
from dagclock.reader.state import Raised, State
from dagclock.reader.statements import execute
from dagclock.reader.values import Opaque, Scope
from dagclock.versions import Version


@dataclass(frozen=True)
class Job:
    """A file, and what may be used to read it."""

    source: Source
    plugins: Mapping[str, type] = field(default_factory=dict)
    folders: tuple[Path, ...] = ()


@dataclass
class Walk:
    """What running a file would leave behind."""

    state: State
    dags: list[DagObject]
    unseen: list[Rejection]


@dataclass
class Bag:
    """`outcomes` matches `walk.dags`."""

    walk: Walk
    outcomes: list[Outcome]
    rejection: Rejection | None


def walk(job: Job, version: Version, now: datetime) -> Walk:
    state = State(job.source, version, now, job.plugins, job.folders)
    scope = Scope(job.source)
    try:
        execute(state, scope, job.source.tree.body)
    except Raised as raised:
        state.fail(raised.kind, raised.reason)
    except RecursionError:
        raise state.too_costly("it is nested too deeply, or refers to itself") from None

    # Airflow finds a DAG that a global variable holds, or whose `with` block has ended.
    held = {id(value) for value in scope.names.values()}
    for value in scope.names.values():
        for dag in value.holds if isinstance(value, Opaque) else ():
            if isinstance(dag, DagObject) and not dag.registered and id(dag) not in held:
                dag.doubt = dag.doubt or value
                held.add(id(dag))
    found = [dag for dag in state.dags if dag.registered or id(dag) in held]
    for dag in state.dags:
        if dag.altered and not (dag.imported or dag.registered or id(dag) in held):
            found.append(dag)
    unseen = [
        Rejection(dag.line, "no global variable holds this DAG, and it has no `with` block")
        for dag in state.dags
        if not (dag.imported or dag.doubt or dag in found)
    ] + [
        Rejection(each.options.origin.line, "this @dag function is never called")
        for each in state.dag_functions
        if not each.called
    ]
    return Walk(state, _without_repeats(found), list(dict.fromkeys(unseen)))


def _without_repeats(dags: list[DagObject]) -> list[DagObject]:
    """Of several DAGs with one id in one file, Airflow keeps any one."""
    namesakes = defaultdict(list)
    for dag in dags:
        dag_id = dag.arguments.get("dag_id")
        namesakes[dag_id if isinstance(dag_id, str) else dag].append(dag)
    for dag_id, (first, *others) in namesakes.items():
        for other in others:
            if not _made_alike(first, other):
                what = f"which of the DAGs named {dag_id!r} Airflow keeps"
                first.altered = first.altered or first.doubt or Opaque(other.line, what)
    return [first for first, *_ in namesakes.values()]


def _made_alike(one: DagObject, other: DagObject) -> bool:
    """As when a `@dag` function is called twice."""
    return (
        (one.line, one.doubt, one.altered) == (other.line, other.doubt, other.altered)
        and one.arguments.keys() == other.arguments.keys()
        and all(
            same(value, twin := other.arguments[name])
            or (isinstance(value, dict) and value == twin)
            for name, value in one.arguments.items()
        )
    )


def bag(walked: Walk, version: Version) -> Bag:
    state = walked.state
    try:
        outcomes = [apply_rules(dag, Notes(version, state.plugins)) for dag in walked.dags]
    except RecursionError:
        raise LimitExceeded("too costly to read: a schedule refers to itself") from None
    fatal = list(state.rejections.get(version.major, {}).values())
    for dag, outcome in zip(walked.dags, outcomes, strict=True):
        fatal += [] if dag.doubt or dag.guarded else outcome.notes.fatal
    rejection = min(fatal, key=lambda each: each.line, default=None)
    only_spelling = all(each.cause == "spelling" for each in fatal)
    for outcome in outcomes:
        own = next(iter([*outcome.notes.fatal, *outcome.notes.invalid]), None)
        if rejection or own:
            reading = outcome.reading
            outcome.reading = replace(
                reading,
                dag=None,
                rejection=rejection or own,
                respelled=reading.dag if only_spelling else None,
                unknowns=tuple(filter(_is_not_a_failure, reading.unknowns)),
            )
    return Bag(walked, outcomes, rejection)


def _is_not_a_failure(unknown: Unknown) -> bool:
    return "code that fails" not in unknown.what
