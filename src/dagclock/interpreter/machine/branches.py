"""Going down several paths and keeping only what they agree on."""

import builtins
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dagclock.interpreter.machine.values import (
    SERIAL,
    Dict,
    Imported,
    List,
    Model,
    Names,
    Opaque,
    Perhaps,
    Scalar,
    Value,
    changeable,
    needs_of,
)

Container = Dict | List


class Contents(NamedTuple):
    """The contents of a container at one moment."""

    container: Container
    rest: Opaque | None
    items: Sequence[Value] = ()  # Of a list.
    entries: Mapping[Value, Value] = {}  # Of a dict.

    @classmethod
    def of(cls, container: Container) -> "Contents":
        if isinstance(container, Dict):
            return cls(container, container.rest, entries=container.copy())
        return cls(container, container.rest, items=container.copy())

    def restore(self) -> None:
        self.container.clear()
        if isinstance(self.container, Dict):
            self.container.update(self.entries)
        else:
            self.container.extend(self.items)
        self.container.rest = self.rest

    def knows_more(self, first_new: int) -> bool:
        """Whether the container has since become less well known. Newer ones are of no account."""
        now, before = self.container, self.entries
        if now.serial >= first_new:
            return False
        if isinstance(now, List):
            pairs, resized = [], len(now) != len(self.items)
        else:
            pairs = [(now.get(key), value) for key, value in before.items()]
            # A variable that is new could not have been used before.
            resized = type(now) is not Names and len(now) != len(before)
        return resized or any(
            _vagueness(new, first_new) > _vagueness(old, first_new)
            for new, old in (*pairs, (now.rest, self.rest))
            if new is not old
        )


def _vagueness(value: Value, first_new: int) -> int:
    if not isinstance(value, Opaque) or isinstance(value, Imported):
        return 0
    may_be = [held for held in value.holds if getattr(held, "serial", first_new) < first_new]
    return 1 + isinstance(value, Perhaps) + len(may_be)


class Journal(dict[int, Contents]):
    """How each container stood before a path changed it, by its serial number."""

    def __init__(self) -> None:
        # What the path itself makes, no other path can see.
        self.first_own = next(SERIAL)

    def lacks(self, container: Container) -> bool:
        return container.serial < self.first_own and container.serial not in self


def same(one: Value, other: Value) -> bool:
    if one is other:
        return True
    if isinstance(one, Imported) and isinstance(other, Imported):
        return (one.key or one.name) == (other.key or other.name)
    if type(one) is not type(other) or not isinstance(one, Scalar):
        return False
    # Two dates can be equal and yet be in different zones.
    return one == other if isinstance(one, str | bytes) else repr(one) == repr(other)


def agree(values: Sequence[Value], cause: Opaque) -> Value:
    """The value that every path gives, or else an unknown one."""
    if all(same(values[0], value) for value in values):
        return values[0]
    return Opaque(cause.line, cause.what, changeable(values), needs=needs_of([cause, *values]))


def merge(ends: Sequence[Contents], cause: Opaque, *, first_is_likely: bool) -> None:
    """Leave in a container what holds whichever of `ends` it came to."""
    container = ends[0].container
    rest = next((end.rest for end in ends if end.rest), None)
    if isinstance(container, List):
        shared = []
        for items in zip(*(end.items for end in ends), strict=False):
            if not all(same(items[0], item) for item in items):
                break
            shared.append(items[0])
        if others := [item for end in ends for item in end.items[len(shared) :]]:
            rest = cause.derive(*others, rest)
        Contents(container, rest, items=shared).restore()
        return
    merged = {}
    for key in {key: None for end in ends for key in end.entries}:
        values = [end.entries[key] for end in ends if key in end.entries]
        value = agree(values, cause)
        if len(values) < len(ends) or any(isinstance(each, Perhaps) for each in values):
            # A variable that one path lacks, and that hides nothing, is only used on the others.
            is_variable = type(container) is Names and key not in vars(builtins)
            likely = first_is_likely and key in ends[0].entries
            if not (is_variable and (likely or isinstance(value, Model | Imported))):
                value = Perhaps(cause.line, cause.what, changeable(values), needs=cause.needs)
        merged[key] = value
    Contents(container, rest, entries=merged).restore()
