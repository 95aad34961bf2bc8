"""DAGs as the file declares them, before any release's rules are applied."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from dagclock.dagfile.declared.graph import DeclaredGraph, gather
from dagclock.dagfile.declared.record import record
from dagclock.interpreter.machine.compute import truth
from dagclock.interpreter.machine.containers import copied, merged
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import (
    Call,
    Dict,
    List,
    Method,
    Model,
    Opaque,
    Perhaps,
    Value,
)
from dagclock.interpreter.objects.calls import invoke
from dagclock.model.dag_rules import POSITIONAL

# Setting one of these on a finished DAG changes nothing about its runs.
COSMETIC = frozenset(
    """doc doc_md description tags fileloc params owner_links access_control dag_display_name
    on_failure_callback on_success_callback sla_miss_callback
    user_defined_macros user_defined_filters jinja_environment_kwargs
    render_template_as_native_obj""".split()  # noqa: SIM905
)
SCHEDULE_NAMES = ("schedule", "schedule_interval", "timetable")
OPTIONS = (
    "catchup",
    "max_active_runs",
    "max_consecutive_failed_dag_runs",
    "is_paused_upon_creation",
)
# These take effect when they are set on a finished DAG. Each must be of this type.
SETTABLE: dict[str, type] = {
    "max_active_tasks": int,
    "dagrun_timeout": timedelta,
    "template_searchpath": List,
}


@dataclass(eq=False)
class DagObject(Model):
    line: int
    arguments: Dict
    positional: int
    # Why the file may not make this DAG at all.
    doubt: Opaque | None
    # It is made inside `try`, so a fault that comes to light only later may be caught.
    guarded: bool
    imported: bool  # It was made while a neighbouring module was imported.
    defaults: Dict  # Its default_args, as tasks made from now on see them.
    # Calls that may have added more tasks.
    hidden_tasks: list[Opaque] = field(default_factory=list)
    altered: Opaque | None = None
    # Whether a `with` block has ended, which shows it to Airflow even if no variable holds it.
    registered: bool | Opaque = False
    bare_decorator: bool = False
    params: Dict = field(default_factory=Dict)
    function_params: Dict = field(default_factory=Dict)  # The arguments of its `@dag` function.
    is_subdag: bool = False
    label = "a DAG"

    def __post_init__(self) -> None:
        self.graph = DeclaredGraph(self)

    @property
    def schedule_name(self) -> str | None:
        """The argument that gives the schedule. Airflow 2 prefers the older names."""
        if self.arguments.get("timetable") is not None:
            return "timetable"
        return next((n for n in ("schedule_interval", "schedule") if n in self.arguments), None)

    @property
    def first_defaults(self) -> Dict:
        """The default_args that it was made with."""
        given = self.arguments.find("default_args")
        if isinstance(given, Dict):
            return given
        empty = Dict()
        empty.rest = given if isinstance(given, Opaque) else None
        return empty

    @property
    def misplaced(self) -> tuple[str, ...]:
        defaults = self.first_defaults
        given = (name for name in (*SCHEDULE_NAMES, *OPTIONS) if name in defaults)
        return tuple(name for name in given if not isinstance(defaults[name], Perhaps))

    def line_of(self, name: str | None) -> int:
        origin = self.arguments.origins.get(name)
        if not origin and "default_args" in self.arguments:
            origin = self.first_defaults.origins.get(name)
        return origin.line if origin else self.line

    @contextmanager
    def opened(self, state: State) -> Iterator[None]:
        with record(state).within(self):
            yield
        if self.registered is not True and not state.modules.depth:
            wanted = truth(self.arguments.get("auto_register", True))
            self.registered = wanted and (state.path.doubt or wanted)

    def attribute(self, state: State, name: str) -> Value:
        match name:
            case "dag_id":
                return self.arguments.find(name)
            case "default_args":
                return self.defaults
            case "add_task" | "add_tasks":
                return Method(self._add_tasks)
            case "get_task":
                return Method(self._get_task)
            case "task":
                decorator = state.host.look_up(state, "airflow.decorators.task")
                return invoke(state, decorator, Call([], Dict({"dag": self}), state.origin()))
            case "set_dependency":
                self.graph.note_gap(state.line, "a dependency that is set by its tasks' ids")
            case "__dict__" | "__setattr__":
                self.escape(state, state.unknown(f"a later change through {name}"))
        tasks = tuple(self.graph.tasks) if "task" in name or name in ("roots", "leaves") else ()
        return Opaque(state.line, f"the DAG's {name}", tasks, harmless=True)

    def _add_tasks(self, state: State, call: Call) -> None:
        gather(state, [self, *call.values])

    def _get_task(self, state: State, call: Call) -> Value:
        found = self.graph.by_id.get(str(call.values[0])) if call.values else None
        return found or call.result().derive(*self.graph.tasks[:1])

    def has(self, name: str) -> bool:
        return name in ("catchup", "doc_md")

    def assign(self, state: State, name: str, value: Value) -> None:
        if name == "catchup" and value is False and name not in self.arguments:
            state.store(self.arguments, name, value)
            self.arguments.origins[name] = state.origin("False")
        elif name in SETTABLE:
            fits = isinstance(value, SETTABLE[name])
            state.store(self.arguments, name, value if fits else state.unknown("a later change"))
        elif name not in COSMETIC:
            super().assign(state, name, value)

    def copy(self, state: State, copy_part: Callable[[Value], Value]) -> Opaque:
        return record(state).may_make_dags(state.unknown("a copy of a DAG"))

    def escape(self, state: State, cause: Opaque) -> None:
        self.altered = self.altered or cause


def open_dag(state: State) -> DagObject | None:
    for each in reversed(record(state).opened):
        if isinstance(each, DagObject):
            return each
    return None


def make_dag(state: State, call: Call, default_id: Value = None) -> DagObject:
    """`DAG(...)`."""
    arguments = merged(state, call.keywords)
    for name, value, origin in zip(POSITIONAL, call.args, call.origins, strict=False):
        if name in arguments:
            state.fail(TypeError, f"DAG() is given {name} twice")
        arguments[name], arguments.origins[name] = value, origin
    arguments.rest = arguments.rest or call.more
    if default_id and arguments.find("dag_id") in (None, ""):
        arguments["dag_id"] = default_id
    if len(call.args) > len(POSITIONAL):
        arguments.rest = state.unknown("arguments given by position")
    # Airflow copies these, so later changes to the originals do not reach the DAG.
    for name in ("default_args", "schedule"):
        if isinstance(arguments.get(name), Dict | List):
            arguments[name] = copied(state, arguments[name], deep=False)
    defaults = arguments.find("default_args")
    dag = DagObject(
        line=call.origin.line,
        arguments=arguments,
        positional=len(call.args),
        doubt=state.path.doubt,
        guarded=bool(state.path.caught),
        imported=bool(state.modules.depth),
        defaults=merged(state, defaults) if isinstance(defaults, Dict | Opaque) else Dict(),
    )
    given = arguments.get("params"), dag.defaults.find("params")
    dag.params = merged(state, *(each for each in given if isinstance(each, Dict | Opaque)))
    state.spend(50)
    record(state).check(state, dag)
    state.made.append(dag)
    return dag


def dags_made(state: State) -> list[DagObject]:
    return [each for each in state.made if isinstance(each, DagObject)]
