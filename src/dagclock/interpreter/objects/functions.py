"""Functions that the file defines."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from dagclock.interpreter.machine.containers import listed, merged
from dagclock.interpreter.machine.effects import at_any_time
from dagclock.interpreter.machine.state import MAX_CALL_DEPTH, State
from dagclock.interpreter.machine.values import Call, Dict, Method, Model, Opaque, Scope, Value
from dagclock.interpreter.objects.calls import call_unseen, invoke

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(eq=False)
class Function(Model):
    """`body` runs the function's code in a scope that holds its arguments."""

    node: Definition
    scope: Scope
    defaults: dict[str, Value]
    body: Callable[[Scope], Value]
    # For a method: gives what `super()` stands for, from `self`.
    parent_view: Callable[[Value], Value] | None = None
    renamed: Value = None
    wrapped: "Function | None" = None  # Whose signature `functools.wraps` has given it.
    label = "a function"
    runs_code = True

    @property
    def name(self) -> Value:
        return self.renamed or getattr(self.node, "name", "<lambda>")

    @cached_property
    def parameters(self) -> list[str]:
        spec = self.node.args
        return [each.arg for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)]

    @cached_property
    def _runs_later(self) -> bool:
        return isinstance(self.node, ast.AsyncFunctionDef) or (
            "yield" in self.scope.source.text and _yields(self.node)
        )

    def attribute(self, state: State, name: str) -> Value:
        return self.name if name == "__name__" else state.unknown(f"a function's {name}")

    def assign(self, state: State, name: str, value: Value) -> None:
        if name == "__name__":
            self.renamed = state.path.doubt or value

    def call(self, state: State, call: Call) -> Value:
        if state.path.doubt and self in state.calls:
            # A recursion on unknown data has no end that the reader could find.
            return call_unseen(state, self, call)
        if len(state.calls) >= MAX_CALL_DEPTH:
            raise state.too_costly(f"calls are nested over {MAX_CALL_DEPTH} deep")
        state.spend(len(self.parameters))
        scope = self.scope.inner()
        if problem := self.bind(state, call, scope.names):
            return state.fail(TypeError, f"{self.name!s}() {problem}")
        if self.parent_view and call.args:
            view, instance = self.parent_view, call.args[0]
            scope.names["super"] = Method(lambda state, call: view(instance))
        state.calls.append(self)
        try:
            if not self._runs_later:
                return self.body(scope)
            result = call.result(harmless=False)
            at_any_time(state, result, lambda: self.body(scope))
            return result
        finally:
            state.calls.pop()
            state.line = call.origin.line

    def bind(self, state: State, call: Call, names: Dict) -> str | None:
        """Fills `names` with the arguments, or says what is wrong with them."""
        spec, keywords = self.node.args, merged(state, call.keywords)
        positional = [each.arg for each in (*spec.posonlyargs, *spec.args)]
        names.update(zip(positional, call.args, strict=False))
        for name in self.parameters:
            if name in names:
                continue
            unknown = keywords.rest or (call.more if name in positional else None)
            if name in keywords:
                names[name] = keywords.pop(name)
            elif unknown or name in self.defaults:
                names[name] = unknown or self.defaults[name]
            else:
                return f"is not given its argument {name!r}"
        extra = call.args[len(positional) :]
        if spec.vararg:
            names[spec.vararg.arg] = listed(extra, call.more) if call.more else tuple(extra)
        elif extra:
            return "is given too many arguments"
        if spec.kwarg:
            names[spec.kwarg.arg] = keywords
        elif sure := [key for key, value in keywords.items() if not isinstance(value, Opaque)]:
            return f"has no use for the argument {sure[0]!r}"
        return None


def _yields(node: ast.AST) -> bool:
    return any(
        isinstance(child, ast.Yield | ast.YieldFrom)
        or (not isinstance(child, Definition) and _yields(child))
        for child in ast.iter_child_nodes(node)
    )


@dataclass(eq=False)
class Partial(Model):
    """A function with some arguments already given: `functools.partial`, or a bound method."""

    function: Value
    args: list[Value]
    keywords: Dict
    label = "a function"
    runs_code = True

    def call(self, state: State, call: Call) -> Value:
        keywords = merged(state, self.keywords, call.keywords)
        whole = Call([*self.args, *call.args], keywords, call.origin, call.more)
        return invoke(state, self.function, whole)
