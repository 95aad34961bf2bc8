"""What Airflow's names mean to the interpreter, and what unseen code is taken to declare."""

import ast
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial

import pendulum

from dagclock.dagfile.declared.constructed import KINDS, Constructed, combine, construct
from dagclock.dagfile.declared.dags import SCHEDULE_NAMES, DagObject, make_dag, open_dag
from dagclock.dagfile.declared.decorators import (
    GroupFunction,
    TaskDecorator,
    asset_decorator,
    dag_decorator,
)
from dagclock.dagfile.declared.edges import EDGE_FUNCTIONS, link
from dagclock.dagfile.declared.graph import Group, Node
from dagclock.dagfile.declared.operators import task_from
from dagclock.dagfile.declared.outside import environment, reader_of
from dagclock.dagfile.declared.record import Record
from dagclock.dagfile.declared.run_dates import MovedDate
from dagclock.dagfile.declared.tasks import StandsFor, make_group, unknown_group
from dagclock.dagfile.declared.timezone import DATE_FUNCTIONS
from dagclock.dagfile.importable import airflow_key, is_installed, is_module, public_names, require
from dagclock.dagfile.members import require_member, require_of_dag
from dagclock.dagfile.rules.caught import raise_if_refused
from dagclock.dagfile.rules.tasks import KEY
from dagclock.interpreter.libraries.lookup import imported
from dagclock.interpreter.libraries.standard import simple
from dagclock.interpreter.machine.compute import TEXT_METHODS
from dagclock.interpreter.machine.containers import blur
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Behaviour,
    Call,
    Dict,
    Imported,
    Model,
    Names,
    Opaque,
    Value,
    changeable,
)
from dagclock.interpreter.objects.classes import Class, ForeignInstance, Instance

FUNCTIONS: dict[str, Behaviour] = {
    **DATE_FUNCTIONS,
    "airflow.DAG": make_dag,
    "airflow.dag": dag_decorator,
    "airflow.asset": asset_decorator,
    "airflow.asset.multi": asset_decorator,
    "airflow.TaskGroup": make_group,
    "airflow.task_group": GroupFunction().call,
    "airflow.task": TaskDecorator("python").call,
    "airflow.setup": TaskDecorator("setup").call,
    "airflow.teardown": TaskDecorator("teardown").call,
    "airflow.apply_defaults": simple(lambda state, function: function, 1),
}
CONSTRUCTED = {f"airflow.{name}" for name in KINDS}
DATA_METHODS = TEXT_METHODS | {"get", "items", "keys", "values"}
# Each of these is the same as its name in lower case.
ENUM_MEMBER = re.compile(
    r"\.(?:TriggerRule|WeightRule|State|DagRunState|TaskInstanceState)\.(?!NONE$)([A-Z_]+)$"
)
# The ways in which a file asks which Airflow it runs on.
VERSION = re.compile(
    r"airflow\.(__version__|version\.version"
    r"|providers\.[\w.]+\.version_compat\.AIRFLOW_V_(?P<least>\d(_\d\d?)+)_PLUS)"
)


class CustomTimetableObject(Opaque):
    """An instance of a timetable class that the file defines. Its methods are not followed."""


class AirflowHost(Record):
    package = "airflow"

    def look_up(self, state: State, name: str) -> Value:
        is_airflows = name.partition(".")[0] == self.package
        if name == "os.environ":
            return environment(state)
        key, behaviour = _entry(name) if is_airflows else (name, None)
        if reader := reader_of(key, name):
            return imported(state, name, key, reader, harmless=True)
        if not behaviour and (last := name.rpartition(".")[2]) in self.plugins:
            behaviour = partial(construct, last, "")
        elif not is_airflows:
            return None
        if key == "airflow.timezone.utc":
            return pendulum.UTC
        if member := ENUM_MEMBER.search(name):
            return member[1].lower()
        if asked := VERSION.fullmatch(name):
            version, least = self.release.version, asked["least"]
            return _numbers(version) >= _numbers(least) if least else version
        return imported(state, name, key, behaviour, harmless=is_airflows)

    def require(self, state: State, owner: str, name: str, kind: type[Exception]) -> None:
        if owner.partition(".")[0] == self.package:
            require(state, owner, name, kind)
            if kind is AttributeError:
                require_member(state, owner, name)

    def require_of(self, state: State, owner: Model, name: str) -> None:
        if isinstance(owner, DagObject):
            require_of_dag(state, owner, name)

    def check(self, state: State, made: Model) -> None:
        if state.path.caught and isinstance(made, DagObject | Constructed):
            raise_if_refused(state, made)
        elif state.path.is_certain and isinstance(made, Constructed):
            self.constructed.append(made)

    def is_installed(self, module: str) -> bool:
        return is_installed(module)

    def public_names(self, module: str) -> list[str]:
        return [name for name in public_names(module) if _entry(f"{module}.{name}")[1]]

    def operate(self, state: State, op: ast.operator, left: Value, right: Value) -> Value:
        if isinstance(op, ast.RShift | ast.LShift) and changeable([left, right]):
            link(state, left, right, upstream=isinstance(op, ast.LShift))
            return right
        if isinstance(left, MovedDate) and isinstance(op, ast.Add | ast.Sub):
            return left.moved(1 if isinstance(op, ast.Add) else -1, right)
        if not (isinstance(left, Constructed) and isinstance(right, Constructed)):
            return None
        if isinstance(op, ast.BitAnd | ast.BitOr) and left.is_asset and right.is_asset:
            return combine(state, left, right, needs_all=isinstance(op, ast.BitAnd))
        return None

    def recognise(self, state: State, callee: Value, call: Call) -> Value:
        name, keywords = call.callee, call.keywords
        if isinstance(callee, Class):
            if callee.built_on("airflow.DAG"):
                return _unseen_dag(state, call)
            bases = [base.name for base in callee.bases if isinstance(base, Imported | Class)]
            if any(base.endswith("Timetable") for base in bases):
                what = f"the custom timetable {callee.name}"
                return CustomTimetableObject(call.origin.line, what)
        if made := task_from(state, callee, call):
            return made
        if isinstance(callee, Opaque) and callee.harmless:
            return None
        has_dates = any(key in keywords for key in (*SCHEDULE_NAMES, "start_date"))
        is_named_so = name.endswith(("DAG", "Dag")) and name[0].isupper()
        if is_named_so or ("dag_id" in keywords and has_dates):
            return _unseen_dag(state, call)
        return None

    def spared(self, state: State, call: Call, result: Opaque) -> Sequence[Value]:
        """A DAG that is passed by keyword is there to be given tasks."""
        given = [value for value in call.keywords.values() if isinstance(value, DagObject)]
        dags = given or list(filter(None, [open_dag(state)]))
        for dag in given if _is_about_data(call) else dags:
            dag.hidden_tasks.append(result)
        hints_at_dags = (
            "dag" in call.callee.lower()
            or any(key in call.keywords for key in SCHEDULE_NAMES)
            or any(type(value) is Names for value in call.values)  # It is given `globals()`.
        )
        if hints_at_dags and not (dags or state.modules.depth):
            self.may_make_dags(result)
        return given

    def run_text(self, state: State, cause: Opaque) -> None:
        self.may_make_dags(cause)

    def inside(self, state: State, manager: Value) -> AbstractContextManager[None]:
        if isinstance(manager, DagObject):
            return manager.opened(state)
        if isinstance(group := manager.made if isinstance(manager, StandsFor) else manager, Group):
            return self.within(group)
        if isinstance(manager, Opaque):
            for dag in (held for held in manager.holds if isinstance(held, DagObject)):
                dag.registered = True
                blur(state, dag, manager)
        if isinstance(manager, Node):
            manager.escape(state, state.unknown("a `with` block of setup and teardown tasks"))
        is_unseen = type(manager) is Opaque and (manager.holds or not manager.harmless)
        if is_unseen or isinstance(manager, ForeignInstance | Instance):
            return self.within(unknown_group(state))
        return nullcontext()


@lru_cache(maxsize=4096)
def _entry(name: str) -> tuple[str, Behaviour | None]:
    if not (key := airflow_key(name)):
        return name, _call_module if is_module(name) else None
    if key in CONSTRUCTED:
        return key, partial(construct, key.removeprefix("airflow."), name)
    if key.startswith("airflow.task."):
        return key, TaskDecorator(key.removeprefix("airflow.task.")).call
    return key, FUNCTIONS.get(key) or EDGE_FUNCTIONS.get(key.rpartition(".")[2])


def _is_about_data(call: Call) -> bool:
    """It looks like a method of text or of a dict, or like a model of Kubernetes' client."""
    is_method = isinstance(getattr(call.origin.node, "func", None), ast.Attribute)
    return (is_method and call.callee in DATA_METHODS) or call.callee.startswith("V1")


def _call_module(state: State, call: Call) -> Value:
    return state.fail(TypeError, f"{call.callee} is a module here, which cannot be called")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _unseen_dag(state: State, call: Call) -> DagObject:
    """A DAG from a subclass or a builder, which may do what it likes with its arguments."""
    cause = Opaque(call.origin.line, f"what {call.callee} does with its arguments")
    dag_id = call.keywords.get("dag_id", call.args[0] if call.args else cause)
    named = Dict({"dag_id": dag_id if isinstance(dag_id, str) and KEY.fullmatch(dag_id) else cause})
    named.rest = cause
    dag = make_dag(state, Call([], named, call.origin))
    dag.hidden_tasks.append(cause)
    dag.registered = not state.modules.depth
    return dag
