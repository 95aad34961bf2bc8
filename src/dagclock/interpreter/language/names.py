"""Looking names up and binding them."""

import builtins
from dataclasses import dataclass

from dagclock.interpreter.language.attributes import get_attribute, set_attribute
from dagclock.interpreter.libraries.lookup import look_up
from dagclock.interpreter.libraries.standard import simple
from dagclock.interpreter.machine.containers import blur, set_item
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Call,
    Imported,
    Method,
    Model,
    Opaque,
    Perhaps,
    Scope,
    Value,
    changeable,
)

BUILTINS = frozenset([*dir(builtins), "exit", "quit", "__builtins__", "__cached__", "__class__"])


class ModuleName(Opaque):
    """`__name__`. The file is imported under some name, which is never `"__main__"`."""


@dataclass(eq=False)
class Module(Model):
    """A module that is being read, as an object."""

    scope: Scope
    label = "a module"
    holds_data = True

    def attribute(self, state: State, name: str) -> Value:
        return self.scope.names if name == "__dict__" else load(state, self.scope, name)

    def assign(self, state: State, name: str, value: Value) -> None:
        state.store(self.scope.names, name, value)

    def escape(self, state: State, cause: Opaque) -> None:
        blur(state, self.scope.names, cause)


def load(state: State, scope: Scope, name: str) -> Value:
    home: Scope | None = scope.shared.get(name, scope)
    while home:
        if name in home.names:
            value = home.names[name]
            return value.derive() if isinstance(value, Perhaps) else value
        home = home.parent
    if name in BUILTINS or name == "__file__":
        return _builtin(state, scope, name)
    if f"builtins.{name}" in state.modules.patched:
        return state.unknown(f"the built-in {name}, which the file adds")
    return scope.module.names.rest or state.fail(NameError, f"the name {name!r} is not defined")


def bind(state: State, scope: Scope, name: str, value: Value) -> None:
    state.store(scope.shared.get(name, scope).names, name, value)


def _builtin(state: State, scope: Scope, name: str) -> Value:
    def run_text(state: State, call: Call) -> Value:
        cause = call.result(harmless=False)
        state.host.run_text(state, cause)
        in_reach = (scope.names, scope.module.names, *changeable(call.values), *state.made)
        blur(state, in_reach, cause)
        return cause

    def variables(state: State, *owner: Value) -> Value:
        return get_attribute(state, owner[0], "__dict__") if owner else scope.names

    match name:
        case "__name__":
            return ModuleName(state.line, "the module's name", harmless=True)
        case "__file__":
            path = scope.source.path
            return path.as_posix() if path else Opaque(state.line, "the file's name", harmless=True)
        case "globals" | "locals":
            return Method(lambda *_: (scope.module if name == "globals" else scope).names)
        case "vars":
            return Method(simple(variables, 0, 1))
        case "hasattr":
            return Method(simple(_hasattr, 2))
        case "exec" | "eval":
            return Method(run_text)
        case "getattr":
            return Method(simple(_getattr, 2, 3))
        case "setattr":
            return Method(simple(_setattr, 3))
    return look_up(state, f"builtins.{name}")


def _getattr(state: State, target: Value, name: Value, *default: Value) -> Value:
    if isinstance(name, str):
        return get_attribute(state, target, name)
    return state.unknown("getattr(...)").derive(target)


def _hasattr(state: State, target: Value, name: Value) -> Value:
    is_sure = isinstance(target, Model) and isinstance(name, str) and target.has(name)
    return is_sure or state.unknown("hasattr(...)")


def _setattr(state: State, target: Value, name: Value, value: Value) -> None:
    if isinstance(name, str):
        set_attribute(state, target, name, value)
    elif isinstance(target, Module):
        set_item(state, target.scope.names, name, value)
    elif isinstance(target, Imported):
        state.modules.patched.add(target.name)
    else:
        blur(state, target, state.unknown("setattr(...)"))
