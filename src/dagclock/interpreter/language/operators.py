"""Binary operators and comparisons, on values that may be partly known."""

import ast

from dagclock.interpreter.language.names import ModuleName
from dagclock.interpreter.machine.compute import ARITHMETIC, arithmetic, compute, truth
from dagclock.interpreter.machine.containers import (
    blur,
    contains,
    extend,
    forget,
    items_of,
    merged,
    update,
)
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Dict, List, Model, Opaque, Set, Value
from dagclock.interpreter.objects.classes import ForeignInstance, Instance

OWN_OBJECTS = (Instance, ForeignInstance)


def binary(state: State, op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(left, OWN_OBJECTS) or isinstance(right, OWN_OBJECTS):
        blur(state, (left, right), state.unknown("an overloaded operator"))
    if (result := state.host.operate(state, op, left, right)) is not None:
        return result
    if isinstance(op, ast.BitOr) and isinstance(left, Dict) and isinstance(right, Dict | Opaque):
        return merged(state, left, right)
    if isinstance(op, ast.Add):
        if type(left) is List and isinstance(right, List | Opaque):
            extend(state, joined := items_of(state, left), right)
            return joined
        if isinstance(left, tuple) and isinstance(right, tuple):
            state.spend(len(left) + len(right))
            return left + right
    return arithmetic(state, op, left, right)


def in_place(state: State, op: ast.operator, left: Value, right: Value) -> Value:
    """`left += right` and its like, which change a list or a dict wherever else it is held."""
    if type(left) is List and isinstance(op, ast.Add):
        extend(state, left, right)
    elif isinstance(left, Dict) and isinstance(op, ast.BitOr):
        update(state, left, right)
    elif isinstance(left, List) and not isinstance(op, ast.RShift | ast.LShift):
        forget(state, left, state.unknown("a later change to a list"))
    else:
        if isinstance(left, Opaque):
            for held in (held for held in left.holds if isinstance(held, Dict | List)):
                forget(state, held, left)
        return binary(state, op, left, right)
    return left


def negate(value: Value) -> Value:
    known = truth(value)
    return known.derive() if isinstance(known, Opaque) else not known


def compare(state: State, op: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(op, ast.In | ast.NotIn):
        found = contains(state, right, left)
        return found if isinstance(op, ast.In) else negate(found)
    sides = (left, right)
    if isinstance(op, ast.Eq | ast.NotEq) and ModuleName in map(type, sides):
        named_main = any(side == "__main__" for side in sides if isinstance(side, str))
        if named_main:
            return isinstance(op, ast.NotEq)
    if isinstance(op, ast.Is | ast.IsNot):
        if unknown := next((side for side in sides if isinstance(side, Opaque)), None):
            return unknown.derive()
        has_identity = (type(None), bool, List, Set, Dict)
        if any(isinstance(side, has_identity) for side in sides) or (
            left is right and isinstance(left, Model)
        ):
            return (left is right) == isinstance(op, ast.Is)
        return state.unknown("a comparison with 'is'")
    return compute(state, ARITHMETIC[type(op)], left, right)
