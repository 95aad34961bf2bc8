"""A DAG as `explain` and `diff` take it: tasks succeed, and only a sensor for a time waits."""

from dataclasses import replace

from dagclock.model.dag import Dag
from dagclock.model.task import Empty, ExternalTask, LatestOnly, Sensor, Task


def with_instant_tasks(dag: Dag) -> Dag:
    """No task looks at another DAG, and those that cannot bear on any run are left out."""
    tasks = [_on_its_own(task) for task in dag.tasks]
    has_rules = any(task.operator or task.trigger_rule != "all_success" for task in tasks)
    waits = any(isinstance(task.operator, Sensor) for task in tasks)
    if not (waits or (has_rules and dag.outlets)):
        # The tasks' dates still bound the runs, so one stays for each pair of them.
        kept = {
            task.task_id if task.outlets else (task.start_date, task.end_date): task
            for task in tasks
        }
        tasks = list(map(_bare, kept.values()))
    parse = dag.reparse
    reparse = (lambda at: with_instant_tasks(parse(at))) if parse else None
    return replace(dag, tasks=tuple(tasks), reparse=reparse)


def _on_its_own(task: Task) -> Task:
    match task.operator:
        case None | LatestOnly():
            return task
        case Sensor(awaits=awaits) if awaits and not isinstance(awaits, ExternalTask):
            return task
    return replace(task, operator=None)


def _bare(task: Task) -> Task:
    return Task(
        task_id=task.task_id,
        start_date=task.start_date,
        end_date=task.end_date,
        outlets=task.outlets,
        operator=Empty(),
    )
