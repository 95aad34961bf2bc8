"""Noting what some code changes, where it is not known when, or how far, that code runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dagclock.interpreter.machine.containers import forget
from dagclock.interpreter.machine.forks import maybe
from dagclock.interpreter.machine.state import Change, State
from dagclock.interpreter.machine.values import (
    SERIAL,
    Dict,
    Names,
    Opaque,
    Perhaps,
    Value,
    changeable,
)


@contextmanager
def watched(state: State) -> Iterator[list[Change]]:
    """Once the block has ended, the list holds its changes to what was there before it."""
    changes: list[Change] = []
    before, first_new = len(state.effects.changes), next(SERIAL)
    state.effects.watching += 1
    try:
        yield changes
    finally:
        state.effects.watching -= 1
        since = state.effects.changes[before:]
        state.spend(len(since) // 8)
        changes += [change for change in since if change[0].serial < first_new]


def doubt(state: State, change: Change, cause: Opaque) -> None:
    """The change may or may not have been made."""
    container, keys = change
    state.spend(1)
    if keys is None:
        forget(state, container, cause)
    elif isinstance(container, Dict):
        for key in keys:
            # A variable that the change was the first to assign is not used where it is missing.
            if key in container or type(container) is not Names:
                unsure = Perhaps(cause.line, cause.what, changeable([container.get(key)]))
                state.store(container, key, unsure)


@contextmanager
def lazily(state: State, cause: Opaque) -> Iterator[None]:
    """Python runs this block when it likes, so whatever the block changes is unknown for good."""
    with watched(state) as changes:
        yield
    distinct = {(each.serial, keys): (each, keys) for each, keys in changes if keys != ()}
    for change in distinct.values():
        doubt(state, change, cause)
        state.effects.unsteady.append((change, cause))


def at_any_time(state: State, cause: Opaque, path: Callable[[], Value]) -> Value:
    """Take a path that Python may take later, often or never. Gives its result."""
    outer, state.effects.untimed = state.effects.untimed, cause
    try:
        with lazily(state, cause):
            return maybe(state, cause, path)
    finally:
        state.effects.untimed = outer


def unsettle(state: State) -> None:
    """Between any two statements, such a block or path may have run again."""
    for change, cause in () if state.effects.untimed else state.effects.unsteady:
        doubt(state, change, cause)
