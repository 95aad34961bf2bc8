"""The names that `datetime` and `pendulum` are sure to lack, in any version that may be in use."""

import datetime
from difflib import get_close_matches

import pendulum

from dagclock.interpreter.machine.state import State

MODULES = {"datetime": datetime, "pendulum": pendulum}
OWNERS: dict[str, object] = {
    **MODULES,
    "datetime.date": datetime.date,
    "datetime.datetime": datetime.datetime,
    "datetime.time": datetime.time,
    "datetime.timedelta": datetime.timedelta,
    "datetime.timezone": datetime.timezone,
    "pendulum.datetime": pendulum.datetime,
}
# Python 3.14 has these, or pendulum 2, or a part of pendulum that is not imported at first.
IN_OTHER_VERSIONS = {
    "datetime": "sys",
    "datetime.date": "strptime",
    "datetime.time": "strptime",
    "pendulum": """Optional POST_TRANSITION PRE_TRANSITION Period TRANSITION_ERROR Union
        get_test_now has_test_now locales period set_test_now test testing""",
}


def require_in_library(state: State, owner: str, name: str, kind: type[Exception]) -> None:
    """`kind` is `ImportError` for `from owner import name`, and else `AttributeError`."""
    if owner not in (MODULES if kind is ImportError else OWNERS) or name.startswith("_"):
        return
    if name in (names := _names_of(owner)) or state.modules.is_patched(f"{owner}.{name}"):
        return
    state.fail(kind, f"{owner} has no {name:.80}{_hint(owner, name, names)}")


def _names_of(owner: str) -> list[str]:
    value = OWNERS[owner]
    return [*dir(value), *dir(type(value)), *IN_OTHER_VERSIONS.get(owner, "").split()]


def _hint(owner: str, name: str, names: list[str]) -> str:
    if owner == "datetime.datetime" and hasattr(datetime, name):
        return "; the file has imported the class datetime, not the module"
    if owner == "datetime" and hasattr(datetime.datetime, name):
        return "; the file has imported the module datetime, not the class"
    close = get_close_matches(name[:100], names, n=1, cutoff=0.8)
    return f"; did you mean {close[0]}?" if close else ""
