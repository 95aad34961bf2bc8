"""Reads a scenario from JSON, and names the event and the field where it is malformed."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from dagclock.errors import DagclockError
from dagclock.model.instants import instant
from dagclock.model.limits import check_size
from dagclock.model.release import SETTING_VARIABLES, STORED, Release, release_named

Scenario = dict[str, Any]
JsonEvent = dict[str, Any]

MAX_SECONDS = 100 * 365 * 86400
# For each action: the fields that it needs, and those that it may have.
ACTIONS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "deploy": (("source",), ("broken", "path", "modules")),
    "pause": (("dag_id",), ()),
    "unpause": (("dag_id",), ()),
    "drain": (("dag_id",), ()),
    "trigger": (("dag_id",), ("logical_date", "partition_key")),
    "clear": (("dag_id",), ("logical_date", "run_id", "task_id")),
    "mark": (("dag_id", "task_id"), ("logical_date", "run_id", "state")),
    "asset_event": (("uri",), ("partition_key",)),
    "backfill": (("dag_id", "from", "to"), ()),
    "runs_take": (("dag_id", "seconds"), ("state",)),
    "task_takes": (("dag_id", "task_id", "seconds"), ("state",)),
    "pool": (("name", "slots"), ()),
    "scheduler_down": ((), ()),
    "scheduler_up": ((), ()),
}


def _is_instant(value: object) -> bool:
    return isinstance(value, str) and bool(instant(value))


def _is_path(value: object) -> bool:
    parts = value.split("/") if isinstance(value, str) else []
    return len(parts) > 1 and not {"", ".", ".."}.intersection(parts)


_Rule = tuple[str, Callable[[Any], bool]]
_TEXT: _Rule = "text", lambda value: isinstance(value, str)
_INSTANT: _Rule = 'text such as "2025-01-31T09:00:00Z"', _is_instant
_FIELDS: dict[str, _Rule] = {
    **dict.fromkeys(("at", "until", "logical_date", "from", "to"), _INSTANT),
    **dict.fromkeys(
        ("source", "dag_id", "uri", "run_id", "task_id", "name", "partition_key"), _TEXT
    ),
    "airflow": ("a release", lambda value: bool(release_named(value, STORED))),
    "config": ("an object", lambda value: isinstance(value, dict)),
    **dict.fromkeys(("variables", "env"), ("", lambda value: True)),  # See `check_outside`.
    "path": ('a relative path, such as "dags/sales.py"', _is_path),
    "modules": (
        "an object of relative paths and their texts",
        lambda value: (
            isinstance(value, dict)
            and all(_is_path(path) and isinstance(text, str) for path, text in value.items())
        ),
    ),
    "events": ("a list", lambda value: isinstance(value, list)),
    "do": (f"one of {', '.join(ACTIONS)}", lambda value: value in list(ACTIONS)),
    "broken": ("true or false", lambda value: isinstance(value, bool)),
    "state": (
        "success, failed or skipped",
        lambda value: value in ("success", "failed", "skipped"),
    ),
    "slots": (
        "a whole number, or -1 for no limit",
        lambda value: type(value) is int and value >= -1,
    ),
    "seconds": (
        f"a number from 0 to {MAX_SECONDS}",
        lambda value: type(value) in (int, float) and 0 <= value <= MAX_SECONDS,
    ),
}


class located:
    """Puts `place` before the message of a `DagclockError` that is raised in the block."""

    def __init__(self, place: str) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, problem: BaseException | None, trace: object) -> None:
        if isinstance(problem, DagclockError):
            problem.args = (f"{self._place}: {problem}",)  # The same error, so it keeps its data.


def event_name(index: int) -> str:
    return f"event {index + 1}"


def release_of(scenario: Scenario) -> Release:
    return release_named(scenario["airflow"], STORED)


def read_scenario(content: str | bytes) -> Scenario:
    """Raises `DagclockError` unless `content` is a well-formed scenario.

    >>> read_scenario('{"airflow": 3, "until": "2025-01-04T00:00", "events": []}')
    Traceback (most recent call last):
    dagclock.errors.DagclockError: until: '2025-01-04T00:00' has no offset; add Z for UTC, or one like +01:00
    """  # noqa: E501
    check_size(content)
    try:
        scenario = json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as problem:
        raise DagclockError(f"it is not valid JSON: {problem}") from None
    return check_scenario(scenario)


def check_scenario(scenario: Any) -> Scenario:
    """Returns `scenario`, which is data as `json.loads` gives it, if it is well formed."""
    _check_fields(scenario, ("airflow", "until", "events"), ("config", "variables", "env"))
    with located("config"):
        release_of(scenario).configured(scenario.get("config") or {})
    check_outside(scenario.get("variables") or {}, scenario.get("env") or {})
    until = instant(scenario["until"])
    previous: datetime | None = None
    for index, event in enumerate(scenario["events"]):
        with located(event_name(index)):
            check_event(event)
            at = instant(event["at"])
            if previous and at < previous:
                raise DagclockError(
                    f"at: {event['at']} is before the previous event; events must be in time order"
                )
            if at > until:
                raise DagclockError(f"at: {event['at']} is after until, {scenario['until']}")
            previous = at
    return dict(scenario)


def check_outside(variables: object, env: object) -> None:
    """These may be secrets, so no message quotes one."""
    for field, values in (("variables", variables), ("env", env)):
        if not (isinstance(values, Mapping) and all(isinstance(name, str) for name in values)):
            raise DagclockError(f"{field}: must be an object of names and their values")
        for name, value in values.items():
            if not isinstance(value, str | None):
                raise DagclockError(f"{field}: {name!r:.40} must be text, or null if it is not set")
            if field == "env" and name in SETTING_VARIABLES:
                raise DagclockError(f"env: give {name} as {SETTING_VARIABLES[name]} in config")


def check_event(event: Any) -> None:
    _check_fields(event, ("at", "do"), None)
    needed, optional = ACTIONS[event["do"]]
    _check_fields(event, needed, ("at", "do", *optional))
    if event.get("modules") and not event.get("path"):
        raise DagclockError("path: this field is missing, and modules are found from it")
    if event.get("state") == "skipped" and event["do"] != "task_takes":
        raise DagclockError("state: must be success or failed, not 'skipped'")
    if "run_id" in optional and not (event.get("logical_date") or event.get("run_id")):
        raise DagclockError("logical_date: this field is missing, and so is run_id")
    if event.get("logical_date") and event.get("run_id"):
        raise DagclockError("run_id: name the run by this or by logical_date, not by both")


def _check_fields(data: Any, needed: tuple[str, ...], optional: tuple[str, ...] | None) -> None:
    """With `optional` as None, other fields are not looked at."""
    if not isinstance(data, Mapping):
        raise DagclockError(f"expected an object with {' and '.join(needed)}, not {data!r:.40}")
    for name in needed:
        if data.get(name) is None:
            raise DagclockError(f"{name}: this field is missing")
    known = (*needed, *(optional or ()))
    for name, value in data.items():
        if name in known and value is not None:
            expected, fits = _FIELDS[name]
            try:
                if not fits(value):
                    raise DagclockError(f"must be {expected}, not {value!r:.40}")
            except DagclockError:
                with located(name):
                    raise
        elif name not in known and optional is not None:
            raise DagclockError(f"unknown field {name!r:.40}; known here: {', '.join(known)}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for name, value in pairs:
        if data.setdefault(name, value) is not value:
            raise DagclockError(f"the field {name!r:.40} is given twice in one object")
    return data
