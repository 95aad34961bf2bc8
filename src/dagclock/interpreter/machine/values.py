"""The values that the interpreter computes with.

Numbers, text, dates and tuples stand for themselves. Lists and dicts can be partly known. Functions
and the host's objects are each a `Model`. Everything else is `Opaque`.
"""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, time, timedelta, tzinfo
from itertools import count
from pathlib import PurePath
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from dateutil.relativedelta import relativedelta, weekday

from dagclock.interpreter.source import Source

if TYPE_CHECKING:
    from dagclock.interpreter.machine.state import State

# Immutable, and safe to hand to Python's own operators.
Scalar = (str | int | float | complex | bytes | EllipsisType | range | slice | PurePath | None) | (
    date | time | timedelta | tzinfo | relativedelta | weekday
)
Changeable: TypeAlias = "List | Dict | tuple[Value, ...] | Model"
Value: TypeAlias = "Scalar | Changeable | Opaque"
Behaviour = Callable[["State", "Call"], "Value"]
# Numbers lists and dicts in the order in which they are made.
SERIAL = count()
MOST_NEEDS = 10


class Need(NamedTuple):
    """A value from outside the file, which the host would know if it were told."""

    kind: str
    name: str


@dataclass(eq=False)
class Opaque:
    """A value that only running the file would tell. `what` names where it comes from."""

    line: int
    what: str
    # Objects that it may be, or be part of. Changing it may change them.
    holds: tuple[Changeable, ...] = ()
    # It comes from a package whose functions are known to change none of their arguments.
    harmless: bool = False
    needs: tuple[Need, ...] = field(default=(), kw_only=True)  # What it is worked out from.

    def derive(self, *sources: Value) -> "Opaque":
        """The result of an operation on this value and on `sources`."""
        holds = changeable((self, *sources)) if sources else self.holds
        needs = needs_of((self, *sources)) if sources else self.needs
        return Opaque(self.line, self.what, holds, self.harmless, needs=needs)


class Perhaps(Opaque):
    """In a dict: not even the key is sure to be there."""


@dataclass(eq=False)
class Imported(Opaque):
    """Something from a package that is not read. `key` is its name in the reader's library."""

    name: str = ""
    key: str | None = None
    behaviour: Behaviour | None = None


@dataclass(slots=True)
class Origin:
    """Where an argument is written. `line` is in the main file, even if `source` is a neighbour."""

    node: ast.expr
    source: Source
    line: int


class List(list["Value"]):
    """If `rest` is set, there may be more items than these, in any order."""

    rest: Opaque | None = None

    def __init__(self, items: Iterable[Value] = ()) -> None:
        self += items
        self.serial = next(SERIAL)


class Set(List):
    """Its order is not to be relied on."""


class View(List):
    """The keys, values or items of a dict."""


class Stream(List):
    """An iterator: the first loop over it uses it up."""


class Dict(dict["Value", "Value"]):
    """If `rest` is set, there may be more keys than these."""

    rest: Opaque | None = None
    views: tuple[List, ...] = ()  # What `keys()` and its like have returned.

    def __init__(self, items: Mapping[Any, Value] | Iterable[tuple[Value, Value]] = ()) -> None:
        if items:
            super().__init__(items)
        self.origins: dict[Value, Origin] = {}
        self.serial = next(SERIAL)

    def find(self, key: Value, default: Value = None) -> Value:
        return self.get(key, self.rest or default)

    def named(self) -> dict[str, Value]:
        """Its entries as keyword arguments."""
        return {str(name): value for name, value in self.items()}

    @property
    def doubt(self) -> Opaque | None:
        """Why its keys are not fully known."""
        return self.rest or next((v for v in self.values() if isinstance(v, Perhaps)), None)


class Names(Dict):
    """The variables of a module, class or function."""


class Attributes(Names):
    """Those of a class or an instance. One that is not here may be inherited."""


@dataclass
class Call:
    """The arguments of a call. `more` is set if there are unknown positional ones."""

    args: list[Value]
    keywords: Dict
    origin: Origin
    more: Opaque | None = None
    written: tuple[Origin, ...] = ()  # Where the first of `args` are written.

    @property
    def origins(self) -> list[Origin]:
        return [*self.written, *[self.origin] * (len(self.args) - len(self.written))]

    @property
    def callee(self) -> str:
        """The last name in what is called: `get` for `Variable.get(...)`."""
        node = self.origin.node
        node = node.func if isinstance(node, ast.Call) else node
        return str(getattr(node, "attr", None) or getattr(node, "id", "a function"))

    @property
    def values(self) -> list[Value]:
        return [*self.args, *self.keywords.values()]

    def with_args(self, *args: Value) -> "Call":
        return Call(list(args), self.keywords, self.origin, self.more)

    def result(self, *, harmless: bool = True) -> Opaque:
        """What the call returns, where the reader cannot work that out."""
        node, source, line = self.origin.node, self.origin.source, self.origin.line
        code = source.segment(node) if node.lineno == node.end_lineno else ""
        what = code if 0 < len(code) <= 70 else f"{self.callee}(...)"
        return Opaque(line, what, changeable(self.values), harmless)


class Model:
    """An object whose behaviour the reader imitates. By default nothing is known of it."""

    label = "an object"
    runs_code = False  # Calling it may change the file's values.
    is_hashable = False  # It can be stored as a key. Looking it up is still not followed.
    holds_data = False  # Code that gets hold of its owner may change it too.

    @property
    def truth(self) -> bool | Opaque:
        return True

    def attribute(self, state: "State", name: str) -> Value:
        return Opaque(state.line, f"the attribute {name}", (self,), harmless=True)

    def has(self, name: str) -> bool:
        """Whether it is sure to have the attribute."""
        return False

    def assign(self, state: "State", name: str, value: Value) -> None:
        self.escape(state, Opaque(state.line, f"a later change to {name}"))

    def call(self, state: "State", call: Call) -> Value:
        return call.result()

    def item(self, state: "State", key: Value) -> Value:
        return Opaque(state.line, self.label, changeable([self, key]))

    def set_item(self, state: "State", key: Value, value: Value) -> bool:
        """Whether it has taken the item in."""
        return False

    def contains(self, state: "State", key: Value) -> bool | Opaque:
        return Opaque(state.line, self.label)

    def items(self, state: "State") -> List:
        """What a loop over this object sees."""
        unknown = List()
        unknown.rest = Opaque(state.line, f"the items of {self.label}", (self,))
        return unknown

    def copy(self, state: "State", copy_part: Callable[[Value], Value]) -> Value:
        return self

    def escape(self, state: "State", cause: Opaque) -> None:
        """Code that the reader cannot see has got hold of this object."""


@dataclass(eq=False)
class Method(Model):
    """Something callable that the reader implements itself."""

    run: Behaviour
    runs_code: bool = False
    label = "a function"

    def call(self, state: "State", call: Call) -> Value:
        return self.run(state, call)


@dataclass(eq=False)
class Scope:
    """Where names are looked up. `shared` maps `global` and `nonlocal` names to their homes."""

    source: Source
    parent: "Scope | None" = None
    is_class: bool = False
    is_comprehension: bool = False
    names: Names = field(default_factory=Names)
    shared: dict[str, "Scope"] = field(default_factory=dict)
    methods: tuple[Model, ...] = ()  # Of a class: its functions, before any decorator hides them.

    @property
    def module(self) -> "Scope":
        return self.parent.module if self.parent else self

    def inner(self, *, is_class: bool = False) -> "Scope":
        names = Attributes() if is_class else Names()
        return Scope(self.source, self.parent if self.is_class else self, is_class, names=names)


def needs_of(values: Iterable[Value]) -> tuple[Need, ...]:
    needs = [need for value in values if isinstance(value, Opaque) for need in value.needs]
    return tuple(dict.fromkeys(needs))[:MOST_NEEDS] if needs else ()


def changeable(values: Iterable[Value]) -> tuple[Changeable, ...]:
    """Those of `values`, or of what they may be, that can be changed in place."""
    found: dict[int, Changeable] = {}
    for value in values:
        for held in value.holds if isinstance(value, Opaque) else (value,):
            if isinstance(held, (List, Dict, tuple, Model)):
                found[id(held)] = held
    return tuple(found.values())
