"""Reasons that lie inside a run: which task waits, and for what."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from dagclock.diagnosis.reasons.reason import Cause, cause
from dagclock.model.dag import Dag
from dagclock.model.instants import MOMENT
from dagclock.model.task_instance import FAILURES, FINISHED, Step, TaskInstance, Wait
from dagclock.scheduler import Run, Simulation

MOST_WAITS = 3  # A run of a thousand tasks can wait for as many things.
CODES = {
    "paused": "task-paused",
    "time": "sensor-waiting",
    "outside": "sensor-waiting",
    "external-task": "sensor-waiting",
}
# The tasks of a run that wait for one thing, and the step of the first of them.
Waiting = tuple[list[str], Step]


def step_at(task: TaskInstance, at: datetime) -> Step:
    return next((step for step in reversed(task.steps) if step.since <= at), Step(at, None))


def was_running(run: Run, at: datetime) -> bool:
    if run.started_at and run.started_at <= at:
        return not (run.ended_at and run.ended_at <= at)
    # A run that was cleared later has forgotten its start, but its tasks have not.
    steps = (step_at(task, at) for task in run.tasks)
    return any(step.wait or step.state == "running" for step in steps)


def task_causes(simulation: Simulation, run: Run, dag: Dag, at: datetime) -> Iterator[Cause]:
    """What held a running run up at `at`. Nothing, if all that was left of it was at work."""
    if run.tasks and run.logical_date and run.logical_date > at:
        yield cause("queued-future", "idle", run=run, date=run.logical_date)
        return
    waits: dict[Wait, Waiting] = {}
    working, idle = list[str](), list[str]()
    for task in run.tasks:
        step = step_at(task, at)
        if step.wait:
            waits.setdefault(step.wait, ([], step))[0].append(task.task_id)
        elif step.state not in FINISHED:
            (working if step.state else idle).append(task.task_id)
    for wait, (task_ids, step) in islice(waits.items(), MOST_WAITS):
        found = _about_wait(simulation, wait, dag, at)
        facts = {"run": run, "tasks": task_ids, "since": step.since, **wait._asdict()}
        yield found._replace(facts={**facts, **found.facts})
    if idle and waits:
        yield cause("upstream", "behind", tasks=idle)
    elif idle and working:
        yield cause("upstream", run=run, tasks=idle, others=working)


def failure_causes(simulation: Simulation, run: Run, dag: Dag) -> Iterator[Cause]:
    """Why a run failed, if it was not simply that the work of a task went wrong."""
    if not (end := run.ended_at):
        return
    if run.failed_by == "timeout":
        yield cause("run-timed-out", run=run, end=end)
        yield from task_causes(simulation, run, dag, end - MOMENT)
    elif run.failed_by == "deadlock":
        stuck = [task.task_id for task in run.tasks if not task.state]
        yield cause("deadlock", run=run, end=end, tasks=stuck)
    for task in run.tasks if run.failed_by == "tasks" else ():
        gave_up = task.ended_at if task.state == "failed" else None
        wait = gave_up and step_at(task, gave_up - MOMENT).wait
        if gave_up and wait and CODES.get(wait.code) == "sensor-waiting":
            yield cause("sensor-failed", run=run, task=task.task_id, end=gave_up)
            yield from islice(task_causes(simulation, run, dag, gave_up - MOMENT), MOST_WAITS)
            return


def _about_wait(simulation: Simulation, wait: Wait, dag: Dag, at: datetime) -> Cause:
    code = CODES.get(wait.code, wait.code)
    match wait.code:
        case "depends-on-past" | "wait-for-downstream":
            earlier = _run_dated(simulation, dag.dag_id, wait.date, at)
            state = _state_at(earlier, wait.task_id, at)
            return cause(code, earlier=earlier, state=state, has_failed=state in FAILURES)
        case "pool-full":
            return cause(code, holders=list(_holders(simulation, wait.name, at)) or None)
        case "max-active-tasks":
            case = "run" if simulation.release.max_active_tasks_is_per_run else "dag"
            return cause(code, case, limit=dag.max_active_tasks)
        case "external-task":
            return _about_other_dag(simulation, wait, at)
        case "time" | "outside":
            return cause(code, wait.code)
    return cause(code)


def _about_other_dag(simulation: Simulation, wait: Wait, at: datetime) -> Cause:
    assert wait.name and wait.date
    date = wait.date
    if not (other := simulation.dags.get(wait.name)) or other.decisions[0].since > at:
        return cause("sensor-waiting", "no-dag")
    if found := _run_dated(simulation, wait.name, date, at):
        state = _state_at(found, wait.task_id, at)
        return cause("sensor-waiting", "task" if wait.task_id else "run", other=found, state=state)
    timetable = other.dag.timetable
    if timetable.is_partitioned or (timetable.ticks and not timetable.run_dated(date)):
        dates = (run.logical_date for run in other.runs if run.created_at <= at)
        nearest = min(filter(None, dates), key=lambda each: abs(each - date), default=None)
        return cause("sensor-never-matches", nearest=nearest)
    paused = next(each.paused for each in reversed(other.decisions) if each.since <= at)
    return cause("sensor-waiting", "no-run", is_paused=bool(paused))


def _run_dated(
    simulation: Simulation, dag_id: str, date: datetime | None, at: datetime
) -> Run | None:
    runs = reversed(simulation.record(dag_id).runs)
    return next((run for run in runs if run.logical_date == date and run.created_at <= at), None)


def _state_at(run: Run | None, task_id: str | None, at: datetime) -> str:
    """Of a task or else of the run, by Airflow's name for it."""
    if run and not task_id:
        if was_running(run, at):
            return "running"
        return run.state if run.ended_at and run.ended_at <= at else "queued"
    task = next((each for each in run.tasks if each.task_id == task_id), None) if run else None
    return (step_at(task, at).state or "none") if task else "missing"


def _holders(simulation: Simulation, pool: str | None, at: datetime) -> Iterator[str]:
    for dag_id, record in simulation.dags.items():
        users = {task.task_id for task in record.dag.tasks if task.pool == pool}
        for run in record.runs if users else ():
            for task in run.tasks:
                if task.task_id in users and step_at(task, at).state == "running":
                    yield f"{dag_id}.{task.task_id}"
