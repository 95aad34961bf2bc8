"""Code that may raise, and the handlers that would then run."""

from collections.abc import Iterator, Sequence
from functools import partial

from dagclock.reader.machine.containers import forget
from dagclock.reader.machine.flow import ONWARD, Exits, Path, either, then
from dagclock.reader.machine.state import Change, Kinds, Raised, State
from dagclock.reader.machine.values import SERIAL, Dict, Names, Opaque, Perhaps, Value, changeable


def attempt(
    state: State, body: Path, handlers: Sequence[tuple[Kinds, Path]], orelse: Path = lambda: ONWARD
) -> Exits:
    """The body is taken to succeed, but what a handler would do otherwise is in doubt."""
    cause = state.unknown("whether a try block raises")
    risks, changes_before, first_new = state.risks, len(state.changes), next(SERIAL)
    # Set once the body has run, if it may have raised something unknown to the reader.
    changed: list[Change] | None = None

    def run_body() -> Exits:
        nonlocal changed
        try:
            with state.catching(tuple(kind for kinds, _ in handlers for kind in kinds)):
                return body()
        finally:
            if state.risks > risks:
                since = state.changes[changes_before:]
                state.spend(len(since) // 8)
                changed = [change for change in since if change[0].serial < first_new]

    def likely() -> Exits:
        try:
            rest = partial(then, state, run_body(), orelse)
        except Raised as raised:
            matching = [each for kinds, each in handlers if issubclass(raised.kind, kinds)]
            if not matching:
                raise
            rest = partial(matching[0])
        with state.provisionally(bool(handlers) and changed is not None):
            return rest()

    def interrupted(handler: Path) -> Exits:
        # The body may have stopped anywhere.
        for container, keys in changed or ():
            state.spend(1)
            if keys is None:
                forget(state, container, cause)
            elif isinstance(container, Dict):
                for key in keys:
                    _doubt_entry(state, container, key, cause)
        return handler()

    def paths() -> Iterator[Path]:
        yield likely
        if changed is not None:
            yield from (partial(interrupted, handler) for _, handler in handlers)

    return either(state, cause, paths(), first_is_likely=True)


def _doubt_entry(state: State, table: Dict, key: Value, cause: Opaque) -> None:
    # A variable that the body was the first to assign is not used where it may be missing.
    if key in table or type(table) is not Names:
        state.store(table, key, Perhaps(cause.line, cause.what, changeable([table.get(key)])))
