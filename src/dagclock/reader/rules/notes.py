"""What stands in the way of reading one DAG on one version."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from dagclock.errors import InvalidSchedule, Unknowable
from dagclock.reader.libraries.constructed import Constructed
from dagclock.reader.machine.values import Dict, List, Model, Opaque, Value
from dagclock.reader.results import Cause, Rejection, Unknown
from dagclock.reader.rules.dialects import DIALECTS, Dialect
from dagclock.versions import Version


class NotKnown(Exception):
    """Raised by a step that needs a value which is unknown."""

    def __init__(self, cause: Opaque) -> None:
        self.cause = cause


class Invalid(InvalidSchedule):
    """A fault that Airflow finds after the file has run, so that it fails no other DAG."""


def known(value: Value, line: int) -> Value:
    """`value`, unless it or the length of it is unknown."""
    if isinstance(value, Opaque):
        raise NotKnown(value)
    unknown = value.unknown if isinstance(value, Constructed) else None
    if unknown := value.rest if isinstance(value, List) else unknown:
        raise NotKnown(unknown)
    if isinstance(value, Model) and not isinstance(value, Constructed):
        raise NotKnown(Opaque(line, value.label))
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
    version: Version
    plugins: Mapping[str, type]
    unknowns: list[Unknown] = field(default_factory=list)
    # Raised while the file runs, which fails all of it, and found afterwards.
    fatal: list[Rejection] = field(default_factory=list)
    invalid: list[Rejection] = field(default_factory=list)

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.version.major]

    def apart(self) -> "Notes":
        """Notes that share these rejections, and keep their unknowns to themselves."""
        return replace(self, unknowns=[])

    @contextmanager
    def about(self, subject: str, line: int, cause: Cause = "other") -> Iterator[None]:
        """Notes why the block could not finish, and carries on after it."""
        try:
            yield
        except NotKnown as problem:
            self.unknowns.append(problem.cause.decides(subject))
        except Unknowable as problem:
            self.unknowns.append(Unknown(line, f"{subject} cannot be read: {problem}"))
        except InvalidSchedule as problem:
            failures = self.invalid if isinstance(problem, Invalid) else self.fatal
            failures.append(Rejection(line, str(problem), cause))
