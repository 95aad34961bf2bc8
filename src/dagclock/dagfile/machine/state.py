"""One pass over a DAG file: where it is, what it has found, and what it may still spend."""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dagclock.dagfile.machine.branches import Container, Journal, Snapshot, merge
from dagclock.dagfile.machine.values import SERIAL, Dict, Opaque, Origin, Value
from dagclock.dagfile.results import Cause, Rejection, Unknown
from dagclock.dagfile.source import Source
from dagclock.errors import LimitExceeded
from dagclock.model.release import NEWEST, Release

if TYPE_CHECKING:
    from dagclock.dagfile.libraries.declarations import DagObject
    from dagclock.dagfile.libraries.decorators import DagFunction

T = TypeVar("T")
Kinds = tuple[type[BaseException], ...]
Change = tuple[Container, tuple[Value, ...] | None]

# A file may take this many steps, and one more for each of its characters.
MAX_STEPS = 300_000
MAX_CALL_DEPTH = 40


class ForeignError(Exception):
    """Stands for every exception class that is not built into Python."""


class Raised(Exception):
    """An exception in the file that is being read."""

    def __init__(self, kind: type[BaseException], reason: str) -> None:
        self.kind, self.reason = kind, reason


@dataclass(eq=False)
class State:
    source: Source
    _release: Release
    _now: datetime
    plugins: Mapping[str, type]
    folders: tuple[Path, ...]  # Where neighbouring modules are looked for.

    # The line of the DAG file that is being read, or that led into a neighbour.
    line: int = 1
    steps: int = 0
    calls: list[object] = field(default_factory=list)
    modules: dict[Path | str, Value] = field(default_factory=dict)
    importing: int = 0
    blurred: set[int] = field(default_factory=set)  # Met so far by the `blur` in progress.
    # The branch, if any, on which it depends whether the present code runs at all.
    doubt: Opaque | None = None
    # The present code is likely to run, but the file may also get by without it.
    provisional: bool = False
    # Counts the steps that might have raised an exception unknown to the reader.
    risks: int = 0
    caught: Kinds = ()
    # While `watching`: each container that was changed, with the keys if they are known.
    changes: list[Change] = field(default_factory=list)
    watching: int = 0
    # The present code is run by Python or a library, at moments that are not known.
    untimed: Opaque | None = None
    # What such code may change again at any moment.
    unsteady: list[tuple[Change, Opaque]] = field(default_factory=list)
    _journals: list[Journal] = field(default_factory=list)

    open_dags: list["DagObject"] = field(default_factory=list)
    group_defaults: list[Value] = field(default_factory=list)
    dags: list["DagObject"] = field(default_factory=list)
    dag_functions: list["DagFunction"] = field(default_factory=list)
    # By major version: the first failure of each cause.
    rejections: dict[int, dict[Cause, Rejection]] = field(default_factory=dict)
    unknowns: list[Unknown] = field(default_factory=list)

    depends_on_version: bool = False
    # The file reads the same throughout a step of the clock this long. None if it never looks.
    clock_step: timedelta | None = None
    branches_after_clock: bool = False

    @property
    def release(self) -> Release:
        """Asking makes this pass good for one version only."""
        self.depends_on_version = True
        return self._release

    def clock(self, step: timedelta = timedelta.resolution) -> datetime:
        self.clock_step = min(step, self.clock_step or step)
        return self._now

    def origin(self, code: str = "a function") -> Origin:
        """For a call or an argument that is not written in the file."""
        return Origin(ast.Name(code, lineno=0, end_lineno=1), self.source, self.line)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS + len(self.source.text):
            raise self.too_costly(f"working it out takes over {MAX_STEPS:,} steps")

    def too_costly(self, reason: str) -> LimitExceeded:
        return LimitExceeded(f"line {self.line}: too costly to read: {reason}")

    def unknown(self, what: str) -> Opaque:
        return Opaque(self.line, what)

    def may_make_dags(self, cause: Opaque) -> Opaque:
        self.unknowns.append(cause.decides("whether there are more DAGs"))
        return cause

    def fail(
        self,
        kind: type[BaseException],
        reason: str,
        cause: Cause = "other",
        majors: Collection[int] = NEWEST,
        missing: str | None = None,
    ) -> Opaque:
        """The file raises here. Unless it catches that, note it and read on to find its DAGs."""
        if issubclass(kind, self.caught):
            if majors is NEWEST or self.release.major in majors:
                raise Raised(kind, reason)
        elif not (self.doubt or self.provisional):
            for major in majors:
                failures = self.rejections.setdefault(major, {})
                failures.setdefault(
                    cause, Rejection(self.line, reason, cause, missing_import=missing)
                )
        return self.unknown(f"code that fails ({reason})")

    def throw(self, raised: Raised) -> None:
        """A `raise` in a branch ends that path: what follows takes it that the file imports."""
        if self.doubt or self.provisional:
            raise raised
        self.fail(raised.kind, raised.reason)

    @contextmanager
    def catching(self, kinds: Kinds) -> Iterator[None]:
        outer, self.caught = self.caught, self.caught + kinds
        try:
            yield
        finally:
            self.caught = outer

    @contextmanager
    def provisionally(self, is_provisional: bool) -> Iterator[None]:
        outer, self.provisional = self.provisional, self.provisional or is_provisional
        try:
            yield
        finally:
            self.provisional = outer

    @contextmanager
    def outside_branches(self) -> Iterator[None]:
        """What is changed in here stays changed, whichever path is being tried."""
        journals, self._journals = self._journals, []
        try:
            yield
        finally:
            self._journals = journals
            for journal in journals:
                journal.first_own = next(SERIAL)

    def touch(self, container: Container, keys: tuple[Value, ...] | None = None) -> None:
        """Call this before any change to a container, so that a branch can be undone."""
        if self.watching:
            self.changes.append((container, keys))
        if isinstance(container, Dict) and container.views:
            for view in container.views:
                view.rest = self.unknown("a view of a dict that has changed").derive(container)
                view.clear()
            container.views = ()
        if self._journals and self._journals[-1].lacks(container):
            self.spend(len(container) // 4)
            self._journals[-1][container.serial] = Snapshot.of(container)

    def store(self, table: Dict, key: Value, value: Value) -> None:
        self.touch(table, (key,))
        table[key] = value

    def fork(
        self, cause: Opaque, paths: Iterable[Callable[[], T]], *, first_is_likely: bool = False
    ) -> list[T]:
        """Take each path from the same start, and merge their effects. Gives their results."""
        outer = self.doubt
        results: list[T] = []
        starts: dict[int, Snapshot] = {}
        ends: list[dict[int, Snapshot]] = []
        raised = None
        for index, path in enumerate(paths):
            self.spend(5)
            self.doubt = outer if first_is_likely and not index else outer or cause
            self._journals.append(journal := Journal())
            matters = True
            try:
                results.append(path())
            except Raised as problem:
                # What it did is of no account, unless a handler further out will see it.
                raised, matters = problem, issubclass(problem.kind, self.caught)
                self.risks += 1
                first_is_likely = first_is_likely and bool(index)
            finally:
                self.doubt = outer
                starts |= self._journals.pop()
            if matters:
                ends.append({key: Snapshot.of(start.container) for key, start in journal.items()})
            for start in journal.values():
                start.restore()
        for key, start in starts.items() if ends else ():
            self.touch(start.container, ())
            merge([end.get(key, start) for end in ends], cause, first_is_likely=first_is_likely)
        if raised and not results:
            self.throw(raised)
        return results

    def until_settled(self, one_round: Callable[[], T]) -> T:
        """Repeat a round of a loop of unknown length until it teaches nothing about the next.

        Only the DAGs of the last round are kept. It stands for any number of rounds.
        """
        first_new, dags_before = next(SERIAL), len(self.dags)
        while True:
            del self.dags[dags_before:]
            self._journals.append(starts := Journal())
            try:
                result = one_round()
            finally:
                self._journals.pop()
                for outer in self._journals[-1:]:
                    outer |= {
                        k: start for k, start in starts.items() if outer.lacks(start.container)
                    }
            if not any(start.knows_more(first_new) for start in starts.values()):
                return result

    def maybe(self, cause: Opaque, path: Callable[[], T]) -> T | None:
        """Take a path that the file may or may not take."""
        return self.fork(cause, (path, lambda: None))[0]


def branch_on(condition: Opaque, line: int) -> Opaque:
    """The cause to give for whatever a branch on `condition` decides."""
    if condition.what.startswith(("a branch on ", "whether ")):
        return Opaque(condition.line, condition.what)
    return Opaque(line, f"a branch on {condition.what}")
