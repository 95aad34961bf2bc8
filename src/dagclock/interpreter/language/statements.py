"""Running statements, down both sides of any branch that cannot be decided."""

import ast
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from dagclock.interpreter.language.attributes import set_attribute
from dagclock.interpreter.language.expressions import (
    assign,
    consume,
    decide,
    define,
    evaluate,
    origin_of,
)
from dagclock.interpreter.language.imports import import_modules, import_names
from dagclock.interpreter.language.names import bind
from dagclock.interpreter.language.operators import in_place
from dagclock.interpreter.libraries.standard import Suppressor, builtin_exception
from dagclock.interpreter.machine.attempts import attempt
from dagclock.interpreter.machine.branches import agree
from dagclock.interpreter.machine.containers import delete_item, forget, items_of, same_items
from dagclock.interpreter.machine.effects import unsettle
from dagclock.interpreter.machine.flow import ONWARD, Exits, Path, either, settled, then
from dagclock.interpreter.machine.forks import branch_on, until_settled
from dagclock.interpreter.machine.state import ForeignError, Kinds, Raised, State
from dagclock.interpreter.machine.values import (
    Call,
    Dict,
    Imported,
    List,
    Opaque,
    Scope,
    Value,
    View,
)
from dagclock.interpreter.objects.calls import invoke
from dagclock.interpreter.objects.classes import Class, Instance
from dagclock.interpreter.objects.functions import Function


def run(state: State) -> Scope:
    """Follows the main file to its end, and gives its variables."""
    scope = Scope(state.source)
    try:
        execute(state, scope, state.source.tree.body)
    except Raised as raised:
        state.fail(raised.kind, raised.reason)
    except RecursionError:
        raise state.too_costly("it is nested too deeply, or refers to itself") from None
    return scope


def execute(state: State, scope: Scope, body: list[ast.stmt]) -> Exits:
    for index, node in enumerate(body):
        state.spend(1)
        if scope.source is state.source:
            state.line = node.lineno
        exits = HANDLERS.get(type(node), _unread)(state, scope, node) or ONWARD
        if state.effects.unsteady:
            unsettle(state)
        if exits is not ONWARD:
            return then(state, exits, partial(execute, state, scope, body[index + 1 :]))
    return ONWARD


def _unread(state: State, scope: Scope, node: ast.stmt) -> None:
    cause = state.unknown(f"a statement that is not read ({type(node).__name__})")
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            bind(state, scope, inner.id, cause)


def _expression(state: State, scope: Scope, node: ast.Expr) -> None:
    evaluate(state, scope, node.value)


def _assign(state: State, scope: Scope, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        is_kept = isinstance(node.value, ast.GeneratorExp) and type(targets[0]) is not ast.Tuple
        value = (evaluate if is_kept else consume)(state, scope, node.value)
        if is_kept and isinstance(value, List):
            # It has been worked out now, but Python does so when it is used.
            forget(state, value, state.unknown("a generator that is kept for later"))
        for target in targets:
            assign(state, scope, target, value)


def _augment(state: State, scope: Scope, node: ast.AugAssign) -> None:
    left, right = evaluate(state, scope, node.target), consume(state, scope, node.value)
    assign(state, scope, node.target, in_place(state, node.op, left, right))


def _delete(state: State, scope: Scope, node: ast.Delete) -> None:
    targets = list(node.targets)
    for target in targets:
        match target:
            case ast.Name(name):
                delete_item(state, scope.shared.get(name, scope).names, name)
            case ast.Subscript(owner, key):
                delete_item(state, evaluate(state, scope, owner), evaluate(state, scope, key))
            case ast.Attribute(owner, name):
                gone = state.unknown(f"the removal of {name}")
                set_attribute(state, evaluate(state, scope, owner), name, gone)
            case ast.Tuple(inner) | ast.List(inner):
                targets += inner


def _share(state: State, scope: Scope, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        home = scope.parent or scope
        while home.parent and (isinstance(node, ast.Global) or name not in home.names):
            home = home.parent
        scope.shared[name] = home


def _decorate(
    state: State, scope: Scope, node: ast.FunctionDef | ast.ClassDef, make: Callable[[], Value]
) -> None:
    decorators = [(each, evaluate(state, scope, each)) for each in node.decorator_list]
    value = make()
    for written, decorator in reversed(decorators):
        call = Call([value], Dict(), origin_of(state, scope, written))
        if isinstance(decorator, Opaque) and not getattr(decorator, "behaviour", None):
            # An unseen decorator is taken to wrap its function, not to call it.
            value = call.result(harmless=False)
        else:
            value = invoke(state, decorator, call)
    bind(state, scope, node.name, value)


def _function(state: State, scope: Scope, node: ast.FunctionDef) -> None:
    def body(inner: Scope) -> Value:
        exits = execute(state, inner, node.body)
        results = [*exits.returns, *[None] * exits.falls_through]
        return agree(results or [None], exits.cause or state.unknown(f"{node.name}(...)"))

    _decorate(state, scope, node, lambda: define(state, scope, node, body))


def _class(state: State, scope: Scope, node: ast.ClassDef) -> None:
    def make() -> Class:
        bases = [evaluate(state, scope, base) for base in node.bases]
        bases += [state.unknown("a metaclass") for _ in node.keywords]
        execute(state, inner := scope.inner(is_class=True), node.body)
        annotated = [
            each.target.id
            for each in node.body
            if isinstance(each, ast.AnnAssign)
            and isinstance(each.target, ast.Name)
            and "ClassVar" not in scope.source.segment(each.annotation)
        ]
        return Class(node.name, bases, inner.names, annotated, inner.methods)

    _decorate(state, scope, node, make)


def _if(state: State, scope: Scope, node: ast.If) -> Exits:
    verdict = decide(state, scope, node.test)
    if not isinstance(verdict, Opaque):
        return execute(state, scope, node.body if verdict else node.orelse)
    sides = [partial(execute, state, scope, side) for side in (node.body, node.orelse)]
    return either(state, verdict, sides)


def _match(state: State, scope: Scope, node: ast.Match) -> Exits:
    cause = state.unknown("a match statement").derive(evaluate(state, scope, node.subject))

    def take(case: ast.match_case) -> Exits:
        for part in ast.walk(case.pattern):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                bind(state, scope, name, cause)
        return execute(state, scope, case.body)

    return either(state, cause, [*(partial(take, case) for case in node.cases), lambda: ONWARD])


def _loop(state: State, scope: Scope, node: ast.For | ast.While, rounds: Iterator[Path]) -> Exits:
    exits = ONWARD
    for one_round in rounds:
        state.spend(1)
        exits = then(state, exits, one_round)
        if exits.continues:
            exits = settled(exits._replace(falls_through=True, continues=False))
        if not exits.falls_through:
            break
    broke = exits.breaks
    exits = then(state, exits, partial(execute, state, scope, node.orelse))
    return settled(exits._replace(falls_through=True, breaks=False)) if broke else exits


def _unknown_rounds(state: State, cause: Opaque, one_round: Path) -> Exits:
    return until_settled(state, lambda: either(state, cause, (one_round, lambda: ONWARD)))


def _jumps(loop: ast.For | ast.While) -> bool:
    return any(isinstance(inner, ast.Break | ast.Return) for inner in ast.walk(loop))


def _for(state: State, scope: Scope, node: ast.For) -> Exits:
    def one_round(item: Value) -> Exits:
        assign(state, scope, node.target, item)
        return execute(state, scope, node.body)

    def rounds() -> Iterator[Path]:
        rest = items.rest
        for item in items:
            yield partial(one_round, item)
            if live is not None and not same_items(state, live, items):
                rest = Opaque(line, "a list that the loop changes").derive(*items, *live)
                break
        if rest:
            cause = Opaque(line, f"a loop over {rest.what}", needs=rest.needs)
            yield partial(_unknown_rounds, state, cause, partial(one_round, rest))

    may_stop = isinstance(node.iter, ast.GeneratorExp) and _jumps(node)
    line, looped = state.line, (evaluate if may_stop else consume)(state, scope, node.iter)
    items = items_of(state, looped)
    live = looped if isinstance(looped, List) and type(looped) in (List, View) else None
    return _loop(state, scope, node, rounds())


def _while(state: State, scope: Scope, node: ast.While) -> Exits:
    def rounds() -> Iterator[Path]:
        risks, jumps = state.path.risks, _jumps(node)
        while verdict := decide(state, scope, node.test):
            # After a round that met something unknown, nothing says that the loop will end.
            if verdict is True and not (jumps and state.path.risks > risks):
                yield body
                continue
            cause = branch_on(state.unknown("a while loop") if verdict is True else verdict, line)
            yield partial(_unknown_rounds, state, cause, body)
            return

    line, body = state.line, partial(execute, state, scope, node.body)
    return _loop(state, scope, node, rounds())


def _with(state: State, scope: Scope, node: ast.With) -> Exits:
    swallowed: Kinds = ()
    with ExitStack() as stack:
        for item in node.items:
            value = evaluate(state, scope, item.context_expr)
            stack.enter_context(state.host.inside(state, value))
            if isinstance(value, Instance):
                call = Call([], Dict(), origin_of(state, scope, item.context_expr))
                swallowed += (Exception,)
                leaving = call.with_args(*[state.unknown("how a with block ends")] * 3)
                stack.callback(invoke, state, value.attribute(state, "__exit__"), leaving)
                value = invoke(state, value.attribute(state, "__enter__"), call)
            elif isinstance(value, Suppressor) or _is_own_generator(value):
                swallowed += (Exception,)
            if item.optional_vars:
                assign(state, scope, item.optional_vars, value)
        body = partial(execute, state, scope, node.body)
        return attempt(state, body, [(swallowed, lambda: ONWARD)]) if swallowed else body()


def _is_own_generator(manager: Value) -> bool:
    """As from `contextlib.contextmanager`, whose function may catch what the block raises."""
    held = manager.holds if isinstance(manager, Opaque) else ()
    functions = (each for each in held if isinstance(each, Function))
    return any(isinstance(node, ast.Try) for each in functions for node in ast.walk(each.node))


def _try(state: State, scope: Scope, node: ast.Try) -> Exits:
    def handle(handler: ast.ExceptHandler) -> Exits:
        if handler.name:
            bind(state, scope, handler.name, state.unknown("an exception"))
        return execute(state, scope, handler.body)

    handlers = [(_kinds(state, scope, each.type), partial(handle, each)) for each in node.handlers]
    body, orelse = (partial(execute, state, scope, part) for part in (node.body, node.orelse))
    try:
        exits = attempt(state, body, handlers, orelse)
    except Raised:
        execute(state, scope, node.finalbody)
        raise
    last = execute(state, scope, node.finalbody)
    return exits if last is ONWARD else then(state, last, lambda: exits)


def _kinds(state: State, scope: Scope, node: ast.expr | None) -> Kinds:
    named = evaluate(state, scope, node) if node else Imported(0, "", name="builtins.BaseException")
    each = named if isinstance(named, tuple) else [named]
    return tuple(builtin_exception(kind) or ForeignError for kind in each)


def _raise(state: State, scope: Scope, node: ast.Raise) -> None:
    if not node.exc and state.path.last_caught:
        return state.throw(state.path.last_caught)
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    kind = builtin_exception(evaluate(state, scope, raised)) if raised else None
    if not kind:
        # Its bases are not known, so any handler may be the one that catches it.
        kind = state.path.caught[-1] if state.path.caught else ForeignError
        state.path.risks += 1
    state.throw(Raised(kind, f"the file raises {ast.unparse(raised) if raised else 'an error'}"))


def _assert(state: State, scope: Scope, node: ast.Assert) -> None:
    if decide(state, scope, node.test) is False:
        state.fail(AssertionError, "an assertion fails")


HANDLERS: dict[type[ast.stmt], Callable[[State, Scope, Any], Exits | None]] = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.Global: _share,
    ast.Nonlocal: _share,
    ast.Import: partial(import_modules, execute=execute),
    ast.ImportFrom: partial(import_names, execute=execute),
    ast.FunctionDef: _function,
    ast.AsyncFunctionDef: _function,
    ast.ClassDef: _class,
    ast.If: _if,
    ast.Match: _match,
    ast.For: _for,
    ast.While: _while,
    ast.With: _with,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Pass: lambda *_: None,
    ast.Break: lambda *_: Exits(breaks=True),
    ast.Continue: lambda *_: Exits(continues=True),
    ast.Return: lambda state, scope, node: Exits(
        returns=(evaluate(state, scope, node.value) if node.value else None,)
    ),
}
