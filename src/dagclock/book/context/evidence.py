"""What a claim's value was read from. It is gathered at once, since later cells change it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sphinx.environment import BuildEnvironment

from dagclock.airflow import Airflow
from dagclock.book.dataflow import Provenance, parts_of
from dagclock.book.release_words import line_of
from dagclock.book.session import Session, expression_tree
from dagclock.model.dag import Dag
from dagclock.model.run import Run

_WRAPPERS = {"len", "set", "sorted", "list", "tuple", "str", "bool", "min", "max"}


@dataclass(frozen=True)
class Evidence:
    words: str
    expression: str
    line: int
    value: object
    origin: Provenance
    releases: frozenset[str] = frozenset()  # Of its simulations' lines, until it is judged.
    dags: tuple[Dag, ...] = ()  # Of its simulations.
    sources: str = ""  # The DAG files that they were given.
    # For `run.started_at`, `runs.each("ds")` or `len(runs)`: the runs or DAGs, and the attribute.
    subjects: tuple[object, ...] = ()
    attribute: str = ""
    # If it is of one run, that run's indexes among its DAG's: of all, and of those of its type.
    places: frozenset[int] = frozenset()
    empty: str = ""  # A collection that the expression goes through, and that holds nothing.
    holds: bool = True  # A quiz's wrong option does not.

    @property
    def runs(self) -> list[Run]:
        return [subject for subject in self.subjects if isinstance(subject, Run)]


def is_harmless(expression: ast.expr) -> bool:
    """Whether it can be worked out again without making another simulation."""
    calls = [node.func for node in parts_of(expression) if isinstance(node, ast.Call)]
    return all(call.id in _WRAPPERS for call in calls if isinstance(call, ast.Name))


@dataclass
class _Gatherer:
    session: Session
    line: int
    subjects: list[object] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)

    def value(self, node: ast.expr) -> object:
        """None if it cannot be worked out alone."""
        return self.session.peek(node, self.line) if is_harmless(node) else None

    def find_subjects(self, node: ast.expr) -> None:
        match node:
            case ast.Set(parts):
                for part in parts:
                    self.find_subjects(part)
            case ast.Call(ast.Name(name), [inner]) if name in _WRAPPERS:
                self.find_subjects(inner)
            case ast.Call(ast.Attribute(owner, "each"), [ast.Constant(str(attribute))]):
                self._add(owner, attribute)
            case ast.Attribute(owner, attribute) if attribute != "runs":
                self._add(owner, attribute)
            case _:
                self._add(node, "")

    def _add(self, owner: ast.expr, attribute: str) -> None:
        value = self.value(owner)
        self.subjects += value if isinstance(value, list) else [value]
        self.attributes.add(attribute)

    def first_empty(self, tree: ast.expr) -> str:
        for group in _collections(tree):
            values = [self.value(node) for node in group]
            if all(isinstance(one, list | tuple | set | dict) and not one for one in values):
                return ast.unparse(group[0])
        return ""


def _collections(tree: ast.expr) -> Iterator[list[ast.expr]]:
    """The parts of an expression that make it true for no reason, if they are all empty."""
    for node in parts_of(tree):
        match node:
            case ast.comprehension(iter=source):
                yield [source]
            case ast.Call(ast.Attribute(source, "where")):
                yield [source]
            case ast.Compare(left, [ast.Eq()], [right]):
                yield [left, right]


def _places(subjects: list[object], airflows: list[Airflow]) -> Iterator[int]:
    match subjects:
        case [Run() as run]:
            for airflow in airflows:
                ours = [one for one in airflow.simulation.runs if one.dag_id == run.dag_id]
                for group in (ours, [one for one in ours if one.run_type == run.run_type]):
                    if run.run_id in (ids := [one.run_id for one in group]):
                        yield from (ids.index(run.run_id), ids.index(run.run_id) - len(ids))


def kept_evidence(env: BuildEnvironment) -> list[Evidence]:
    """Of the page that is being read. A claim's node has its place in this list."""
    kept: list[Evidence] = env.temp_data.setdefault("dagclock_evidence", [])
    return kept


def gather(
    session: Session, words: str, expression: str, line: int, value: object, origin: Provenance
) -> Evidence:
    tree = expression_tree(expression)
    reader = _Gatherer(session, line)
    reader.find_subjects(tree)
    airflows = [session.simulations[index].airflow for index in sorted(origin.simulations)]
    evidence = Evidence(
        words=words,
        expression=expression,
        line=line,
        value=value,
        origin=origin,
        subjects=tuple(reader.subjects),
        attribute=reader.attributes.pop() if len(reader.attributes) == 1 else "",
        places=frozenset(_places(reader.subjects, airflows)),
        empty=reader.first_empty(tree),
    )
    return resting_on(evidence, airflows)


def resting_on(evidence: Evidence, airflows: list[Airflow]) -> Evidence:
    deploys = [event for one in airflows for event in one.events if event["do"] == "deploy"]
    return replace(
        evidence,
        releases=frozenset().union(*(line_of(one.release.name) for one in airflows)),
        dags=tuple(one.dag(dag_id) for one in airflows for dag_id in one.simulation.dags),
        sources="\n".join(event["source"] for event in deploys),
    )
