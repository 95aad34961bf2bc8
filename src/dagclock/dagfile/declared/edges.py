"""The ways to link tasks: `>>`, `<<`, labels, and Airflow's helper functions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from dagclock.dagfile.declared.graph import (
    UNCALLED,
    Group,
    Node,
    Output,
    TaskObject,
    is_uncalled,
    nodes_in,
    refuse,
    unknown_edge,
)
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Behaviour, Call, List, Opaque, Value


@dataclass(eq=False)
class EdgeLabel(Node):
    """It links whatever is put before it to whatever is put after it."""

    before: list[Node] = field(default_factory=list)
    after: list[Node] = field(default_factory=list)
    label = "a label"

    def ends(self, state: State, *, last: bool) -> list[TaskObject]:
        side = self.before if last else self.after
        return [task for node in side for task in node.ends(state, last=last)]

    def related_to(self, state: State, task: TaskObject, *, upstream: bool) -> None:
        self.relate(state, task, upstream=upstream)

    def relate(self, state: State, other: Value, *, upstream: bool) -> None:
        side = self.before if upstream else self.after
        side += (node for node in nodes_in(state, other, self) if not isinstance(node, EdgeLabel))
        if not (self.before and self.after):
            return
        state.spend(len(side))
        # Across the border of a group, Airflow puts the whole group in the place of its task.
        if len({_group_of(node) for node in (*self.before, *self.after)}) > 1:
            self.before, self.after = _widened(self.before), _widened(self.after)
        for node in [*(self.after if upstream else self.before)]:
            node.relate(state, other, upstream=upstream)


def _group_of(node: Node) -> Group | None:
    return node.group if isinstance(node, Group) else node.tasks[0].group


def _widened(nodes: list[Node]) -> list[Node]:
    return [node if isinstance(node, Output) else _group_of(node) or node for node in nodes]


def link(state: State, left: Value, right: Value, *, upstream: bool = False) -> None:
    """`left >> right`, or with `upstream`, `left << right`."""
    if isinstance(left, Node):
        left.relate(state, right, upstream=upstream)
    elif isinstance(right, Node):
        right.relate(state, left, upstream=not upstream)
    elif isinstance(left, List | tuple) and isinstance(right, List | tuple):
        sign = "<<" if upstream else ">>"
        state.fail(TypeError, f"{sign} cannot link a list to a list; use cross_downstream or chain")
    elif is_uncalled(left) and is_uncalled(right):
        refuse(state, UNCALLED)
    else:
        unknown = (side for side in (left, right) if isinstance(side, Opaque))
        unknown_edge(
            state, next(unknown, state.unknown("something that is no task")), [left, right]
        )


def _is_listed(value: Value) -> bool:
    return isinstance(value, tuple) or (type(value) is List and not value.rest)


def _chain(state: State, *links: Value) -> None:
    for left, right in pairwise(links):
        if not (isinstance(left, List | tuple) and isinstance(right, List | tuple)):
            link(state, left, right)
        elif not (_is_listed(left) and _is_listed(right)):
            unknown_edge(state, state.unknown("lists of unknown length"), [left, right])
        elif len(left) != len(right):
            refuse(state, f"chain cannot pair a list of {len(left)} with one of {len(right)}")
        else:
            for pair in zip(left, right, strict=True):
                link(state, *pair)


def _chain_linear(state: State, *links: Value) -> None:
    for left, right in pairwise(links):
        for each in left if isinstance(left, List | tuple) else [left]:
            link(state, each, right)
        if isinstance(left, List) and left.rest:
            unknown_edge(state, left.rest, [left, left.rest, right])


def _helper(function: Callable[..., None], *names: str) -> Behaviour:
    def behave(state: State, call: Call) -> None:
        given = [*call.args, *(call.keywords[name] for name in names if name in call.keywords)]
        function(state, *given)
        if call.more:
            unknown_edge(state, call.more, [*given, call.more])

    return behave


def _xcom_arg(state: State, call: Call) -> Value:
    task = call.args[0] if call.args else call.keywords.get("operator")
    return Output([task]) if isinstance(task, TaskObject) else call.result()


EDGE_FUNCTIONS: dict[str, Behaviour] = {
    "chain": _helper(_chain),
    "chain_linear": _helper(_chain_linear),
    "cross_downstream": _helper(_chain_linear, "from_tasks", "to_tasks"),
    "Label": lambda state, call: EdgeLabel(),
    "EdgeModifier": lambda state, call: EdgeLabel(),
    "XComArg": _xcom_arg,
}
