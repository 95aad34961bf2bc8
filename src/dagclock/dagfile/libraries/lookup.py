"""What a dotted name from Python, Airflow or any other package stands for."""

import re
from functools import lru_cache, partial

from dagclock.dagfile.libraries.constructed import construct
from dagclock.dagfile.libraries.dates import DATE_CONSTANTS, DATE_FUNCTIONS
from dagclock.dagfile.libraries.declarations import Group, TaskDecorator, make_dag
from dagclock.dagfile.libraries.decorators import GroupFunction, asset_decorator, dag_decorator
from dagclock.dagfile.libraries.standard import PYTHON_FUNCTIONS, Behaviour
from dagclock.dagfile.machine.state import State
from dagclock.dagfile.machine.values import Dict, Imported, Value
from dagclock.dagfile.rules.dialects import DIALECTS, HOMES, airflow_key, versions_without

# Nothing in these makes a DAG or changes an argument.
HARMLESS = frozenset(
    """airflow base64 builtins calendar dataclasses datetime dateutil enum glob hashlib json logging
    math os pathlib pendulum pprint pytz re shutil string sys tempfile textwrap time typing urllib
    uuid warnings yaml zoneinfo""".split()  # noqa: SIM905
)
EXCEPT_FOR = tuple(
    f"builtins.{name}" for name in ("delattr", "dict.", "filter", "list.", "map", "object.")
)

CONSTANTS: dict[str, Value] = {**DATE_CONSTANTS, "typing.TYPE_CHECKING": False}
FUNCTIONS: dict[str, Behaviour] = {
    **PYTHON_FUNCTIONS,
    **DATE_FUNCTIONS,
    "airflow.DAG": make_dag,
    "airflow.dag": dag_decorator,
    "airflow.asset": asset_decorator,
    "airflow.asset.multi": asset_decorator,
    "airflow.TaskGroup": lambda state, call: Group(call.keywords.get("default_args")),
    "airflow.task_group": GroupFunction(Dict()).call,
    **{f"airflow.{name}": TaskDecorator(Dict()).call for name in ("task", "setup", "teardown")},
}
CONSTRUCTED = {
    f"airflow.{name}"
    for name in (*HOMES, "Asset.ref")
    if name.startswith(("Asset", "Dataset")) or name.endswith("Timetable")
}
# The ways in which a file asks which Airflow it runs on.
VERSION = re.compile(
    r"airflow\.(__version|version\.version"
    r"|providers\.[\w.]+\.version_compat\.AIRFLOW_V_(?P<least>\d(_\d\d?)+)_PLUS)"
)


def look_up(state: State, name: str) -> Value:
    key, behaviour, harmless = _entry(name)
    if key in CONSTANTS:
        return CONSTANTS[key]
    if asked := VERSION.fullmatch(name):
        release, least = state.release.version, asked["least"]
        return _numbers(release) >= _numbers(least) if least else release
    if (last := name.rpartition(".")[2]) in state.plugins and not behaviour:
        behaviour = partial(construct, last, "")
    what = f"{name}, which is not in this file"
    return Imported(state.line, what, (), harmless, name, key, behaviour)


def require(state: State, name: str, kind: type[Exception] = ModuleNotFoundError) -> None:
    """The file fails here on each version of Airflow that lacks the dotted `name`."""
    if name.startswith("airflow.") and (majors := versions_without(name)):
        which = "Airflow" if len(majors) == len(DIALECTS) else f"Airflow {majors[0]}"
        state.fail(kind, f"{which} has no {name}", "spelling", majors, name)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)]


@lru_cache(maxsize=4096)
def _entry(name: str) -> tuple[str, Behaviour | None, bool]:
    package = name.partition(".")[0]
    key = (package == "airflow" and airflow_key(name)) or name
    behaviour = FUNCTIONS.get("airflow.task" if key.startswith("airflow.task.") else key)
    if key in CONSTRUCTED:
        behaviour = partial(construct, key.removeprefix("airflow."), name)
    return key, behaviour, package in HARMLESS and not name.startswith(EXCEPT_FOR)


def public_names(module: str) -> list[str]:
    """What the reader knows that `from module import *` brings."""
    names = [name for name, homes in HOMES.items() if module in homes.split()]
    dotted = (name.rpartition(".") for name in (*PYTHON_FUNCTIONS, *DATE_FUNCTIONS, *CONSTANTS))
    return names + [last for home, _, last in dotted if home == module != "airflow"]
