"""What a dotted name from Python or from any package stands for."""

from dagclock.interpreter.libraries.dates import DATE_CONSTANTS, DATE_FUNCTIONS
from dagclock.interpreter.libraries.patching import PATCHING
from dagclock.interpreter.libraries.standard import PYTHON_FUNCTIONS
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Behaviour, Imported, Value

# Nothing in these changes an argument, or makes anything that a host looks for.
HARMLESS = frozenset(
    """base64 builtins calendar dataclasses datetime dateutil enum glob hashlib json logging math os
    pathlib pendulum pprint pytz re shutil string sys tempfile textwrap time typing urllib uuid
    warnings yaml zoneinfo""".split()  # noqa: SIM905
)
EXCEPT_FOR = tuple(
    f"builtins.{name}" for name in ("delattr", "dict.", "filter", "list.", "map", "object.")
)
CONSTANTS: dict[str, Value] = {**DATE_CONSTANTS, "typing.TYPE_CHECKING": False}
FUNCTIONS = PYTHON_FUNCTIONS | DATE_FUNCTIONS | PATCHING


def look_up(state: State, name: str) -> Value:
    if name in CONSTANTS:
        return CONSTANTS[name]
    if name not in FUNCTIONS and (found := state.host.look_up(state, name)) is not None:
        return found
    harmless = name.partition(".")[0] in HARMLESS and not name.startswith(EXCEPT_FOR)
    return imported(state, name, name, FUNCTIONS.get(name), harmless=harmless)


def imported(
    state: State, name: str, key: str, behaviour: Behaviour | None, *, harmless: bool
) -> Imported:
    what = f"{name}, which is not in this file"
    return Imported(state.line, what, (), harmless, name, key, behaviour)


def public_names(module: str) -> list[str]:
    """What `from module import *` is known to bring."""
    dotted = (name.rpartition(".") for name in (*FUNCTIONS, *CONSTANTS))
    return [last for home, _, last in dotted if home == module]
