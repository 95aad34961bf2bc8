"""Calls that make a task: of Airflow's operators, of unseen ones, and of the file's own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dagclock.dagfile.declared.dags import DagObject
from dagclock.dagfile.declared.graph import Group, TaskObject
from dagclock.dagfile.declared.refused_calls import check_operator_call
from dagclock.dagfile.declared.tasks import Place, StandsFor, make_group, make_task
from dagclock.interpreter.machine.containers import merged
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Call, Dict, Imported, Method, Opaque, Value
from dagclock.interpreter.objects.classes import Class, ForeignInstance
from dagclock.interpreter.objects.functions import Function

OPERATOR = re.compile(r"(Operator|Sensor|SensorAsync)$")
MAKES_TASKS = re.compile(
    r"(Operator|Sensor|SensorAsync|\.[a-z]\w*)$|\.(operators|sensors|transfers)\."
)
SENSOR = re.compile(r"Sensor(Async|Operator)?$")
SKIPS_OTHERS = re.compile(r"Branch|ShortCircuit|SkipMixin|^ApprovalOperator")
WAITS_FOR_A_PERSON = re.compile(r"HITL\w*Operator|ApprovalOperator")
# An operator that replaces one of these no longer does what its base class does.
WORK = ("execute", "poke", "execute_complete", "choose_branch", "_get_dttm_filter")
# Code that is not followed is taken to pass these on as they are.
PLACING = ("task_id", "dag", "task_group")


def task_from(state: State, callee: Value, call: Call) -> TaskObject | Group | None:
    """The task that a call makes, if it looks like one that does."""
    if isinstance(callee, Class):
        return _from_own_class(state, callee, call)
    if call.callee == "__init__" and call.args and isinstance(call.args[0], OwnInstance):
        call.args[0].initialise(state, None, call.with_args(*call.args[1:]))
        return call.args[0].made
    path = callee.name if isinstance(callee, Imported) else call.callee
    is_harmless = isinstance(callee, Opaque) and callee.harmless
    # Airflow has hooks and builders that take a task_id too.
    if is_harmless and not (path.startswith("airflow.") and MAKES_TASKS.search(path)):
        return None
    if not ("task_id" in call.keywords or OPERATOR.search(path)):
        return None
    if _is_replaced(state, path):
        task = _operator(state, path.rpartition(".")[2], call)
        task.unmodelled.append("an operator that the file replaces")
        return task
    if path.startswith("airflow.") and OPERATOR.search(path):
        check_operator_call(state, path, call)
    return _operator(state, path, call)


def _is_replaced(state: State, path: str) -> bool:
    """Under any path, since one module forwards to another. An `__init__` may be a base's."""
    endings = (f".{path.rpartition('.')[2]}", "Operator.__init__", "Sensor.__init__")
    modules = state.modules
    return modules.is_patched(path) or any(each.endswith(endings) for each in modules.patched)


def _operator(state: State, path: str, call: Call) -> TaskObject:
    is_mapped = path.endswith("partial")
    name = path.removesuffix(".partial").rpartition(".")[2]
    is_airflows = path.startswith("airflow.") and name[:1].isupper()
    is_certain = is_airflows and not is_mapped and bool(OPERATOR.search(name))
    task = make_task(state, call, name if is_airflows else "", is_certain=is_certain)
    task.is_sensor = bool(SENSOR.search(name))
    if is_mapped:
        task.unmodelled.append("a mapped task")
    if SKIPS_OTHERS.search(name):
        task.unmodelled.append("a short circuit" if "Short" in name else "a branch")
    if WAITS_FOR_A_PERSON.match(name):
        task.unmodelled.append("a task that waits for a person")
    if name == "SubDagOperator" and isinstance(inner := call.keywords.get("subdag"), DagObject):
        inner.is_subdag, task.unseen = True, call.result()
        task.unmodelled.append("a SubDAG")
    if not is_airflows:
        task.unseen = call.result()
        if call.keywords.get("end_date") is not None:
            task.arguments["end_date"] = state.unknown(f"what {name} does with its end_date")
        if task.graph and not (is_mapped or OPERATOR.search(name)):
            task.graph.note_gap(task.line, f"a task that is made by {call.callee}(...)")
    return task


def _lineage(own: Class) -> Iterator[Class | Imported]:
    yield own
    for base in own.bases:
        if isinstance(base, Class):
            yield from _lineage(base)
        elif isinstance(base, Imported):
            yield base


def _from_own_class(state: State, own: Class, call: Call) -> TaskObject | Group | None:
    lineage = list(_lineage(own))
    foreign = [each for each in lineage if isinstance(each, Imported)]
    bases = [each for each in foreign if each.key == "airflow.TaskGroup"]
    bases += [each for each in foreign if OPERATOR.search(each.name)]
    if not bases:
        is_operator = OPERATOR.search(own.name) or "task_id" in call.keywords
        return _operator(state, own.name, call) if is_operator else None
    instance = OwnInstance(own, call.result(harmless=False), bases[0])
    # Airflow fills in arguments that the interpreter may not know of, so no failure is certain.
    with state.path.provisionally(True):
        instance.initialise(state, own, call)
        if not instance.made:
            instance.guess(state, own, call)
    if isinstance(task := instance.made, TaskObject):
        task.inputs.append(call)
        task.take_inputs(state, call.values)
        if any(each.name.endswith("SkipMixin") for each in foreign):
            task.unmodelled.append("a task that may skip others")
        classes = (each for each in lineage if isinstance(each, Class))
        task.own_work = [
            each.names[name] for each in classes for name in WORK if name in each.names
        ]
    return instance.made


@dataclass(eq=False)
class OwnInstance(ForeignInstance, StandsFor):
    """`self`, while the `__init__` of the file's own operator or task group runs."""

    base: Imported

    def initialise(self, state: State, own: Class | None, call: Call) -> None:
        """Runs the first `__init__` from `own` upwards."""
        while own and "__init__" not in own.names:
            own = _next_above(own)
        if not own:
            self._make(state, call)
        elif isinstance(init := own.names["__init__"], Function):
            keywords = call.keywords if self._is_group else _with_defaults(state, init, call)
            init.call(state, Call([self, *call.args], keywords, call.origin, call.more))
        else:
            self.guess(state, own, call)

    def guess(self, state: State, own: Class, call: Call) -> None:
        """For an `__init__` that cannot be followed. What it names may not reach Airflow."""
        keywords = merged(state, call.keywords)
        for name in _own_parameters(own):
            if name in keywords and name not in PLACING and not self._is_group:
                cause = state.unknown(f"what {own.name} does with its {name}")
                keywords[name] = cause.derive(keywords[name])
        self._make(state, Call(call.args, keywords, call.origin, call.more))
        if isinstance(self.made, TaskObject):
            self.made.unseen = self.unknown

    @property
    def _is_group(self) -> bool:
        return self.base.key == "airflow.TaskGroup"

    def _make(self, state: State, call: Call) -> None:
        if self._is_group:
            self.made = group = make_group(state, call)
            group.is_subclass = True
        else:
            self.made = _operator(state, self.base.name, call)

    def inherited(self, state: State, below: Class, name: str) -> Value:
        if name != "__init__":
            return super().inherited(state, below, name)
        return Method(lambda state, call: self.initialise(state, _next_above(below), call))

    def attribute(self, state: State, name: str) -> Value:
        if self.made and not isinstance(self.of.names.get(name), Function):
            return self.made.attribute(state, name)
        return super().attribute(state, name)

    def assign(self, state: State, name: str, value: Value) -> None:
        if isinstance(self.made, TaskObject):
            self.made.arguments[name] = state.path.doubt or value


def _next_above(own: Class) -> Class | None:
    first = own.bases[0] if own.bases else None
    return first if isinstance(first, Class) else None


def _own_parameters(own: Class) -> set[str]:
    methods = (m for each in _lineage(own) if isinstance(each, Class) for m in each.methods)
    functions = (each for each in methods if isinstance(each, Function))
    inits = (each for each in functions if getattr(each.node, "name", "") == "__init__")
    return {name for init in inits for name in init.parameters[1:]}


def _with_defaults(state: State, init: Function, call: Call) -> Dict:
    """Airflow gives an operator's `__init__` those of the default_args that it names."""
    place = Place(state, call.keywords, "task_group")
    defaults, keywords = place.defaults(state, call.keywords), merged(state, call.keywords)
    init = init.wrapped or init
    for name in init.parameters[1:]:
        if name not in keywords and (name in defaults or defaults.rest):
            keywords[name] = defaults.find(name)
    if init.node.args.kwarg:
        keywords.setdefault("dag", place.dag)
    return keywords
