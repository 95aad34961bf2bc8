"""The decorators: `@dag`, `@asset`, `@task` and `@task_group`."""

from dataclasses import dataclass, field, replace

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import make_dag
from dagclock.dagfile.declared.graph import Group, Output, TaskMaker, TaskObject
from dagclock.dagfile.declared.record import record, reject
from dagclock.dagfile.declared.refused_calls import check_operator_call
from dagclock.dagfile.declared.tasks import make_group, make_task
from dagclock.dagfile.results import Rejection
from dagclock.interpreter.machine.containers import items_of, merged
from dagclock.interpreter.machine.forks import maybe
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Call, Dict, Method, Model, Opaque, Perhaps, Value
from dagclock.interpreter.objects.calls import invoke
from dagclock.interpreter.objects.functions import Function
from dagclock.model.release import RELEASES

# By the first word of a form of `@task`.
ASSET_ARGUMENTS = frozenset(
    """schedule is_paused_upon_creation dag_id dag_display_name description params access_control
    on_success_callback on_failure_callback owner_links tags name uri group extra watchers outlets
    """.split()  # noqa: SIM905
)
NOT_PLAYED = {
    "branch": "a branch",
    "short": "a short circuit",
    "run": "a task that may skip itself",
    "skip": "a task that may skip itself",
}


def _name_of(state: State, function: Value) -> Value:
    if isinstance(function, TaskDecorator):
        function = function.function
    if isinstance(function, Function):
        return function.name
    return state.unknown("the name of a decorated function")


@dataclass(eq=False)
class DagFunction(Model):
    """A function under `@dag`. Each call makes a DAG."""

    options: Call
    function: Value
    bare: bool = False
    label = "a @dag function"
    runs_code = True

    def call(self, state: State, call: Call) -> Value:
        record(state).uncalled.pop(self, None)
        given = Dict()
        if isinstance(self.function, Function) and (
            fault := self.function.bind(state, call, given)
        ):
            state.fail(TypeError, f"{self.function.name!s}() {fault}")
        dag = make_dag(state, self.options, _name_of(state, self.function))
        dag.bare_decorator, dag.function_params = self.bare, given
        # Airflow hands the function a placeholder for each of its arguments.
        param = Opaque(call.origin.line, "a parameter of the DAG", harmless=True)
        names = self.function.parameters if isinstance(self.function, Function) else ()
        with dag.opened(state):
            invoke(state, self.function, Call([], Dict(dict.fromkeys(names, param)), call.origin))
        return dag


def dag_decorator(state: State, options: Call) -> Value:
    def decorate(state: State, call: Call, *, bare: bool = False) -> Value:
        made = DagFunction(options.with_args() if bare else options, call.args[0], bare)
        if not state.modules.depth:
            record(state).uncalled[made] = options.origin.line
        return made

    if options.args and isinstance(options.args[0], Model):
        return decorate(state, options, bare=True)
    return Method(lambda state, call: decorate(state, call) if call.args else call.result())


def asset_decorator(state: State, options: Call) -> Value:
    """`@asset` and `@asset.multi`: a DAG whose one task updates the asset or assets."""

    def decorate(state: State, call: Call) -> Value:
        given, line = options.keywords, options.origin.line
        function = call.args[0] if call.args else None
        name = given.find("name") or _name_of(state, function)
        if "outlets" in given:
            outlets = items_of(state, given["outlets"])
            made = Constructed("AssetAll", line, list(outlets), unknown=outlets.rest)
        else:
            made = Constructed("Asset", line, [name, given.find("uri") or name])
        arguments = merged(state, given)
        for key in arguments.keys() - {"schedule", "is_paused_upon_creation"}:
            del arguments[key]
        arguments.update(dag_id=given.find("dag_id") or name, catchup=False)
        dag = make_dag(state, Call([], arguments, options.origin))
        with dag.opened(state):
            task = {"task_id": _name_of(state, function), "outlets": given.get("outlets", made)}
            keywords = Dict({**task, "python_callable": function})
            make_task(state, Call([], keywords, options.origin), "python", is_certain=False)
        return made

    if options.args or options.keywords.find("schedule", ...) is ...:
        rejection = Rejection(0, "@asset needs a schedule", "schedule")
        reject(state, TypeError, dict.fromkeys(RELEASES, rejection))
        return options.result()
    for name, value in options.keywords.named().items():
        if name not in ASSET_ARGUMENTS and not isinstance(value, Perhaps):
            state.fail(TypeError, f"@asset has no argument {name}")
    return Method(decorate)


@dataclass(eq=False)
class TaskDecorator(TaskMaker):
    """`@task` in any of its forms. Once it has its function, each call makes a task."""

    form: str  # Such as "sensor" for `@task.sensor`, or "setup".
    keywords: Dict = field(default_factory=Dict)
    function: Value = None
    wrapped_in: tuple[str, ...] = ()  # The forms of the decorators above it.
    partial: Call | None = None  # The arguments that it has been given for mapping.
    label = "a task function"

    def call(self, state: State, call: Call) -> Value:
        if self.function:
            check_operator_call(state, f"@task.{self.form}", self._options(state, call))
            return Output([self._task(state, call)])
        if call.args and isinstance(inner := call.args[0], TaskDecorator):
            return replace(inner, wrapped_in=(*inner.wrapped_in, self.form))
        # `@task.run_if(condition)` takes a function too, but that is not the task's.
        decorates = call.args and self.form not in ("run_if", "skip_if")
        function = call.args[0] if decorates and not isinstance(call.args[0], str) else None
        by_name = call.keywords.get("python_callable")
        return replace(self._overridden(state, call), function=function or by_name)

    def _options(self, state: State, call: Call) -> Call:
        """What its operator is given."""
        name = Dict({"task_id": _name_of(state, self.function), "python_callable": self.function})
        return Call([], merged(state, name, self.keywords), call.origin)

    def _task(self, state: State, call: Call) -> TaskObject:
        options = self._options(state, call)
        task = make_task(state, options, self.form, is_certain=True, numbered=True)
        task.is_sensor = self.form == "sensor"
        for inputs in filter(None, (self.partial, call)):
            task.inputs.append(inputs)
            task.take_inputs(state, [*inputs.values, inputs.more, inputs.keywords.rest])
        for form in (self.form, *self.wrapped_in):
            if form in ("setup", "teardown") and task.graph:
                task.graph.note_gap(task.line, "a setup or teardown task")
            elif what := NOT_PLAYED.get(form.partition("_")[0]):
                task.unmodelled.append(what)
        return task

    def _overridden(self, state: State, call: Call) -> "TaskDecorator":
        return replace(self, keywords=merged(state, self.keywords, call.keywords))

    def _expand(self, state: State, call: Call) -> Output:
        task = self._task(state, call)
        task.unmodelled.append("a mapped task")
        task.is_certain = False  # Its operator is made, and checks its arguments, only as it runs.
        return Output([task])

    def attribute(self, state: State, name: str) -> Value:
        if not self.function:
            return replace(self, form=name)
        if name in ("expand", "expand_kwargs"):
            return Method(self._expand)
        if name == "partial":
            return Method(lambda state, call: replace(self, partial=call))
        if name == "override":
            return Method(self._overridden)
        if name == "__name__":
            return _name_of(state, self.function)
        return super().attribute(state, name)

    def escape(self, state: State, cause: Opaque) -> None:
        if self.function:
            maybe(state, cause, lambda: self._task(state, Call([], Dict(), state.origin())))


@dataclass(eq=False)
class GroupFunction(TaskMaker):
    """A function under `@task_group`. Each call runs it."""

    keywords: Dict = field(default_factory=Dict)
    function: Value = None
    partial: Dict = field(default_factory=Dict)  # The arguments that it has been given for mapping.
    label = "a task group"
    runs_code = True

    def call(self, state: State, call: Call) -> Value:
        if self.function is None:
            made = self._overridden(state, call)
            for given in call.args[:1]:
                if isinstance(given, str):
                    made.keywords["group_id"] = given
                else:
                    made.function = given
            return made
        return self._run(state, call, self._group(state, call))

    def _group(self, state: State, call: Call) -> Group:
        name = Dict({"group_id": _name_of(state, self.function)})
        options = Call([], merged(state, name, self.keywords), call.origin)
        return make_group(state, options, numbered=True)

    def _run(self, state: State, call: Call, group: Group) -> Value:
        with record(state).within(group):
            result = invoke(state, self.function, call)
        return group if result is None else result

    def _overridden(self, state: State, call: Call) -> "GroupFunction":
        return replace(self, keywords=merged(state, self.keywords, call.keywords))

    def attribute(self, state: State, name: str) -> Value:
        if name == "override":
            return Method(self._overridden)
        if name == "partial":
            return Method(lambda state, call: replace(self, partial=call.keywords))
        return Method(self._expand) if name.startswith("expand") else super().attribute(state, name)

    def _expand(self, state: State, call: Call) -> Value:
        group, given = self._group(state, call), merged(state, self.partial)
        given.rest = Opaque(call.origin.line, "a mapped argument", harmless=True)
        if group.graph:
            group.graph.note_gap(call.origin.line, "a mapped task group")
        result = self._run(state, Call([], given, call.origin, given.rest), group)
        for task in group.ends(state, last=False):
            task.take_inputs(state, call.values)
        return result
