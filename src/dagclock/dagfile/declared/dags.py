"""DAGs and tasks as the file declares them, before any version's rules are applied."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from dagclock.dagfile.declared.record import record
from dagclock.interpreter.machine.compute import truth
from dagclock.interpreter.machine.containers import copied, frozen, merged
from dagclock.interpreter.machine.forks import maybe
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
    changeable,
)
from dagclock.model.dag_rules import POSITIONAL

# Setting one of these on a finished DAG changes nothing about its runs.
COSMETIC = frozenset(
    """doc doc_md description tags fileloc params owner_links access_control dag_display_name
    on_failure_callback on_success_callback sla_miss_callback template_searchpath
    user_defined_macros user_defined_filters jinja_environment_kwargs max_active_tasks
    render_template_as_native_obj""".split()  # noqa: SIM905
)
SCHEDULE_NAMES = ("schedule", "schedule_interval", "timetable")
OPTIONS = (
    "catchup",
    "max_active_runs",
    "max_consecutive_failed_dag_runs",
    "is_paused_upon_creation",
)
TASK_ARGUMENTS = ("start_date", "end_date", "outlets")


@dataclass(eq=False)
class DagObject(Model):
    line: int
    arguments: Dict
    positional: int
    # Why the file may not make this DAG at all.
    doubt: Opaque | None
    # The file catches an error in its arguments, so that one fails no other DAG.
    guarded: bool
    imported: bool  # It was made while a neighbouring module was imported.
    defaults: Value  # Its default_args, as tasks made from now on see them.
    tasks: list["TaskObject"] = field(default_factory=list)
    # Calls that may have added more tasks.
    hidden_tasks: list[Opaque] = field(default_factory=list)
    altered: Opaque | None = None
    # Whether a `with` block has ended, which shows it to Airflow even if no variable holds it.
    registered: bool | Opaque = False
    bare_decorator: bool = False
    label = "a DAG"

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
        origin = self.arguments.origins.get(name) or self.first_defaults.origins.get(name)
        return origin.line if origin else self.line

    @contextmanager
    def opened(self, state: State) -> Iterator[None]:
        record(state).opened.append(self)
        try:
            yield
        finally:
            record(state).opened.pop()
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
                return Method(lambda state, call: link(state, [self, *call.values]))
            case "task":
                return TaskDecorator(Dict({"dag": self}))
            case "__dict__" | "__setattr__":
                self.escape(state, state.unknown(f"a later change through {name}"))
        tasks = tuple(self.tasks) if "task" in name or name in ("roots", "leaves") else ()
        return Opaque(state.line, f"the DAG's {name}", tasks, harmless=True)

    def has(self, name: str) -> bool:
        return name in ("catchup", "doc_md")

    def assign(self, state: State, name: str, value: Value) -> None:
        if name == "catchup" and value is False and name not in self.arguments:
            state.store(self.arguments, name, value)
            self.arguments.origins[name] = state.origin("False")
        elif name not in COSMETIC:
            super().assign(state, name, value)

    def copy(self, state: State, copy_part: Callable[[Value], Value]) -> Opaque:
        return record(state).may_make_dags(state.unknown("a copy of a DAG"))

    def escape(self, state: State, cause: Opaque) -> None:
        self.altered = self.altered or cause


def open_dag(state: State) -> DagObject | None:
    opened = reversed(record(state).opened)
    return next((each for each in opened if isinstance(each, DagObject)), None)


def make_dag(state: State, call: Call) -> DagObject:
    """`DAG(...)`."""
    arguments = merged(state, call.keywords)
    for name, value, origin in zip(POSITIONAL, call.args, call.origins, strict=False):
        if name in arguments:
            state.fail(TypeError, f"DAG() is given {name} twice")
        arguments[name], arguments.origins[name] = value, origin
    arguments.rest = arguments.rest or call.more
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
        guarded=issubclass(ValueError, state.path.caught)
        or issubclass(TypeError, state.path.caught),
        imported=bool(state.modules.depth),
        defaults=merged(state, defaults) if isinstance(defaults, Dict | Opaque) else Dict(),
    )
    state.spend(50)
    state.made.append(dag)
    return dag


@dataclass(eq=False)
class TaskObject(Model):
    """A task, or the handle on its result. `arguments` holds those of `TASK_ARGUMENTS` it has."""

    line: int
    arguments: Dict
    dag: DagObject | None = None
    # Code or arguments that are not seen, and that may give it more outlets.
    unseen: Opaque | None = None
    doubt: Opaque | None = None  # Why the file may not make this task at all.
    label = "a task"

    def join(self, dag: DagObject) -> None:
        if not self.dag:
            self.dag = dag
            dag.tasks.append(self)

    def attribute(self, state: State, name: str) -> Value:
        if name == "dag" and self.dag:
            return self.dag
        if name in ("outlets", "add_outlets"):
            self.assign(state, "outlets", None)
        if name.startswith(("expand", "set_", "as_")):
            return Method(self._linked)
        return Opaque(state.line, f"a task's {name}", harmless=True)

    def _linked(self, state: State, call: Call) -> "TaskObject":
        link(state, [self, *call.values])
        return self

    def assign(self, state: State, name: str, value: Value) -> None:
        if name == "dag":
            link(state, [value, self])
        elif name in TASK_ARGUMENTS:
            self.arguments[name] = state.unknown(f"a later change to a task's {name}")


def link(state: State, values: list[Value]) -> None:
    """A task that has no DAG joins that of a task it is linked to."""
    flat = [
        item
        for value in changeable(values)
        for item in (value if isinstance(value, List | tuple) else [value])
    ]
    state.spend(len(flat) // 4)
    tasks = [item for item in flat if isinstance(item, TaskObject)]
    dags = [item for item in flat if isinstance(item, DagObject)] + [task.dag for task in tasks]
    if dag := next(filter(None, dags), None):
        for task in tasks:
            task.join(dag)


def make_task(state: State, keywords: Dict) -> TaskObject:
    """Any operator. Its own arguments beat its default_args, then its group's, then its DAG's."""
    given = keywords.get("dag")
    dags = [dag for dag in changeable([given]) if isinstance(dag, DagObject)]
    dag = dags[0] if dags else None if given else open_dag(state)
    group = keywords.get("task_group")
    groups = (
        [group.defaults]
        if isinstance(group, Group)
        else [each.defaults for each in record(state).opened if isinstance(each, Group)]
    )
    layers = [keywords.get("default_args"), *reversed(groups), dag.defaults if dag else None]
    arguments = Dict()
    for name in TASK_ARGUMENTS:
        own = name in keywords
        if (value := keywords[name] if own else _inherited(layers, name)) is not None:
            arguments[name] = state.path.doubt if state.path.doubt and own else frozen(state, value)
    task = TaskObject(state.line, arguments, unseen=keywords.rest, doubt=state.path.doubt)
    if dag:
        task.join(dag)
    return task


def _inherited(layers: list[Value], name: str) -> Value:
    for layer in layers:
        if isinstance(layer, Opaque):
            return layer
        if isinstance(layer, Dict) and (name in layer or layer.rest):
            return layer.find(name)
    return None


@dataclass(eq=False)
class TaskDecorator(Model):
    """`@task` in any of its forms. Once it has its function, each call makes a task."""

    keywords: Dict
    function: Value = None
    label = "a task function"

    def call(self, state: State, call: Call) -> Value:
        if self.function:
            task = make_task(state, self.keywords)
            link(state, [task, *call.values])
            return task
        if call.args and isinstance(inner := call.args[0], TaskDecorator):
            return inner
        # `@task.run_if(condition)` takes a function too, but that is not the task's.
        decorates = call.args and call.callee not in ("run_if", "skip_if")
        function = call.args[0] if decorates and not isinstance(call.args[0], str) else None
        return self._with(state, call, function)

    def _with(self, state: State, call: Call, function: Value) -> "TaskDecorator":
        return TaskDecorator(merged(state, self.keywords, call.keywords), function)

    def attribute(self, state: State, name: str) -> Value:
        if not self.function or name.startswith("expand"):
            return self
        if name == "partial":
            return Method(lambda state, call: self)
        if name == "override":
            return Method(lambda state, call: self._with(state, call, self.function))
        return super().attribute(state, name)

    def escape(self, state: State, cause: Opaque) -> None:
        if self.function:
            maybe(state, cause, lambda: make_task(state, self.keywords))


@dataclass(eq=False)
class Group(Model):
    """A `TaskGroup`, which matters only for the default_args that it hands to its tasks."""

    defaults: Value
    label = "a task group"

    @contextmanager
    def opened(self, state: State) -> Iterator[None]:
        record(state).opened.append(self)
        try:
            yield
        finally:
            record(state).opened.pop()
