"""Calling things, and what to assume when the code that is called cannot be seen."""

from dateutil.relativedelta import weekday

from dagclock.dagfile.libraries.declarations import (
    SCHEDULE_NAMES,
    DagObject,
    link,
    make_dag,
    make_task,
)
from dagclock.dagfile.machine.compute import apply
from dagclock.dagfile.machine.containers import blur, forget
from dagclock.dagfile.machine.effects import at_any_time
from dagclock.dagfile.machine.state import State
from dagclock.dagfile.machine.values import (
    Call,
    Dict,
    Imported,
    Method,
    Model,
    Names,
    Opaque,
    Stream,
    Value,
    changeable,
)


def invoke(state: State, callee: Value, call: Call) -> Value:
    if isinstance(callee, Method):
        return _after_library(state, call, callee.run(state, call))
    if isinstance(callee, Model):
        return callee.call(state, call)
    if isinstance(callee, Imported) and callee.behaviour:
        return _after_library(state, call, callee.behaviour(state, call))
    if isinstance(callee, weekday):
        return apply(state, callee, call)
    if not isinstance(callee, Opaque):
        return state.fail(TypeError, f"{call.callee} cannot be called")
    returned = [hand_over(state, held, call) for held in callee.holds if isinstance(held, Model)]
    result = call_unseen(state, call, harmless=callee.harmless)
    if isinstance(result, Opaque) and not isinstance(callee, Imported):
        return callee.derive(result, *returned)
    return result


def _after_library(state: State, call: Call, result: Value) -> Value:
    """A library call that the reader could not work out may have called what it was given."""
    if not isinstance(result, Opaque):
        return result
    functions = [each for each in call.values if isinstance(each, Model) and each.runs_code]
    returned = [hand_over(state, function, call) for function in functions]
    return result.derive(*returned) if returned else result


def call_unseen(state: State, call: Call, *, harmless: bool = False) -> Value:
    """A call into code that is not read. It makes a task, or a DAG, or may do anything."""
    name, keywords = call.callee, call.keywords
    if "task_id" in keywords or name.endswith(("Operator", "Sensor")):
        task = make_task(state, keywords)
        task.unseen = task.unseen if harmless else call.result()
        return task
    result = call.result(harmless=harmless)
    if harmless:
        link(state, call.values)
        for stream in (value for value in call.args if isinstance(value, Stream)):
            forget(state, stream, result)
        return _after_library(state, call, result)
    if "dag_id" in keywords and any(key in keywords for key in (*SCHEDULE_NAMES, "start_date")):
        return unseen_dag(state, call)
    if name.endswith(("DAG", "Dag")) and name[0].isupper():
        return unseen_dag(state, call)

    # A DAG that is passed by keyword is there to be given tasks.
    dags = [value for value in keywords.values() if isinstance(value, DagObject)]
    for dag in dags or state.open_dags[-1:]:
        dag.hidden_tasks.append(result)
    hints_at_dags = (
        "dag" in name.lower()
        or any(key in keywords for key in SCHEDULE_NAMES)
        or any(type(value) is Names for value in call.values)  # It is given `globals()`.
    )
    if hints_at_dags and not (dags or state.open_dags or state.importing):
        state.may_make_dags(result)
    given = changeable([*call.args, *(v for v in keywords.values() if v not in dags)])
    return result.derive(*[hand_over(state, value, call) for value in given])


def unseen_dag(state: State, call: Call) -> DagObject:
    """A DAG from a subclass or a builder, which may do what it likes with its arguments."""
    cause = Opaque(call.origin.line, f"what {call.callee} does with its arguments")
    named = Dict({"dag_id": call.keywords.get("dag_id", call.args[0] if call.args else cause)})
    named.rest = cause
    dag = make_dag(state, Call([], named, call.origin))
    if not isinstance(named["dag_id"], str):
        dag.arguments["dag_id"] = cause
    dag.hidden_tasks.append(cause)
    dag.registered = not state.importing
    return dag


def hand_over(state: State, value: Value, call: Call) -> Value:
    """Unseen code is given `value`. Gives what that code may get by calling it."""
    cause = Opaque(call.origin.line, f"what {call.callee}(...) does with it")
    blur(state, value, cause)
    if not (isinstance(value, Model) and value.runs_code):
        return None
    data = (each for each in changeable(call.values) if not getattr(each, "runs_code", False))
    return call_back(state, value, cause.derive(*data))


def call_back(state: State, function: Value, cause: Opaque) -> Value:
    """`function` may be called at any time, with anything that `cause` holds."""
    if function in state.calls:
        return None
    keywords = Dict()
    keywords.rest = cause
    call = Call([], keywords, state.origin(), cause)
    return at_any_time(state, cause, lambda: invoke(state, function, call))
