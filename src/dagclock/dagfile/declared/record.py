"""What one pass over a DAG file has met so far."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import cast

from dagclock.dagfile.outside import Outside
from dagclock.dagfile.results import Cause, Rejection, Unknown
from dagclock.interpreter.machine.state import Host, Raised, State
from dagclock.interpreter.machine.values import Dict, Model, Opaque
from dagclock.model.release import Release


@dataclass(eq=False)
class Record(Host):
    """The DAGs themselves are in `State.made`."""

    _release: Release
    plugins: Mapping[str, type]
    outside: Outside = field(default_factory=Outside)
    environment: Dict = field(default_factory=Dict)  # What the file puts in `os.environ`.
    depends_on_release: bool = False
    needs_standard_provider: bool = False  # The file imports from it, outside any `try`.
    # The DAGs and task groups whose `with` blocks the present code is in, outermost first.
    opened: list[Model] = field(default_factory=list)
    uncalled: dict[Model, int] = field(default_factory=dict)  # The lines of such @dag functions.
    # By the release's name: the first failure of each cause.
    rejections: dict[str, dict[Cause, Rejection]] = field(default_factory=dict)
    more_dags: list[Unknown] = field(default_factory=list)
    # The assets and timetables that the file is sure to make, and that nothing guards.
    constructed: list[Model] = field(default_factory=list)
    swallowed: list[tuple[Model, Rejection]] = field(
        default_factory=list
    )  # DAGs, and their errors.

    @property
    def release(self) -> Release:
        """Asking makes this pass good for one release only."""
        self.depends_on_release = True
        return self._release

    @contextmanager
    def within(self, dag_or_group: Model) -> Iterator[None]:
        self.opened.append(dag_or_group)
        try:
            yield
        finally:
            self.opened.pop()

    def check(self, state: State, made: Model) -> None:
        """Told of each DAG, asset and timetable as it is made. May raise in the file."""

    def may_make_dags(self, cause: Opaque) -> Opaque:
        self.more_dags.append(decides(cause, "whether there are more DAGs"))
        return cause


def record(state: State) -> Record:
    return cast(Record, state.host)


def decides(cause: Opaque, subject: str) -> Unknown:
    return Unknown(cause.line, f"{subject} depends on {cause.what}", cause.what, cause.needs)


def reject(state: State, kind: type[Exception], by_release: Mapping[str, Rejection]) -> None:
    """Like `State.fail`, on some releases only."""
    if issubclass(kind, state.path.caught):
        if rejection := by_release.get(record(state).release.name):
            raise Raised(kind, rejection.reason)
    elif state.path.is_certain:
        for name, rejection in by_release.items():
            first = record(state).rejections.setdefault(name, {})
            if rejection.cause not in first:
                first[rejection.cause] = replace(rejection, line=rejection.line or state.line)
