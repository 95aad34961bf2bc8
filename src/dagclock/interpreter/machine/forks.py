"""Taking every path through a branch or a loop that cannot be decided."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from dagclock.interpreter.machine.branches import Contents, Journal, merge
from dagclock.interpreter.machine.state import Raised, State
from dagclock.interpreter.machine.values import SERIAL, Opaque

T = TypeVar("T")


def fork(
    state: State, cause: Opaque, paths: Iterable[Callable[[], T]], *, first_is_likely: bool = False
) -> list[T]:
    """Take each path from the same start, and merge their effects. Gives their results."""
    outer = state.path.doubt
    results: list[T] = []
    starts: dict[int, Contents] = {}
    ends: list[dict[int, Contents]] = []
    raised = None
    for index, path in enumerate(paths):
        state.spend(5)
        state.path.doubt = outer if first_is_likely and not index else outer or cause
        state.path.journals.append(journal := Journal())
        matters = True
        try:
            results.append(path())
        except Raised as problem:
            # What it did is of no account, unless a handler further out will see it.
            raised, matters = problem, issubclass(problem.kind, state.path.caught)
            state.path.risks += 1
            first_is_likely = first_is_likely and bool(index)
        finally:
            state.path.doubt = outer
            starts |= state.path.journals.pop()
        if matters:
            ends.append({key: Contents.of(start.container) for key, start in journal.items()})
        for start in journal.values():
            start.restore()
    for key, start in starts.items() if ends else ():
        state.touch(start.container, ())
        merge([end.get(key, start) for end in ends], cause, first_is_likely=first_is_likely)
    if raised and not results:
        state.throw(raised)
    return results


def until_settled(state: State, one_round: Callable[[], T]) -> T:
    """Repeat a round of a loop of unknown length until it teaches nothing about the next.

    Only what the last round adds to `state.made` is kept. It stands for any number of rounds.
    """
    first_new, made_before = next(SERIAL), len(state.made)
    while True:
        del state.made[made_before:]
        state.path.journals.append(starts := Journal())
        try:
            result = one_round()
        finally:
            state.path.journals.pop()
            for outer in state.path.journals[-1:]:
                outer |= {k: start for k, start in starts.items() if outer.lacks(start.container)}
        if not any(start.knows_more(first_new) for start in starts.values()):
            return result


def maybe(state: State, cause: Opaque, path: Callable[[], T]) -> T | None:
    """Take a path that the file may or may not take."""
    return fork(state, cause, (path, lambda: None))[0]


def branch_on(condition: Opaque, line: int) -> Opaque:
    """The cause to give for whatever a branch on `condition` decides."""
    if condition.what.startswith(("a branch on ", "whether ")):
        return Opaque(condition.line, condition.what, needs=condition.needs)
    return Opaque(line, f"a branch on {condition.what}", needs=condition.needs)
