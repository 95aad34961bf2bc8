"""The value of an expression."""

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from dagclock.interpreter.language.attributes import get_attribute, set_attribute
from dagclock.interpreter.language.names import Module, ModuleName, bind, load
from dagclock.interpreter.language.operators import binary, compare, negate
from dagclock.interpreter.libraries.absent import require_in_library
from dagclock.interpreter.machine.branches import agree
from dagclock.interpreter.machine.compute import ARITHMETIC, compute, formatted, text_method, truth
from dagclock.interpreter.machine.containers import (
    as_set,
    blur,
    extend,
    get_item,
    items_of,
    listed,
    merged,
    set_item,
    update,
)
from dagclock.interpreter.machine.effects import lazily
from dagclock.interpreter.machine.forks import branch_on, fork, maybe, until_settled
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Call,
    Dict,
    Imported,
    List,
    Method,
    Model,
    Opaque,
    Origin,
    Scope,
    Set,
    Stream,
    Value,
)
from dagclock.interpreter.objects.calls import invoke
from dagclock.interpreter.objects.functions import Definition, Function

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
# These run a generator to its end at once.
CONSUMERS = {
    f"builtins.{name}"
    for name in ("dict", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple")
}
CONSUMING_METHODS = ("extend", "join", "update")


def evaluate(state: State, scope: Scope, node: ast.expr) -> Value:
    if type(node) is ast.Constant:
        state.steps += 1
        return node.value
    state.spend(1)
    if scope.source is state.source:
        state.line = node.lineno
    value = HANDLERS.get(type(node), _unread)(state, scope, node)
    if isinstance(value, Opaque) and not (isinstance(value, Imported) and value.harmless):
        state.path.risks += 1
        state.spend(len(value.holds) // 8)
    elif type(value) is Dict:
        state.spend(len(value) // 128)  # Much that is done with a dict looks at all of it.
    return value


def consume(state: State, scope: Scope, node: ast.expr) -> Value:
    """Like `evaluate`, where Python goes on at once to take all of the value's items."""
    if not isinstance(node, ast.GeneratorExp):
        return evaluate(state, scope, node)
    with lazily(state, state.unknown("how far a generator is run")):
        return _comprehension(state, scope, node)


def decide(state: State, scope: Scope, test: ast.expr) -> bool | Opaque:
    """Whether `test` holds, or else the cause to give for whatever hangs on it."""
    return _verdict(state, evaluate(state, scope, test))


def _verdict(state: State, value: Value) -> bool | Opaque:
    state.clock.branched_since |= state.clock.step is not None
    # Code that runs at an unknown moment may find any condition either way.
    known = (
        state.effects.untimed if state.effects.untimed and not state.modules.depth else truth(value)
    )
    state.path.risks += isinstance(known, Imported)
    return branch_on(known, state.line) if isinstance(known, Opaque) else known


def origin_of(state: State, scope: Scope, node: ast.expr) -> Origin:
    return Origin(node, scope.source, node.lineno if scope.source is state.source else state.line)


def assign(state: State, scope: Scope, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            bind(state, scope, name, value)
        case ast.Attribute(owner, name):
            set_attribute(state, evaluate(state, scope, owner), name, value)
        case ast.Subscript(owner, key):
            set_item(state, evaluate(state, scope, owner), evaluate(state, scope, key), value)
        case ast.Tuple(targets) | ast.List(targets):
            items = items_of(state, value)
            starred = any(isinstance(each, ast.Starred) for each in targets)
            if items.rest or starred or isinstance(items, Set) or len(items) != len(targets):
                unknown = (items.rest or state.unknown("an unpacked value")).derive(*items)
                items = List([unknown] * len(targets))
            for each, item in zip(targets, items, strict=True):
                assign(state, scope, each, item)
        case ast.Starred(inner):
            assign(state, scope, inner, value)


def define(state: State, scope: Scope, node: Definition, body: Callable[[Scope], Value]) -> Value:
    spec = node.args
    last_first = reversed([*spec.posonlyargs, *spec.args])
    pairs = [
        *zip(last_first, reversed(spec.defaults), strict=False),
        *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
    ]
    defaults = {each.arg: evaluate(state, scope, default) for each, default in pairs if default}
    function = Function(node, scope, defaults, body)
    if scope.is_class:
        scope.methods += (function,)
    return function


def _unread(state: State, scope: Scope, node: ast.expr) -> Value:
    """`yield` and `await`, which hand a value to code that is not followed."""
    cause = state.unknown(f"an expression that is not read ({type(node).__name__})")
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            blur(state, evaluate(state, scope, child), cause)
    return cause


def _items(state: State, scope: Scope, nodes: list[ast.expr]) -> List:
    items = List()
    for node in nodes:
        if isinstance(node, ast.Starred):
            extend(state, items, consume(state, scope, node.value))
        else:
            items.append(evaluate(state, scope, node))
    return items


def _tuple(state: State, scope: Scope, node: ast.Tuple) -> Value:
    items = _items(state, scope, node.elts)
    return items if items.rest else tuple(items)


def _dict(state: State, scope: Scope, node: ast.Dict) -> Dict:
    table = Dict()
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        key = evaluate(state, scope, key_node) if key_node else None
        value = evaluate(state, scope, value_node)
        if key_node is None:
            update(state, table, value)
        elif type(key) is str:
            table[key], table.origins[key] = value, origin_of(state, scope, value_node)
        else:
            set_item(state, table, key, value)
    return table


def _call(state: State, scope: Scope, node: ast.Call) -> Value:
    callee = evaluate(state, scope, node.func)
    args: list[Value] = []
    written: list[Origin] = []
    more = None
    for arg in node.args:
        if more or isinstance(arg, ast.Starred):
            items = _items(state, scope, [arg])
            if more := more or items.rest:
                more = more.derive(*items)
                continue
            args += items
        elif isinstance(arg, ast.GeneratorExp) and _consumes(callee, node):
            args.append(consume(state, scope, arg))
        else:
            args.append(evaluate(state, scope, arg))
        written += [origin_of(state, scope, arg)] * (len(args) - len(written))
    keywords = _keywords(state, scope, node.keywords)
    origin = origin_of(state, scope, node)
    state.line = origin.line
    return invoke(state, callee, Call(args, keywords, origin, more, tuple(written)))


def _consumes(callee: Value, node: ast.Call) -> bool:
    if isinstance(callee, Method):
        return getattr(node.func, "attr", None) in CONSUMING_METHODS
    return isinstance(callee, Imported) and callee.key in CONSUMERS


def _keywords(state: State, scope: Scope, nodes: list[ast.keyword]) -> Dict:
    keywords = Dict()

    def give(name: str, value: Value) -> None:
        # An unknown mapping cannot replace an argument: naming one twice is an error.
        if name not in keywords or isinstance(keywords[name], Opaque):
            keywords[name] = value
        elif not isinstance(value, Opaque):
            state.fail(TypeError, f"the argument {name} is given twice")

    for node in nodes:
        value = evaluate(state, scope, node.value)
        if node.arg:
            give(node.arg, value)
            keywords.origins[node.arg] = origin_of(state, scope, node.value)
            continue
        given = merged(state, value)
        for item in given.named().items():
            give(*item)
        keywords.origins |= given.origins
        keywords.rest = keywords.rest or given.rest
    return keywords


def _binary(state: State, scope: Scope, node: ast.BinOp) -> Value:
    # A loop, because a chain of `>>` can be longer than Python's stack is deep.
    chain = [node]
    while isinstance(chain[-1].left, ast.BinOp):
        chain.append(chain[-1].left)
    value = evaluate(state, scope, chain[-1].left)
    for link in reversed(chain):
        value = binary(state, link.op, value, evaluate(state, scope, link.right))
    return value


def _unary(state: State, scope: Scope, node: ast.UnaryOp) -> Value:
    value = evaluate(state, scope, node.operand)
    if isinstance(node.op, ast.Not):
        return negate(value)
    return compute(state, ARITHMETIC[type(node.op)], value)


def _boolean(state: State, scope: Scope, node: ast.BoolOp) -> Value:
    stops_on = isinstance(node.op, ast.Or)
    unknown = None
    for part in node.values:
        if unknown:
            value = maybe(state, unknown, partial(evaluate, state, scope, part))
            unknown = unknown.derive(value)
            continue
        value = evaluate(state, scope, part)
        if part is node.values[-1] or (verdict := _verdict(state, value)) is stops_on:
            return value
        if isinstance(verdict, Opaque):
            unknown = (value if isinstance(value, Opaque) else verdict).derive(value)
    return unknown


def _compare(state: State, scope: Scope, node: ast.Compare) -> Value:
    left = evaluate(state, scope, node.left)
    for op, right_node in zip(node.ops, node.comparators, strict=True):
        right = evaluate(state, scope, right_node)
        if (result := compare(state, op, left, right)) is not True:
            return result
        left = right
    return True


def _choice(state: State, scope: Scope, node: ast.IfExp) -> Value:
    verdict = decide(state, scope, node.test)
    if not isinstance(verdict, Opaque):
        return evaluate(state, scope, node.body if verdict else node.orelse)
    paths = (lambda: evaluate(state, scope, node.body), lambda: evaluate(state, scope, node.orelse))
    return agree(fork(state, verdict, paths) or [verdict], verdict)


def _text(state: State, scope: Scope, node: ast.JoinedStr) -> Value:
    parts = _items(state, scope, node.values)
    return text_method(state, "", "join", Call([parts], Dict(), origin_of(state, scope, node)))


def _field(state: State, scope: Scope, node: ast.FormattedValue) -> Value:
    spec = evaluate(state, scope, node.format_spec) if node.format_spec else ""
    return formatted(state, evaluate(state, scope, node.value), node.conversion, spec)


def _attribute(state: State, scope: Scope, node: ast.Attribute) -> Value:
    owner = evaluate(state, scope, node.value)
    if isinstance(owner, Imported):
        state.host.require(state, owner.name, node.attr, AttributeError)
        # After an `import *`, the name `datetime` may stand for something else.
        if not scope.module.names.rest:
            require_in_library(state, owner.name, node.attr, AttributeError)
    elif isinstance(owner, Model):
        state.host.require_of(state, owner, node.attr)
    return get_attribute(state, owner, node.attr)


def _subscript(state: State, scope: Scope, node: ast.Subscript) -> Value:
    container, key = evaluate(state, scope, node.value), evaluate(state, scope, node.slice)
    if isinstance(container, Imported):
        if container.name == "sys.modules" and isinstance(key, ModuleName):
            return Module(scope.module)
        return Call([], Dict(), origin_of(state, scope, node)).result(harmless=container.harmless)
    return get_item(state, container, key)


def _slice(state: State, scope: Scope, node: ast.Slice) -> Value:
    bounds = (node.lower, node.upper, node.step)
    return compute(
        state, slice, *(evaluate(state, scope, bound) if bound else None for bound in bounds)
    )


def _named(state: State, scope: Scope, node: ast.NamedExpr) -> Value:
    value = evaluate(state, scope, node.value)
    while scope.is_comprehension and scope.parent:
        scope = scope.parent
    bind(state, scope, node.target.id, value)
    return value


def _comprehension(state: State, outer: Scope, node: Comprehension) -> Value:
    scope = Scope(outer.source, outer, is_comprehension=True)
    made = List()

    def emit() -> None:
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        values = _items(state, scope, parts)
        state.touch(made)
        made.append(tuple(values) if isinstance(node, ast.DictComp) else values[0])

    def loop(depth: int) -> None:
        if depth == len(node.generators):
            return emit()
        items = items_of(state, consume(state, scope, node.generators[depth].iter))
        for item in items:
            visit(depth, item)
        if rest := items.rest:
            until_settled(state, lambda: maybe(state, rest, lambda: visit(depth, rest)))

    def visit(depth: int, item: Value) -> None:
        assign(state, scope, node.generators[depth].target, item)
        verdicts = []
        for test in node.generators[depth].ifs:
            if (verdict := decide(state, scope, test)) is False:
                return
            verdicts.append(verdict)
        if doubt := next((each for each in verdicts if isinstance(each, Opaque)), None):
            maybe(state, doubt, lambda: loop(depth + 1))
        else:
            loop(depth + 1)

    loop(0)
    if isinstance(node, ast.DictComp):
        update(state, table := Dict(), made)
        return table
    if isinstance(node, ast.SetComp):
        return as_set(state, made)
    return listed(made, made.rest, Stream) if isinstance(node, ast.GeneratorExp) else made


def _generator(state: State, scope: Scope, node: ast.GeneratorExp) -> Value:
    """One that may be run in part, or never."""
    cause = state.unknown("how far a generator is run")
    items = maybe(state, cause, partial(consume, state, scope, node))
    return cause if items is None else items


HANDLERS: dict[type[ast.expr], Callable[[State, Scope, Any], Value]] = {
    ast.Name: lambda state, scope, node: load(state, scope, node.id),
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Lambda: lambda state, scope, node: define(
        state, scope, node, lambda inner: evaluate(state, inner, node.body)
    ),
    ast.List: lambda state, scope, node: _items(state, scope, node.elts),
    ast.Set: lambda state, scope, node: as_set(state, _items(state, scope, node.elts)),
    ast.Tuple: _tuple,
    ast.Dict: _dict,
    ast.Call: _call,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: _choice,
    ast.JoinedStr: _text,
    ast.FormattedValue: _field,
    ast.Slice: _slice,
    ast.NamedExpr: _named,
    ast.ListComp: _comprehension,
    ast.SetComp: _comprehension,
    ast.DictComp: _comprehension,
    ast.GeneratorExp: _generator,
}
