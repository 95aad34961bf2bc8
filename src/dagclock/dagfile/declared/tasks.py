"""Making a task or a task group: its DAG, its group, its id and its defaults."""

from dagclock.dagfile.declared.dags import DagObject, open_dag
from dagclock.dagfile.declared.graph import DeclaredGraph, Group, TaskObject
from dagclock.dagfile.declared.record import record
from dagclock.interpreter.machine.containers import frozen, merged
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Call, Dict, Model, Opaque, Value, changeable

GROUP_ARGUMENTS = ("group_id", "prefix_group_id", "parent_group", "dag", "default_args")
# A task's own value for one of these counts for its DAG's runs, even if the task may not exist.
BEAR_ON_RUNS = ("start_date", "end_date", "outlets")


class StandsFor(Model):
    """An object that may be given where `made` is meant."""

    made: TaskObject | Group | None = None


class Place:
    """Where a task or a group goes, by its arguments and the `with` blocks around it."""

    def __init__(self, state: State, keywords: Dict, group_argument: str) -> None:
        dag, group = keywords.get("dag"), keywords.get(group_argument)
        if isinstance(group, StandsFor):
            group = group.made
        if dag is None:
            self.dag = open_dag(state)
        else:
            self.dag = next((d for d in changeable([dag]) if isinstance(d, DagObject)), None)
        self.group = group if isinstance(group, Group) else self._open_group(state)
        if self.group and self.group.graph and isinstance(self.group.graph.dag, DagObject):
            self.dag = self.dag or self.group.graph.dag
        self.unknown = (
            dag if isinstance(dag, Opaque) else group if isinstance(group, Opaque) else None
        )
        self.is_certain = (
            state.path.is_certain
            and not (self.unknown or state.path.caught)
            and (self.group is None or self.group.is_certain)
        )

    def _open_group(self, state: State) -> Group | None:
        for each in reversed(record(state).opened):
            if isinstance(each, Group):
                return each if not self.dag or each.graph is self.dag.graph else None
        return None

    @property
    def graph(self) -> DeclaredGraph | None:
        return self.dag.graph if self.dag else None

    def defaults(self, state: State, keywords: Dict) -> Dict:
        """The task's own default_args beat its group's, which beat its DAG's."""
        group = self.group and self.group.defaults
        return _layered(state, self.dag and self.dag.defaults, group, keywords.get("default_args"))

    def id_for(self, state: State, label: Value) -> str:
        """An id that is unknown gets a stand-in, named after its line."""
        if self.graph and self.unknown:
            self.graph.note_gap(state.line, f"a task whose place hangs on {self.unknown.what}")
        if self.graph and not isinstance(label, str):
            cause = label.what if isinstance(label, Opaque) else "its operator"
            self.graph.note_gap(state.line, f"an id that hangs on {cause}")
        label = label if isinstance(label, str) else f"line_{state.line}"
        return self.group.child_id(label) if self.group else label


def _layered(state: State, *layers: Value) -> Dict:
    return merged(state, *(layer for layer in layers if isinstance(layer, (Dict, Opaque))))


def make_task(
    state: State, call: Call, operator: str, *, is_certain: bool, numbered: bool = False
) -> TaskObject:
    """Any operator. If `numbered`, an id that is taken gets a suffix, as under `@task`."""
    keywords, doubt = call.keywords, state.path.doubt
    place = Place(state, keywords, "task_group")
    arguments = place.defaults(state, keywords)
    arguments.update(keywords)
    arguments.origins.update(keywords.origins)
    for name in BEAR_ON_RUNS:
        if arguments.get(name) is not None:
            arguments[name] = (
                doubt if doubt and name in keywords else frozen(state, arguments[name])
            )
    label = keywords.find("task_id", arguments.get("task_id"))
    task = TaskObject(
        id=place.id_for(state, label),
        line=state.line,
        operator=operator,
        arguments=arguments,
        own_arguments=frozenset(keywords),
        is_certain=is_certain and place.is_certain and isinstance(label, str) and not keywords.rest,
        doubt=doubt,
        more_arguments=keywords.rest,
        unseen=keywords.rest,
        group=place.group,
    )
    group = place.group
    while group:
        group.members.append(task)
        group = group.group
    if graph := place.graph:
        if numbered or not (doubt or isinstance(label, str)):
            task.id = graph.free_id(task.id)
        graph.add(state, task)
    task.take_inputs(state, keywords.values())
    return task


def make_group(state: State, call: Call, *, numbered: bool = False) -> Group:
    """`TaskGroup(...)`."""
    given = merged(state, call.keywords, Dict(zip(GROUP_ARGUMENTS, call.args, strict=False)))
    place = Place(state, given, "parent_group")
    label, prefixes = given.find("group_id", call.more), given.get("prefix_group_id", True)
    group = Group(
        id=place.id_for(state, label),
        line=state.line,
        prefixes=prefixes is not False,
        defaults=_layered(state, place.group and place.group.defaults, given.get("default_args")),
        is_certain=place.is_certain and isinstance(label, str),
        doubt=state.path.doubt,
        group=place.group,
    )
    if not (graph := place.graph):
        return group
    # Airflow 3 takes its other arguments in another order.
    if given.rest or not isinstance(prefixes, bool) or len(call.args) > 1:
        group.is_certain = False
        graph.note_gap(state.line, "a task group with arguments that are not known")
    if numbered or given.get("add_suffix_on_collision") or not isinstance(label, str):
        if place.group and (group.id in graph.by_id or label in graph.by_id):
            group.is_certain = False
            graph.note_gap(state.line, "the id of a repeated group, which differs by release")
        group.id = graph.free_id(group.id)
    graph.add(state, group)
    return group


def unknown_group(state: State) -> Group:
    """For the `with` block of an object that is not seen, which may be a task group."""
    place = Place(state, Dict(), "parent_group")
    outer = place.group
    return Group(
        id=outer.id if outer else "",
        line=state.line,
        prefixes=bool(outer and outer.prefixes),
        defaults=outer.defaults if outer else Dict(),
        graph=place.graph,
        group=outer,
    )
