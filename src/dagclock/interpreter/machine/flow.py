"""The ways in which a piece of code may end, when the reader cannot tell which it takes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from dagclock.interpreter.machine.forks import fork
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Opaque, Value


class Exits(NamedTuple):
    """`cause` is the branch that decides between them, if there is more than one."""

    falls_through: bool = False
    breaks: bool = False
    continues: bool = False
    returns: tuple[Value, ...] = ()
    cause: Opaque | None = None

    def __or__(self, other: "Exits") -> "Exits":
        return Exits(
            self.falls_through or other.falls_through,
            self.breaks or other.breaks,
            self.continues or other.continues,
            self.returns + other.returns,
            self.cause or other.cause,
        )


ONWARD = Exits(falls_through=True)
Path = Callable[[], Exits]


def either(
    state: State, cause: Opaque, paths: Iterable[Path], *, first_is_likely: bool = False
) -> Exits:
    ends = fork(state, cause, paths, first_is_likely=first_is_likely)
    if all(end is ONWARD for end in ends):
        return ONWARD
    joined = Exits(cause=cause if len(ends) > 1 else None)
    for end in ends:
        joined |= end
    return joined


def then(state: State, before: Exits, rest: Path) -> Exits:
    """Run `rest` on those paths that fall through `before`."""
    if before is ONWARD:
        return rest()
    if not before.falls_through:
        return before
    left = before._replace(falls_through=False)
    return either(state, before.cause or state.unknown("a branch"), (rest, lambda: left))


def settled(exits: Exits) -> Exits:
    """`ONWARD` itself if that is all that can happen, which is quicker to test for."""
    jumps = exits.breaks or exits.continues or exits.returns
    return exits if jumps else ONWARD
