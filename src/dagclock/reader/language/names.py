"""Looking names up and binding them."""

import ast
import builtins
from collections.abc import Iterable

from dagclock.reader.language.attributes import get_attribute, set_attribute
from dagclock.reader.libraries.lookup import look_up
from dagclock.reader.libraries.standard import simple
from dagclock.reader.machine.containers import blur
from dagclock.reader.machine.state import State
from dagclock.reader.machine.values import Call, Method, Opaque, Perhaps, Scope, Value, changeable

BUILTINS = frozenset([*dir(builtins), "exit", "quit", "__builtins__", "__cached__", "__class__"])


class ModuleName(Opaque):
    """`__name__`. Airflow makes one up for each file, but it is never `"__main__"`."""


def load(state: State, scope: Scope, name: str) -> Value:
    home: Scope | None = scope.shared.get(name, scope)
    while home:
        if name in home.names:
            value = home.names[name]
            return value.derive() if isinstance(value, Perhaps) else value
        home = home.parent
    if name in BUILTINS or name == "__file__":
        return _builtin(state, scope, name)
    return scope.module.names.rest or state.fail(NameError, f"the name {name!r} is not defined")


def bind(state: State, scope: Scope, name: str, value: Value) -> None:
    state.store(scope.shared.get(name, scope).names, name, value)


def doubt_assigned(state: State, scope: Scope, nodes: Iterable[ast.AST], cause: Opaque) -> None:
    """Forget the variables that the code in `nodes` assigns."""
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        state.spend(1)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names = scope.shared.get(node.id, scope).names
            if node.id in names:
                state.store(names, node.id, cause.derive(names[node.id]))


def _builtin(state: State, scope: Scope, name: str) -> Value:
    def run_text(state: State, call: Call) -> Value:
        cause = call.result(harmless=False)
        # eval computes a value; it is exec that binds names.
        if name == "exec":
            state.unknowns.append(cause.decides("whether there are more DAGs"))
            blur(state, (scope.module.names, *changeable(call.values), *state.dags), cause)
        return cause

    match name:
        case "__name__":
            return ModuleName(state.line, "the module's name", harmless=True)
        case "__file__":
            path = scope.source.path
            return path.as_posix() if path else Opaque(state.line, "the file's name", harmless=True)
        case "globals" | "locals":
            return Method(lambda *_: (scope.module if name == "globals" else scope).names)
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


def _setattr(state: State, target: Value, name: Value, value: Value) -> None:
    if isinstance(name, str):
        set_attribute(state, target, name, value)
    else:
        blur(state, target, state.unknown("setattr(...)"))
