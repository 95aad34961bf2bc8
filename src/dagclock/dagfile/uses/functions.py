"""The keys of the context that a task's function takes as parameters, or looks up."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dagclock.dagfile.declared.graph import TaskObject
from dagclock.dagfile.results import ContextUse
from dagclock.dagfile.uses.keys import CONTEXT_KEYS
from dagclock.interpreter.machine.values import Dict, List, Opaque, changeable
from dagclock.interpreter.objects.functions import Definition, Function
from dagclock.interpreter.source import Source

GETTER = "get_current_context"


class Lookup(NamedTuple):
    name: str
    line: int
    has_fallback: bool
    is_keyword: bool = True  # It is passed to the function, so that the task's own can replace it.


def function_uses(task: TaskObject, main: Source) -> Iterator[ContextUse]:
    for function in changeable([task.arguments.get("python_callable"), *task.own_work]):
        if not isinstance(function, Function):
            continue
        source, is_method = function.scope.source, function in task.own_work
        lookups = _lookups(function.node, is_method, GETTER in source.text)
        given = _given(task, function) if lookups and not is_method else set()
        for name, line, has_fallback, is_keyword in lookups:
            if is_keyword and (given is None or name in given):
                continue
            elsewhere = source is not main and source.path
            yield ContextUse(
                name=name,
                task_id=task.id,
                via="function",
                has_fallback=has_fallback,
                line=task.line if elsewhere else line,
                file=str(elsewhere) if elsewhere else None,
                file_line=line if elsewhere else None,
            )


def _given(task: TaskObject, function: Function) -> set[str] | None:
    """The parameters that the file itself fills. None if that may be any of them."""
    args, named = task.arguments.get("op_args") or (), task.arguments.get("op_kwargs") or Dict()
    if not (isinstance(args, List | tuple) and isinstance(named, Dict)):
        return None
    unknown: list[Opaque | None] = [getattr(args, "rest", None), named.rest, task.more_arguments]
    given = {*function.parameters[: len(args)], *named.named()}
    for call in task.inputs:
        given |= {*function.parameters[: len(call.args)], *call.keywords.named()}
        unknown += (call.more, call.keywords.rest)
    is_mapped_whole = any(
        call.callee == "expand_kwargs" or call.keywords.keys() & {"op_args", "op_kwargs"}
        for call in task.inputs
    )
    return None if is_mapped_whole or any(unknown) else given


@lru_cache(maxsize=256)
def _lookups(node: Definition, is_method: bool, may_get_context: bool) -> list[Lookup]:
    spec = node.args
    positional = [*spec.posonlyargs, *spec.args]
    if is_method:
        return _read_from(node, {each.arg for each in positional[1:2]})
    optional = positional[len(positional) - len(spec.defaults) :]
    optional += (each for each, has in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if has)
    found = [
        Lookup(each.arg, each.lineno, each in optional)
        for each in (*positional, *spec.kwonlyargs)
        if each.arg in CONTEXT_KEYS
    ]
    if spec.kwarg or may_get_context:
        found += _read_from(node, {spec.kwarg.arg} if spec.kwarg else set())
    return found


def _read_from(function: Definition, parameters: set[str]) -> list[Lookup]:
    """`context["ds"]` and `context.get("ds")`, where `context` is a parameter or is asked for."""
    asked_for: set[str] = set()
    tested: set[str] = set()
    reads: list[tuple[ast.expr, str, bool]] = []
    for node in ast.walk(function):
        if not isinstance(node, (ast.Subscript, ast.Call, ast.Assign, ast.AnnAssign, ast.Compare)):
            continue
        match node:
            case ast.Subscript(owner, ast.Constant(str(key)), ast.Load()):
                reads.append((owner, key, False))
            case ast.Call(ast.Attribute(owner, "get"), [ast.Constant(str(key)), *_]):
                reads.append((owner, key, True))
            case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()]):
                tested.add(key)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if _gets_context(value):
                    asked_for.add(name)
    found = []
    for owner, key, has_fallback in reads:
        held_in = getattr(owner, "id", None)
        if key in CONTEXT_KEYS and (held_in in parameters | asked_for or _gets_context(owner)):
            is_keyword = held_in in parameters
            found.append(Lookup(key, owner.lineno, has_fallback or key in tested, is_keyword))
    return found


def _gets_context(node: ast.expr | None) -> bool:
    callee = node.func if isinstance(node, ast.Call) else None
    return getattr(callee, "attr", getattr(callee, "id", None)) == GETTER
