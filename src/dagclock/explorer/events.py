"""A scenario's events as the rows of the form."""

import json
from typing import Any

from dagclock.errors import DagclockError
from dagclock.explorer import typed
from dagclock.explorer.state import FormState
from dagclock.model.scenario_format import ACTIONS, JsonEvent, Scenario, release_of

Row = dict[str, str]

MOST_EVENTS = 200
TIMES = ("at", "logical_date", "from", "to")
STATES = {
    "runs_take": ("success", "failed"),
    "mark": ("success", "failed"),
    "task_takes": ("success", "failed", "skipped"),
}
# The controls of each kind of event. Whether a file is `broken` is found out, not asked.
CONTROLS = {
    action: tuple(name for name in ("at", "do", *needed, *optional) if name != "broken")
    for action, (needed, optional) in ACTIONS.items()
}


def as_state(scenario: Scenario) -> FormState:
    return FormState(
        mode="story",
        events=json.dumps(list(map(_row, scenario["events"])), separators=(",", ":")),
        until=typed.as_time(scenario["until"]),
        config=typed.as_config(scenario.get("config", {})),
        variables=typed.as_values(scenario.get("env", {}) | scenario.get("variables", {})),
        version=release_of(scenario).name,
    )


def _row(event: JsonEvent) -> Row:
    def text(name: str, value: Any) -> str:
        if name == "seconds":
            return typed.as_duration(value)
        if name == "modules":
            return json.dumps(value, indent=1)
        return typed.as_time(value) if name in TIMES else str(value)

    return {name: text(name, event[name]) for name in CONTROLS[event["do"]] if name in event}


def read_events(text: str) -> list[Row]:
    """Raises `DagclockError` unless the form could have made this text."""
    try:
        rows = json.loads(text or "[]")
    except (ValueError, RecursionError):
        rows = None
    if not isinstance(rows, list) or not all(map(_is_row, rows)):
        raise DagclockError("its events are damaged")
    if len(rows) > MOST_EVENTS:
        raise DagclockError(f"a story here is limited to {MOST_EVENTS} events")
    return rows


def _is_row(row: object) -> bool:
    return (
        isinstance(row, dict)
        and all(isinstance(value, str) for value in row.values())
        and row.get("do") in CONTROLS
        and set(row) <= set(CONTROLS[row["do"]])
        and row.get("state", "success") in STATES.get(row["do"], ("success",))
    )
