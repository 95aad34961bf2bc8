"""Reads what `Runs.where` is asked for. What no run could match is an error, not "no runs"."""

from collections.abc import Callable, Collection
from datetime import UTC, date, datetime
from difflib import get_close_matches
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from dagclock.errors import DagclockError
from dagclock.model.instants import instant, to_utc
from dagclock.model.run import Run
from dagclock.model.timetable import DataInterval


@cache
def _attributes() -> dict[str, Any]:
    """Each attribute of a run, with its type."""
    derived = {
        name: get_type_hints(member.fget).get("return")
        for name, member in vars(Run).items()
        if isinstance(member, property)
    }
    return get_type_hints(Run) | derived


def check_attribute(name: str) -> None:
    _check_among(name, _attributes(), "a run has no attribute")


def check_dag_id(dag_id: object, deployed: Collection[str]) -> None:
    _check_among(dag_id, deployed, "no deployed DAG has the id")


def _check_among(value: object, known: Collection[str], complaint: str) -> None:
    if isinstance(value, str) and value in known:
        return
    close = get_close_matches(str(value)[:100], known, n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"there are: {', '.join(known) or 'none'}"
    raise DagclockError(f"{complaint} {value!r}; {advice}")


def has_value(name: str, value: object) -> Callable[[Run], bool]:
    """A test of whether a run's attribute has this value."""
    check_attribute(name)
    wanted = _read(name, value)
    return lambda run: _comparable(getattr(run, name)) == wanted


def _comparable(value: object) -> object:
    # In the repeated hour of a clock change, Python calls no two zones' instants equal.
    if isinstance(value, DataInterval):
        return tuple(map(to_utc, value))
    return to_utc(value) if isinstance(value, datetime) else value


def _read(name: str, value: object) -> object:
    hint = _attributes()[name]
    kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kind = kinds[0]
    if value is None and NoneType in kinds:
        return None
    if name == "ds":
        return _day(value)
    if get_origin(kind) is Literal:
        _check_among(value, get_args(kind), f"no run can have the {name}")
        return value
    if kind is datetime and isinstance(value, str | datetime):
        return instant(value, UTC)
    if kind is DataInterval and isinstance(value, tuple | list) and len(value) == 2:
        return tuple(_read("run_after", end) for end in value)
    if get_origin(kind) is tuple and isinstance(value, list):
        return tuple(value)
    if not isinstance(value, get_origin(kind) or kind):
        raise DagclockError(f"a run's {name} is a {kind.__name__}, so it cannot be {value!r}")
    return value


def _day(value: object) -> str:
    # A datetime's text has a time in it, and so is refused: its day depends on the zone.
    try:
        return date.fromisoformat(str(value).strip()).isoformat()
    except ValueError:
        raise DagclockError(f"ds is a day such as '2025-01-31', not {value!r}") from None
