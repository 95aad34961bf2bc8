"""What a page must get right on every release: a cell, a claim, a quiz or a listing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from docutils import nodes


class LineFault(NamedTuple):
    line: int
    message: str


@dataclass
class Result:
    """Of one check in one run. With no problems it holds, unless a failed cell has spoilt it."""

    problems: list[LineFault] = field(default_factory=list)
    releases: frozenset[str] = frozenset()  # Those that it tells something of.
    spoilt: bool = False

    @property
    def holds(self) -> bool:
        return not (self.problems or self.spoilt)


@dataclass(eq=False)
class Check:
    """`result` takes a run's name. If all is well, `accept` gets the runs that the marks allow."""

    kind: Literal["cell", "claim", "quiz", "listing"]
    node: nodes.Element
    line: int
    result: Callable[[str], Result]
    accept: Callable[[list[str]], None] = lambda runs: None
