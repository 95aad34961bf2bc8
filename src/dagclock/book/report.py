"""What a build found. Plain data, kept in Sphinx's environment and handed to callers."""

import pickle
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, Literal, Self

from dagclock.model.plurals import counted


@dataclass(frozen=True)
class Failure:
    file: str  # Relative to the book's source; empty if the failure has no place.
    line: int
    message: str

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


class Basis(Enum):
    """Where a claim's value comes from."""

    RUNS = "runs"  # What a simulation did, which a replay compares with real Airflow.
    PREMISE = "premise"  # What was put in: a DAG file or the scenario.
    SIMULATOR = "simulator"  # What only the simulator can tell, such as its reasons.


@dataclass
class Claim:
    page: str
    line: int
    anchor: str
    words: str
    expression: str
    value: str
    is_boolean: bool
    basis: Basis
    releases: tuple[str, ...] = ()  # Those that it was checked on, oldest first.
    fingerprints: tuple[str, ...] = ()  # Of the simulations that it rests on, on all of them.


@dataclass(frozen=True)
class Statement:
    """Words that no cell checks. `source` is a citation's address, or an exception's reason."""

    page: str
    line: int
    anchor: str
    kind: Literal["cite", "exception", "premise", "advice"]
    words: str
    source: str


@dataclass(frozen=True)
class PageSimulation:
    """On one release. A page's `Airflow(version=3)` makes one for each 3.x."""

    page: str
    line: int
    fingerprint: str
    release: str
    is_empty: bool  # Nothing was done to it, so there is nothing to replay.
    packed: bytes = field(compare=False)  # A build only hands it on, and so does that quickly.

    @classmethod
    def of(cls, page: str, line: int, fingerprint: str, data: dict[str, Any]) -> Self:
        release, is_empty = str(data["scenario"]["airflow"]), not data["checkpoints"]
        return cls(page, line, fingerprint, release, is_empty, pickle.dumps(data))

    @cached_property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = pickle.loads(self.packed)
        return data


@dataclass(frozen=True)
class RuleUse:
    """Words that point to a rule, or to a fact."""

    page: str
    line: int
    anchor: str
    words: str
    name: str
    releases: frozenset[str]  # Those that the words speak of.
    ruled_out: frozenset[str]  # The cases whose opposites they stand under.


@dataclass(frozen=True)
class Trial:
    """What came of trying a rule. A story counts once for each release that played it."""

    name: str
    wordings: tuple[str, ...]
    about: tuple[str, ...]
    releases: tuple[str, ...]
    played: int
    met: int  # How many stories met its premise.
    sample: tuple[PageSimulation, ...]  # Those of them that are to be replayed.
    failure: Failure | None


@dataclass(frozen=True)
class Fact:
    """What a probe of real Airflow backs."""

    name: str
    wordings: tuple[str, ...]
    releases: tuple[str, ...]


@dataclass(frozen=True)
class Feature:
    page: str
    line: int
    kind: Literal["goals", "quiz", "exercise"]


@dataclass
class Report:
    """Of one page or of many. A page is named as Sphinx names it: `book/01-first-run`."""

    pages: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    simulations: list[PageSimulation] = field(default_factory=list)
    features: list[Feature] = field(default_factory=list)
    rule_uses: list[RuleUse] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    fact_uses: list[RuleUse] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)

    def extend(self, other: "Report") -> None:
        for name, items in vars(other).items():
            getattr(self, name).extend(items)

    def summary(self) -> str:
        if self.failures:
            return f"The book fails its checks: {counted(len(self.failures), 'failure')}."
        rules = f" and {counted(len(self.trials), 'rule')}" if self.trials else ""
        return (
            f"Checked {counted(len(self.claims), 'claim')}{rules} against "
            f"{counted(len(self.simulations), 'simulation')} on {counted(len(self.pages), 'page')}."
        )
