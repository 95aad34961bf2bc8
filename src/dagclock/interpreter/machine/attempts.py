"""Code that may raise, and the handlers that would then run."""

from collections.abc import Iterator, Sequence
from functools import partial

from dagclock.interpreter.machine.effects import doubt, watched
from dagclock.interpreter.machine.flow import ONWARD, Exits, Path, either, then
from dagclock.interpreter.machine.state import Change, Kinds, Raised, State


def attempt(
    state: State, body: Path, handlers: Sequence[tuple[Kinds, Path]], orelse: Path = lambda: ONWARD
) -> Exits:
    """The body is taken to succeed, but what a handler would do otherwise is in doubt."""
    cause = state.unknown("whether a try block raises")
    risks = state.path.risks
    # Set once the body has run, if it may have raised something unknown to the reader.
    changed: list[Change] | None = None

    def run_body() -> Exits:
        nonlocal changed
        caught = tuple(kind for kinds, _ in handlers for kind in kinds)
        try:
            with watched(state) as changes, state.path.catching(caught):
                return body()
        finally:
            if state.path.risks > risks:
                changed = changes

    def likely() -> Exits:
        try:
            rest = partial(then, state, run_body(), orelse)
        except Raised as raised:
            matching = [each for kinds, each in handlers if issubclass(raised.kind, kinds)]
            if not matching:
                raise
            rest = partial(matching[0])
            state.path.last_caught = raised
        with state.path.provisionally(bool(handlers) and changed is not None):
            return rest()

    def interrupted(handler: Path) -> Exits:
        state.path.last_caught = None
        # The body may have stopped anywhere.
        for change in changed or ():
            doubt(state, change, cause)
        return handler()

    def paths() -> Iterator[Path]:
        yield likely
        if changed is not None:
            yield from (partial(interrupted, handler) for _, handler in handlers)

    return either(state, cause, paths(), first_is_likely=True)
