"""The decorators that turn a function into a DAG or a group: `@dag`, `@asset`, `@task_group`."""

from dataclasses import dataclass

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import Group, TaskDecorator, make_dag, make_task
from dagclock.dagfile.declared.record import record, reject
from dagclock.dagfile.results import Rejection
from dagclock.interpreter.machine.containers import items_of, merged
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Call, Dict, Method, Model, Opaque, Value
from dagclock.interpreter.objects.calls import invoke
from dagclock.interpreter.objects.functions import Function
from dagclock.model.release import RELEASES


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
        dag = make_dag(state, self.options)
        dag.bare_decorator = self.bare
        if dag.arguments.find("dag_id") in (None, ""):
            dag.arguments["dag_id"] = _name_of(state, self.function)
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
        name = given.find("name") or _name_of(state, call.args[0] if call.args else None)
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
            make_task(state, Dict({"outlets": given.get("outlets", made)}))
        return made

    if options.args or options.keywords.find("schedule", ...) is ...:
        rejection = Rejection(0, "@asset needs a schedule", "schedule")
        reject(state, TypeError, dict.fromkeys(RELEASES, rejection))
        return options.result()
    return Method(decorate)


@dataclass(eq=False)
class GroupFunction(Model):
    """A function under `@task_group`. Each call runs it."""

    keywords: Dict
    function: Value = None
    label = "a task group"
    runs_code = True

    def call(self, state: State, call: Call) -> Value:
        if self.function is None:
            decorated = next((arg for arg in call.args if not isinstance(arg, str)), None)
            return GroupFunction(merged(state, self.keywords, call.keywords), decorated)
        with Group(self.keywords.get("default_args")).opened(state):
            result = invoke(state, self.function, call)
        return call.result() if result is None else result

    def attribute(self, state: State, name: str) -> Value:
        if name == "override":
            return Method(
                lambda state, call: GroupFunction(
                    merged(state, self.keywords, call.keywords), self.function
                )
            )
        if name == "partial":
            return Method(lambda state, call: self)
        return Method(self._expand) if name.startswith("expand") else super().attribute(state, name)

    def _expand(self, state: State, call: Call) -> Value:
        mapped = Dict()
        mapped.rest = Opaque(call.origin.line, "a mapped argument", harmless=True)
        return self.call(state, Call([], mapped, call.origin, mapped.rest))
