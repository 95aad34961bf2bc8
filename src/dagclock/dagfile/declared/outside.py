"""The functions by which a file reads a Variable, an environment variable or a setting."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from dagclock.dagfile.declared.record import record
from dagclock.interpreter.machine.compute import truth
from dagclock.interpreter.machine.state import ForeignError, State
from dagclock.interpreter.machine.values import (
    Behaviour,
    Call,
    Dict,
    List,
    Method,
    Model,
    Need,
    Opaque,
    Value,
)
from dagclock.model.release import BOOLEANS, SECTIONS


def _look(state: State, kind: str, name: Value, unknown: Opaque) -> str | Opaque | None:
    if not isinstance(name, str):
        return unknown.derive(name)
    found = record(state).outside.find(Need(kind, name))
    if isinstance(found, Need):
        unknown.needs = (found,)
        return unknown
    return found


def _arguments(call: Call, *names: str) -> dict[str, Value] | None:
    """None if they are not simply some of `names`."""
    given = dict(zip(names, call.args, strict=False)) | call.keywords.named()
    is_plain = not (call.more or call.keywords.rest) and len(given) == len(call.values)
    return given if is_plain and names[0] in given and given.keys() <= set(names) else None


@dataclass(eq=False)
class Environment(Model):
    """`os.environ`."""

    written: Dict  # What the file itself puts there.
    label = "the environment"

    def _value(self, state: State, name: Value, unknown: Opaque) -> Value:
        if isinstance(name, str) and (name in self.written or self.written.rest):
            value = self.written.find(name)
            return value.derive() if isinstance(value, Opaque) else value
        return _look(state, "environment", name, unknown)

    def get(self, state: State, call: Call) -> Value:
        if not (given := _arguments(call, "key", "default")):
            return call.result()
        value = self._value(state, given["key"], call.result())
        return given.get("default") if value is None else value

    def item(self, state: State, key: Value) -> Value:
        what = f"os.environ[{key!r}]" if isinstance(key, str) else self.label
        value = self._value(state, key, Opaque(state.line, what, harmless=True))
        return state.fail(KeyError, f"{what} is not set") if value is None else value

    def contains(self, state: State, key: Value) -> bool | Opaque:
        value = self._value(state, key, Opaque(state.line, self.label, harmless=True))
        return value if isinstance(value, Opaque) else value is not None

    def set_item(self, state: State, key: Value, value: Value) -> bool:
        if isinstance(key, str):
            state.store(self.written, key, value)
        return isinstance(key, str)

    def _set_default(self, state: State, call: Call) -> Value:
        value = self.get(state, call)
        if not (call.args and self.set_item(state, call.args[0], value)):
            self.escape(state, call.result())
        return value

    def attribute(self, state: State, name: str) -> Value:
        if method := {"get": self.get, "setdefault": self._set_default}.get(name):
            return Method(method)
        if name not in ("copy", "items", "keys", "values"):
            self.escape(state, state.unknown(f"a change through os.environ.{name}"))
        return Opaque(state.line, self.label, harmless=True)

    def escape(self, state: State, cause: Opaque) -> None:
        state.touch(self.written)
        self.written.clear()
        self.written.rest = cause.derive()


def _get_variable(imported_as: str, state: State, call: Call) -> Value:
    """The SDK's `Variable` and that in `airflow.models` name the default differently."""
    is_sdk = imported_as.startswith("airflow.sdk.")
    default, other = ("default", "default_var") if is_sdk else ("default_var", "default")
    is_passed_on = imported_as.startswith("airflow.providers.")  # It may be either.
    if other in call.keywords and not is_passed_on:
        return state.fail(TypeError, f"{imported_as} has no argument {other}; write {default}")
    default = other if other in call.keywords else default
    if not (given := _arguments(call, "key", default, "deserialize_json")):
        return call.result()
    value = _look(state, "variable", given["key"], call.result())
    if value is None and default not in given:
        kind = ForeignError if is_sdk else KeyError
        return state.fail(kind, f"the Variable {given['key']!r} is not set")
    if value is None:
        return given[default]
    is_json = truth(given.get("deserialize_json"))
    if isinstance(is_json, Opaque):
        return is_json.derive(value)
    return _from_json(state, value) if is_json else value


def _from_json(state: State, text: str | Opaque) -> Value:
    if isinstance(text, Opaque):
        return text.derive()
    state.spend(len(text) // 10)
    try:
        return _as_value(json.loads(text))
    except ValueError:
        return state.fail(ValueError, "a value that is read as JSON is not JSON")


def _as_value(data: Value) -> Value:
    if isinstance(data, dict):
        return Dict({key: _as_value(item) for key, item in data.items()})
    return List(map(_as_value, data)) if isinstance(data, list) else data


def _load_json(state: State, call: Call) -> Value:
    text = (_arguments(call, "s") or {}).get("s")
    is_readable = isinstance(text, str) or (isinstance(text, Opaque) and text.needs)
    return _from_json(state, text) if is_readable else call.result()  # type: ignore[arg-type]


def _get_setting(convert: Callable[[str], Value], state: State, call: Call) -> Value:
    given = _arguments(call, "section", "key", "fallback") or {}
    section, key = given.get("section"), given.get("key")
    if not (isinstance(section, str) and isinstance(key, str)):
        return call.result().derive(section, key)
    section, key = section.lower(), key.lower()
    text = _look(state, "setting", f"{section}.{key}", call.result())
    if not isinstance(text, str) and SECTIONS.get(key) == section:
        text = str(getattr(record(state).release.settings, key))
    if text is None:
        # Airflow may have a default of its own, which comes before the fallback.
        return call.result()
    try:
        return text if isinstance(text, Opaque) else convert(text)
    except (KeyError, ValueError):
        return state.fail(ForeignError, f"the setting {section}.{key} is not of the type asked for")


def _boolean(text: str) -> bool:
    return BOOLEANS[text.partition("#")[0].strip().lower()]


READERS: dict[str, Behaviour] = {
    "json.loads": _load_json,
    "os.getenv": lambda state, call: environment(state).get(state, call),
    "airflow.conf.get": partial(_get_setting, str),
    "airflow.conf.getboolean": partial(_get_setting, _boolean),
    "airflow.conf.getfloat": partial(_get_setting, float),
    "airflow.conf.getint": partial(_get_setting, int),
}


def environment(state: State) -> Environment:
    return Environment(record(state).environment)


def reader_of(key: str, imported_as: str) -> Behaviour | None:
    """What a function does, if it is one that reads a value from outside."""
    if key == "airflow.Variable.get":
        return partial(_get_variable, imported_as)
    return READERS.get(key)
