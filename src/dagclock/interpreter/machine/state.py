"""One pass over a file: where it is, what it may still spend, and whom it asks."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from dagclock.errors import LimitExceeded
from dagclock.interpreter.machine.branches import Container, Contents, Journal
from dagclock.interpreter.machine.values import SERIAL, Call, Dict, Model, Opaque, Origin, Value
from dagclock.interpreter.source import Source

Kinds = tuple[type[BaseException], ...]
# A container that was changed, with the keys if they are known.
Change = tuple[Container, tuple[Value, ...] | None]

# A file may take this many steps, and one more for each of its characters.
MAX_STEPS = 300_000
MAX_CALL_DEPTH = 40
ANY_MODULE = "*"  # In `Modules.patched`: the name is given to something unknown.


class ForeignError(Exception):
    """Stands for every exception class that is not built into Python."""


class Raised(Exception):
    """An exception in the file that is being read."""

    def __init__(self, kind: type[BaseException], reason: str) -> None:
        self.kind, self.reason = kind, reason


class Uncaught(NamedTuple):
    """An exception that is sure to end the file, unless an earlier one has."""

    line: int
    reason: str


class Host:
    """Gives meaning to a framework's names. From each method, None leaves it to the interpreter."""

    package = ""  # No neighbouring file hides it.

    def look_up(self, state: "State", name: str) -> Value:
        """What a dotted name stands for."""

    def require(self, state: "State", owner: str, name: str, kind: type[Exception]) -> None:
        """Raises in the file unless `owner` exists and has `name`, which may be empty.

        `kind` is `ImportError` for an import statement, and `AttributeError` for `owner.name`.
        """

    def require_of(self, state: "State", owner: Model, name: str) -> None:
        """Raises in the file if one of the host's own objects lacks the attribute."""

    def is_installed(self, module: str) -> bool:
        return False

    def public_names(self, module: str) -> list[str]:
        return []

    def operate(self, state: "State", op: ast.operator, left: Value, right: Value) -> Value:
        """`left >> right` and its like."""

    def recognise(self, state: "State", callee: Value, call: Call) -> Value:
        """What a call makes, if it is into unseen code or of a class that is built on such."""

    def spared(self, state: "State", call: Call, result: Opaque) -> Sequence[Value]:
        """Told of any other call into unseen code. Gives the keyword values that it leaves be."""
        return ()

    def run_text(self, state: "State", cause: Opaque) -> None:
        """Told of `eval` and `exec`."""

    def inside(self, state: "State", manager: Value) -> AbstractContextManager[None]:
        """Entered for the length of a `with` block."""
        return nullcontext()


@dataclass(eq=False)
class ClockReads:
    now: datetime
    # The file reads the same throughout a step of the clock this long. None if it never looks.
    step: timedelta | None = None
    branched_since: bool = False

    def read(self, step: timedelta = timedelta.resolution) -> datetime:
        self.step = min(step, self.step or step)
        return self.now


@dataclass(eq=False)
class Modules:
    """The neighbouring files."""

    folders: tuple[Path, ...] = ()
    # If set, these texts are all the files that there are, and the disk is not looked at.
    held: Mapping[Path, str] | None = None
    files: set[Path] = field(default_factory=set)  # Those that have been imported.
    loaded: dict[Path | str, Value] = field(default_factory=dict)
    patched: set[str] = field(default_factory=set)  # Names that the file gives to other modules.
    depth: int = 0  # How many are being imported, one within another.

    def is_patched(self, dotted: str) -> bool:
        if not self.patched:
            return False
        parts = dotted.split(".")
        owners = accumulate(parts, lambda owner, part: f"{owner}.{part}")
        return not self.patched.isdisjoint([*owners, f"{ANY_MODULE}.{parts[-1]}"])


@dataclass(eq=False)
class CodePath:
    """How sure it is that the present code runs, and what becomes of an exception in it."""

    # The branch, if any, on which it depends whether the present code runs at all.
    doubt: Opaque | None = None
    # The present code is likely to run, but the file may also get by without it.
    provisional: bool = False
    # Counts the steps that might have raised an exception unknown to the interpreter.
    risks: int = 0
    caught: Kinds = ()
    last_caught: Raised | None = None  # What a bare `raise` raises again.
    journals: list[Journal] = field(default_factory=list)  # One for each fork that it is in.

    @property
    def is_certain(self) -> bool:
        return not (self.doubt or self.provisional)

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
        journals, self.journals = self.journals, []
        try:
            yield
        finally:
            self.journals = journals
            for journal in journals:
                journal.first_own = next(SERIAL)


@dataclass(eq=False)
class Effects:
    """Changes to containers, above all by code that runs at moments that are not known."""

    watching: int = 0
    changes: list[Change] = field(default_factory=list)  # Those made while `watching`.
    # The present code is run by Python or a library, at moments that are not known.
    untimed: Opaque | None = None
    # What such code may change again at any moment.
    unsteady: list[tuple[Change, Opaque]] = field(default_factory=list)
    blurred: set[int] = field(default_factory=set)  # Met so far by the `blur` in progress.
    # The serial numbers of containers that the host has looked through. A change to one empties it.
    examined: set[int] = field(default_factory=set)


@dataclass(eq=False)
class State:
    source: Source
    host: Host
    clock: ClockReads
    modules: Modules = field(default_factory=Modules)
    path: CodePath = field(default_factory=CodePath)
    effects: Effects = field(default_factory=Effects)

    line: int = 1  # The line of the main file that is being read, or that led into a neighbour.
    steps: int = 0
    calls: list[Model] = field(default_factory=list)
    made: list[Model] = field(default_factory=list)  # The objects that the host is looking for.
    uncaught: list[Uncaught] = field(default_factory=list)

    def origin(self, code: str = "a function") -> Origin:
        """For a call or an argument that is not written in the file."""
        return Origin(ast.Name(code, lineno=0, end_lineno=1), self.source, self.line)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS and self.steps > MAX_STEPS + len(self.source.text):
            raise self.too_costly(f"working it out takes over {MAX_STEPS:,} steps")

    def too_costly(self, reason: str) -> LimitExceeded:
        return LimitExceeded(f"line {self.line}: too costly to read: {reason}")

    def unknown(self, what: str) -> Opaque:
        return Opaque(self.line, what)

    def fail(self, kind: type[BaseException], reason: str) -> Opaque:
        """The file raises here. Unless it catches that, note it and read on."""
        if issubclass(kind, self.path.caught):
            raise Raised(kind, reason)
        if ForeignError in self.path.caught:
            self.path.risks += 1  # A handler names a class that is not known, and may be this one.
        elif self.path.is_certain:
            self.uncaught.append(Uncaught(self.line, reason))
        return self.unknown(f"code that fails ({reason})")

    def throw(self, raised: Raised) -> None:
        """A `raise` in a branch ends that path: what follows takes it that the file imports."""
        if not self.path.is_certain:
            raise raised
        self.fail(raised.kind, raised.reason)

    def touch(self, container: Container, keys: tuple[Value, ...] | None = None) -> None:
        """Call this before any change to a container, so that a branch can be undone."""
        if container.serial in self.effects.examined:
            self.effects.examined.clear()
        if self.effects.watching:
            self.effects.changes.append((container, keys))
        if isinstance(container, Dict) and container.views:
            for view in container.views:
                view.rest = self.unknown("a view of a dict that has changed").derive(container)
                view.clear()
            container.views = ()
        journals = self.path.journals
        if journals and journals[-1].lacks(container):
            self.spend(len(container) // 4)
            journals[-1][container.serial] = Contents.of(container)

    def store(self, table: Dict, key: Value, value: Value) -> None:
        self.touch(table, (key,))
        table[key] = value
