"""`value.name`, for every kind of value."""

from pathlib import PurePath

from dagclock.interpreter.libraries.dates import date_attribute
from dagclock.interpreter.libraries.lookup import look_up
from dagclock.interpreter.machine.compute import TEXT_METHODS, compute, text_method
from dagclock.interpreter.machine.containers import MUTATORS, blur, call_method, frozen
from dagclock.interpreter.machine.state import ANY_MODULE, State
from dagclock.interpreter.machine.values import (
    Call,
    Dict,
    Imported,
    List,
    Method,
    Model,
    Opaque,
    Value,
)

PATH_FIELDS = ("name", "parent", "stem", "suffix")


def get_attribute(state: State, value: Value, name: str) -> Value:
    if isinstance(value, Imported):
        if name == "__dict__":  # Through it, any of the module's names may be replaced.
            state.modules.patched.add(value.name)
        if (dotted := f"{value.name}.{name}") in state.modules.patched:
            return state.unknown(f"{dotted}, which the file replaces")
        return look_up(state, dotted)
    if isinstance(value, Opaque):
        for held in value.holds if name in MUTATORS else ():
            if isinstance(held, Dict | List):
                blur(state, held, state.unknown(f"a later change through {name}(...)"))
        return value.derive()
    if isinstance(value, Model):
        return value.attribute(state, name)
    if isinstance(value, Dict | List):
        return Method(lambda state, call: call_method(state, value, name, call), name in MUTATORS)
    if isinstance(value, str) and name == "join":
        return Method(lambda state, call: text_method(state, value, name, _unrolled(state, call)))
    if isinstance(value, str) and name in TEXT_METHODS:
        return Method(lambda state, call: text_method(state, value, name, call))
    if isinstance(value, PurePath) and name in PATH_FIELDS:
        return compute(state, getattr, value, name)
    if isinstance(value, PurePath) and name in ("absolute", "resolve") and value.is_absolute():
        return Method(lambda state, call: value)
    return date_attribute(state, value, name)


def _unrolled(state: State, call: Call) -> Call:
    return call.with_args(*(frozen(state, each) for each in call.args))


def set_attribute(state: State, target: Value, name: str, value: Value) -> None:
    if isinstance(target, Model):
        target.assign(state, name, value)
    elif isinstance(target, Opaque):
        owner = target.name if isinstance(target, Imported) else ANY_MODULE
        state.modules.patched.add(f"{owner}.{name}")
        for held in target.holds:
            for each in held if isinstance(held, List | tuple) else [held]:
                if isinstance(each, Model):
                    each.assign(state, name, target.derive(value))
        blur(state, value, target)
