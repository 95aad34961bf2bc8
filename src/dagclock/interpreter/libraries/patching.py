"""The library calls by which a file replaces a module, or a name in one."""

from dagclock.interpreter.machine.containers import merged, set_item
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Behaviour, Call, Imported, Value
from dagclock.interpreter.objects.calls import call_unseen

MODULES = Imported(0, "sys.modules", name="sys.modules")


def _name_of(target: Value) -> Value:
    return target.name if isinstance(target, Imported) else target


def _add_modules(state: State, call: Call) -> Value:
    added = merged(state, *call.args[:1], call.keywords)
    for name, module in [*added.items(), *([(added.rest, None)] if added.rest else [])]:
        set_item(state, MODULES, name, module)
    return call.result()


def _add_module(state: State, call: Call) -> Value:
    if len(call.args) == 2:
        set_item(state, MODULES, *call.args)
    return call.result(harmless=False)


def _patch(state: State, call: Call) -> Value:
    """Any form of `mock.patch`. The patch is taken to start here, and never to end."""
    owner, attribute, *_ = *call.args, None, None
    target = _name_of(call.keywords.get("target", owner))
    if target == MODULES.name:
        _add_modules(state, call.with_args(*call.args[1:]))
    elif isinstance(target, str):
        if call.callee == "object" and isinstance(attribute, str):
            target += f".{attribute}"
        state.modules.patched.add(target)
    return call_unseen(state, None, call)


PATCHING: dict[str, Behaviour] = {
    "sys.modules.setdefault": _add_module,
    "sys.modules.update": _add_modules,
    **{
        f"{package}.patch{form}": _patch
        for package in ("unittest.mock", "mock")
        for form in ("", ".dict", ".multiple", ".object")
    },
}
