"""The tasks of one DAG: their ids, their groups, and what `>>` does between them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from dagclock.interpreter.machine.state import ForeignError, State
from dagclock.interpreter.machine.values import (
    Call,
    Dict,
    List,
    Method,
    Model,
    Opaque,
    Set,
    Value,
    changeable,
)
from dagclock.interpreter.objects.functions import Function
from dagclock.model.dag import Unmodelled
from dagclock.model.task import Task

SUFFIX = re.compile(r"__(\d{1,9})$")
# Airflow narrows or copies these as it makes a task, so to set one later is not the same.
FIXED_AT_CREATION = ("task_id", "start_date", "end_date", "outlets", "wait_for_downstream")
EDGES_A_STEP = 32
UNCALLED = "a function is linked as if it were a task; call a @task function first, as in load()"
HOLDERS = (List, Dict, tuple, Opaque)


@dataclass(eq=False)
class DeclaredGraph:
    dag: Model
    # Two have the same id only if the file makes one or the other.
    tasks: list["TaskObject"] = field(default_factory=list)
    by_id: dict[str, "TaskObject | Group"] = field(default_factory=dict)
    # Why Airflow's tasks, ids or edges may differ from these.
    gaps: set[Unmodelled] = field(default_factory=set)
    _last_suffix: dict[str, int] = field(default_factory=dict)

    def note_gap(self, line: int, what: str) -> None:
        self.gaps.add(Unmodelled(line, what, "tasks"))

    def note_doubt(self, doubt: Opaque | None) -> None:
        if doubt:
            self.note_gap(doubt.line, f"a task or a dependency that hangs on {doubt.what}")

    def free_id(self, wanted: str) -> str:
        """As `@task` numbers its calls: `load`, `load__1`, `load__2`."""
        if wanted not in self.by_id:
            return wanted
        stem = SUFFIX.sub("", wanted)
        return f"{stem}__{self._last_suffix.get(stem, 0) + 1}"

    def add(self, state: State, node: "TaskObject | Group") -> None:
        if other := self.by_id.get(node.id):
            if node.is_certain and other.is_certain:
                refuse(state, f"the id {node.id!r} is used twice in one DAG")
            if not (node.doubt and other.doubt):
                self.note_gap(node.line, f"a second task with the id {node.id!r}")
                node.id = self.free_id(node.id)
        self.by_id.setdefault(node.id, node)
        if numbered := SUFFIX.search(node.id):
            stem = node.id[: numbered.start()]
            self._last_suffix[stem] = max(int(numbered[1]), self._last_suffix.get(stem, 0))
        node.graph = self
        if isinstance(node, TaskObject):
            self.tasks.append(node)
            self.note_doubt(node.doubt)


def refuse(state: State, reason: str) -> None:
    """Airflow raises here. Which class it raises differs by release, so any handler may do."""
    if not state.path.caught:
        state.fail(ForeignError, reason)


class TaskMaker(Model):
    """A function under `@task` or `@task_group`. Only what a call of it gives can be linked."""

    function: Value


def is_uncalled(value: Value) -> bool:
    return isinstance(value.function if isinstance(value, TaskMaker) else value, Function)


class Node(Model):
    """Whatever can stand beside `>>`. By default it stands for its `tasks`."""

    @property
    def tasks(self) -> list["TaskObject"]:
        return []

    def ends(self, state: State, *, last: bool) -> list["TaskObject"]:
        """The tasks that an edge out of it (`last`), or into it, is attached to."""
        return self.tasks

    def relate(self, state: State, other: Value, *, upstream: bool) -> None:
        """`set_upstream` or `set_downstream`."""
        for task in self.ends(state, last=not upstream):
            task.relate(state, other, upstream=upstream)

    def related_to(self, state: State, task: "TaskObject", *, upstream: bool) -> None:
        """It is told that `task` has put itself upstream of it, or downstream."""

    def attribute(self, state: State, name: str) -> Value:
        if name in ("set_upstream", "set_downstream"):
            return Method(partial(self._set_relatives, name == "set_upstream"))
        if name in ("as_setup", "as_teardown"):
            return Method(self._as_setup_or_teardown)
        return Opaque(state.line, f"the {name} of {self.label}", (self,), harmless=True)

    def _set_relatives(self, upstream: bool, state: State, call: Call) -> None:
        for other in call.values[:1] or [call.more]:
            self.relate(state, other, upstream=upstream)

    def _as_setup_or_teardown(self, state: State, call: Call) -> "Node":
        if (setups := call.keywords.get("setups")) is not None:
            self.relate(state, setups, upstream=True)
        if graph := gather(state, [self]):
            graph.note_gap(state.line, "a setup or teardown task")
        return self

    def escape(self, state: State, cause: Opaque) -> None:
        if graph := gather(state, [self]):
            graph.note_doubt(cause)


@dataclass(eq=False, kw_only=True)
class TaskObject(Node):
    id: str  # With its groups' prefixes. A stand-in, if the file's own is unknown.
    line: int
    operator: str  # The name of its class, if that is Airflow's. Of `@task.sensor`, "sensor".
    arguments: Dict  # With all that it takes from default_args.
    own_arguments: frozenset[Value]  # The names of those that its call gave.
    # The calls that gave it other values, such as the arguments of its `@task` function.
    inputs: list[Call] = field(default_factory=list)
    is_sensor: bool = False
    # The methods of the file's own class that replace what `operator` does.
    own_work: list[Value] = field(default_factory=list)
    # It is sure to be made, by Airflow's own code, and with exactly this id and these arguments.
    is_certain: bool = False
    doubt: Opaque | None = None  # Why the file may not make this task at all.
    more_arguments: Opaque | None = None  # From `**`.
    unseen: Opaque | None = None  # Code or arguments that may give it more outlets.
    unmodelled: list[str] = field(default_factory=list)  # Such as "a mapped task".
    graph: DeclaredGraph | None = None
    group: "Group | None" = None
    upstream: dict["TaskObject", None] = field(default_factory=dict)
    # What it comes to on every release that gives it these dates and defaults, once worked out.
    plain: tuple[object, Task] | None = None
    label = "a task"

    @property
    def tasks(self) -> list["TaskObject"]:
        return [self]

    def line_of(self, argument: str) -> int:
        origin = self.arguments.origins.get(argument)
        return origin.line if origin else self.line

    def relate(self, state: State, other: Value, *, upstream: bool) -> None:
        for node in nodes_in(state, other, self):
            node.related_to(state, self, upstream=not upstream)
            for task in node.ends(state, last=upstream):
                first, second = (task, self) if upstream else (self, task)
                second.upstream[first] = None
                if first.graph is not second.graph:
                    gather(state, [first, second])
        if self.graph:
            self.graph.note_doubt(state.path.doubt)

    def take_inputs(self, state: State, values: Iterable[Value]) -> None:
        """A task runs after those whose results are among its arguments, however deep."""
        for value in values:
            for found in _outputs_in(state, value) if isinstance(value, (HOLDERS, Output)) else ():
                if isinstance(found, Opaque):
                    unknown_edge(state, found, [self, found])
                else:
                    self.relate(state, found, upstream=True)

    def attribute(self, state: State, name: str) -> Value:
        match name:
            case "dag" if self.graph:
                return self.graph.dag
            case "task_id" if self.is_certain or (self.graph and not self.graph.gaps):
                return self.id
            case "output":
                return Output([self])
            case "expand" | "expand_kwargs":
                return Method(self._expand)
            case "outlets" | "add_outlets":
                self.assign(state, "outlets", None)
            case "set_upstream" | "set_downstream" | "as_setup" | "as_teardown":
                return super().attribute(state, name)
        related = (self,) if "stream" in name or "group" in name else ()
        return Opaque(state.line, f"a task's {name}", related, harmless=True)

    def _expand(self, state: State, call: Call) -> "TaskObject":
        self.inputs.append(call)
        self.take_inputs(state, call.values)
        return self

    def assign(self, state: State, name: str, value: Value) -> None:
        if name == "dag":
            gather(state, [value, self])
            return
        self.take_inputs(state, [value])
        if name in FIXED_AT_CREATION or state.path.doubt:
            value = state.unknown(f"a later change to a task's {name}")
        if name == "task_id":
            self.escape(state, state.unknown("a later change to a task's id"))
        self.arguments[name] = value
        self.arguments.origins.pop(name, None)


def _outputs_in(state: State, value: Value) -> list["Output | Opaque"]:
    """The results of tasks within a value, and the unknown values that may be such results."""
    found: list[Output | Opaque] = []
    waiting: list[tuple[Value, Opaque | None]] = [(value, None)]
    seen: dict[int, Value] = {}
    for each, unknown in waiting:
        if isinstance(each, Output):
            found.append(unknown or each)
        elif isinstance(each, Opaque):
            waiting += ((held, unknown or each) for held in each.holds)
        elif isinstance(each, (List, Dict, tuple)) and id(each) not in seen:
            seen[id(each)] = each
            # A thousand tasks may each be given the same large configuration.
            if getattr(each, "serial", None) not in state.effects.examined:
                state.spend(len(each) // EDGES_A_STEP)
                inner = [*each.values()] if isinstance(each, Dict) else [*each]
                inner.append(getattr(each, "rest", None))
                waiting += (
                    (item, unknown) for item in inner if isinstance(item, (HOLDERS, Output))
                )
    if not found:
        state.effects.examined.update(
            c.serial for c in seen.values() if isinstance(c, (List, Dict))
        )
    return found


@dataclass(eq=False)
class Output(Node):
    """An `XComArg`: what some tasks will return."""

    sources: list[TaskObject]
    label = "a task's result"

    @property
    def tasks(self) -> list[TaskObject]:
        return self.sources

    def item(self, state: State, key: Value) -> Value:
        return self

    def attribute(self, state: State, name: str) -> Value:
        if name == "operator" and len(self.sources) == 1:
            return self.sources[0]
        if name in ("map", "zip", "concat"):
            return Method(self._combine)
        return super().attribute(state, name)

    def _combine(self, state: State, call: Call) -> "Output":
        others = (task for each in call.args if isinstance(each, Output) for task in each.sources)
        return Output(list(dict.fromkeys([*self.sources, *others])))


@dataclass(eq=False, kw_only=True)
class Group(Node):
    """A `TaskGroup`."""

    id: str
    line: int
    prefixes: bool = True
    defaults: Dict  # With those of the groups around it.
    is_certain: bool = False  # It is sure to be made, and with this id.
    is_subclass: bool = False
    doubt: Opaque | None = None
    graph: DeclaredGraph | None = None
    group: "Group | None" = None
    members: list[TaskObject] = field(default_factory=list)  # At any depth.
    label = "a task group"

    @property
    def tasks(self) -> list[TaskObject]:
        return self.members

    def child_id(self, label: str) -> str:
        return f"{self.id}.{label}" if self.prefixes else label

    def ends(self, state: State, *, last: bool) -> list[TaskObject]:
        members = set(self.members)
        state.spend(sum(1 + len(task.upstream) for task in members) // EDGES_A_STEP)
        if not last:
            return [task for task in self.members if members.isdisjoint(task.upstream)]
        followed = {first for task in members for first in task.upstream}
        return [task for task in self.members if task not in followed]

    def relate(self, state: State, other: Value, *, upstream: bool) -> None:
        super().relate(state, other, upstream=upstream)
        if self.graph and not (self.members or upstream):
            # Some releases link what comes before an empty group to what follows it.
            self.graph.note_gap(state.line, "a dependency on an empty task group")

    def attribute(self, state: State, name: str) -> Value:
        if name == "group_id" and self.is_certain:
            return self.id
        if name == "add" or (self.is_subclass and not name.startswith("set_")):
            self.escape(state, state.unknown(f"the {name} of a task group"))
        return super().attribute(state, name)

    def assign(self, state: State, name: str, value: Value) -> None:
        if name in ("prefix_group_id", "default_args", "parent_group", "_group_id"):
            self.is_certain = False
            super().assign(state, name, value)


def nodes_in(state: State, value: Value, beside: Node) -> list[Node]:
    """What one side of `>>` stands for. Notes whatever else it may stand for."""
    if isinstance(value, Node):
        return [value]
    items = [*value] if isinstance(value, List | tuple) and type(value) is not Set else [value]
    state.spend(len(items) // EDGES_A_STEP)
    nodes = [item for item in items if isinstance(item, Node)]
    if isinstance(value, List) and value.rest:
        unknown_edge(state, value.rest, [beside, value, value.rest])
    for item in (item for item in items if not isinstance(item, Node)):
        is_wrong = item is None or isinstance(item, str | tuple) or type(item) is List
        is_checked = isinstance(beside, TaskObject) and beside.is_certain
        if is_checked and is_uncalled(item):
            refuse(state, UNCALLED)
        elif is_checked and is_wrong:
            what = "a list within a list" if isinstance(item, List | tuple) else repr(item)[:80]
            refuse(state, f"a task can only be linked to tasks, not to {what}")
        cause = item if isinstance(item, Opaque) else state.unknown("something that is no task")
        unknown_edge(state, cause, [beside, item])
    return nodes


def unknown_edge(state: State, cause: Opaque, around: list[Value]) -> None:
    if graph := gather(state, around):
        graph.note_gap(state.line, f"a dependency that hangs on {cause.what}")


def gather(state: State, values: list[Value]) -> DeclaredGraph | None:
    """The graph that any of `values` belongs to. Tasks among them that have none join it."""
    flat = [
        item
        for value in changeable(values)
        for item in (value if isinstance(value, List | tuple) else [value])
    ]
    tasks = [task for item in flat if isinstance(item, Node) for task in item.tasks]
    state.spend(len(tasks) // EDGES_A_STEP)
    graphs = (getattr(item, "graph", None) for item in (*flat, *tasks))
    graph = next((each for each in graphs if isinstance(each, DeclaredGraph)), None)
    for task in tasks:
        if graph and not task.graph:
            graph.add(state, task)
    return graph
