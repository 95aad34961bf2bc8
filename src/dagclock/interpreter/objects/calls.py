"""Calling things, and what to assume when the code that is called cannot be seen."""

from dateutil.relativedelta import weekday

from dagclock.interpreter.machine.compute import apply
from dagclock.interpreter.machine.containers import blur, forget
from dagclock.interpreter.machine.effects import at_any_time
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Call,
    Dict,
    Imported,
    Method,
    Model,
    Opaque,
    Stream,
    Value,
    changeable,
)


def invoke(state: State, callee: Value, call: Call) -> Value:
    if isinstance(callee, Method):
        return _after_library(state, call, callee.run(state, call))
    if isinstance(callee, Model):
        return callee.call(state, call)
    if isinstance(callee, Imported) and callee.behaviour:
        return _after_library(state, call, callee.behaviour(state, call))
    if isinstance(callee, weekday):
        return apply(state, callee, call)
    if not isinstance(callee, Opaque):
        return state.fail(TypeError, f"{call.callee} cannot be called")
    returned = [hand_over(state, held, call) for held in callee.holds if isinstance(held, Model)]
    result = call_unseen(state, callee, call)
    if isinstance(result, Opaque) and not isinstance(callee, Imported):
        return callee.derive(result, *returned)
    return result


def _after_library(state: State, call: Call, result: Value) -> Value:
    """A library call that the reader could not work out may have called what it was given."""
    if not isinstance(result, Opaque):
        return result
    functions = [each for each in call.values if isinstance(each, Model) and each.runs_code]
    returned = [hand_over(state, function, call) for function in functions]
    return result.derive(*returned) if returned else result


def call_unseen(state: State, callee: Value, call: Call) -> Value:
    """A call into code that is not read. It may do anything with what it is given."""
    if (made := state.host.recognise(state, callee, call)) is not None:
        return made
    harmless = isinstance(callee, Opaque) and callee.harmless
    result = call.result(harmless=harmless)
    if harmless:
        for stream in (value for value in call.args if isinstance(value, Stream)):
            forget(state, stream, result)
        return _after_library(state, call, result)
    spared = state.host.spared(state, call, result)
    given = changeable([*call.args, *(v for v in call.keywords.values() if v not in spared)])
    return result.derive(*[hand_over(state, value, call) for value in given])


def hand_over(state: State, value: Value, call: Call) -> Value:
    """Unseen code is given `value`. Gives what that code may get by calling it."""
    cause = Opaque(call.origin.line, f"what {call.callee}(...) does with it")
    blur(state, value, cause)
    if not (isinstance(value, Model) and value.runs_code):
        return None
    data = (each for each in changeable(call.values) if not getattr(each, "runs_code", False))
    return call_back(state, value, cause.derive(*data))


def call_back(state: State, function: Value, cause: Opaque) -> Value:
    """`function` may be called at any time, with anything that `cause` holds."""
    if function in state.calls:
        return None
    keywords = Dict()
    keywords.rest = cause
    call = Call([], keywords, state.origin(), cause)
    return at_any_time(state, cause, lambda: invoke(state, function, call))
