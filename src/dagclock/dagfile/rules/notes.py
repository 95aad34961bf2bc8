"""What stands in the way of reading one DAG on one release."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.record import decides
from dagclock.dagfile.results import Cause, Rejection, Unknown
from dagclock.errors import InvalidCron, InvalidSchedule, Unknowable
from dagclock.interpreter.machine.state import ForeignError
from dagclock.interpreter.machine.values import Dict, List, Model, Opaque, Value
from dagclock.model.dag import Unmodelled
from dagclock.model.dag_rules import DagRules
from dagclock.model.release import Release


class NotKnown(Exception):
    """Raised by a step that needs a value which is unknown."""

    def __init__(self, cause: Opaque) -> None:
        self.cause = cause


class Invalid(InvalidSchedule):
    """A fault that Airflow finds after the file has run, so that it fails no other DAG."""


class Raises(InvalidSchedule):
    """A fault for which it is known which exception the file would have to catch."""

    def __init__(self, kind: type[Exception], reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


def known(value: Value, line: int) -> Value:
    """`value`, unless it or the length of it is unknown."""
    if isinstance(value, Opaque):
        raise NotKnown(value)
    if isinstance(value, List) and value.rest:
        raise NotKnown(value.rest)
    if isinstance(value, Model):
        unknown = value.unknown if isinstance(value, Constructed) else Opaque(line, value.label)
        if unknown:
            raise NotKnown(unknown)
    return value


def spelled(value: Value) -> str:
    """A value of the wrong type, for a message."""
    if isinstance(value, Constructed):
        return f"a {value.kind}"
    if isinstance(value, Dict | List | tuple):
        return f"a {type(value).__name__.lower()}"
    return repr(value)[:80]


@dataclass
class Notes:
    release: Release
    plugins: Mapping[str, type]
    unknowns: list[Unknown] = field(default_factory=list)
    # Raised while the file runs, which fails all of it, and found afterwards.
    fatal: list[Rejection] = field(default_factory=list)
    invalid: list[Rejection] = field(default_factory=list)
    unmodelled: list[Unmodelled] = field(default_factory=list)

    @property
    def rules(self) -> DagRules:
        return self.release.dag_rules

    @property
    def own_error(self) -> type[Exception]:
        """What `DAG(...)` raises at a value that it does not like."""
        return ValueError if self.rules.raises_value_errors else ForeignError

    def apart(self) -> "Notes":
        """Notes that share these rejections, and keep their unknowns to themselves."""
        return Notes(self.release, self.plugins, [], self.fatal, self.invalid, self.unmodelled)

    def about(self, subject: str, line: int, cause: Cause = "other") -> "Noting":
        """For a `with` block: notes why it could not finish, and carries on after it."""
        return Noting(self, subject, line, cause)


@dataclass(slots=True)
class Noting:
    """A class, because a generator costs several times as much, and every argument needs one."""

    notes: Notes
    subject: str
    line: int
    cause: Cause

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, problem: BaseException | None, _trace: object) -> bool:
        notes = self.notes
        if isinstance(problem, NotKnown):
            notes.unknowns.append(decides(problem.cause, self.subject))
        elif isinstance(problem, Unknowable):
            notes.unknowns.append(Unknown(self.line, f"{self.subject} cannot be read: {problem}"))
        elif isinstance(problem, InvalidSchedule):
            failures = notes.invalid if isinstance(problem, Invalid | InvalidCron) else notes.fatal
            kind = problem.kind if isinstance(problem, Raises) else None
            failures.append(replace(Rejection.of(problem, self.line, self.cause), raises=kind))
        else:
            return False
        return True
