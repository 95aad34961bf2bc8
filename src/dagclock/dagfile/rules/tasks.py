"""A DAG's tasks on one release, with their edges and outlets."""

import re
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import DagObject
from dagclock.dagfile.declared.graph import TaskObject
from dagclock.dagfile.results import Rejection
from dagclock.dagfile.rules.conditions import condition_from
from dagclock.dagfile.rules.notes import Notes, NotKnown
from dagclock.dagfile.rules.operators import operator_of
from dagclock.dagfile.rules.periods import Period
from dagclock.dagfile.rules.settings import TaskArguments, task_defaults, task_settings
from dagclock.dagfile.rules.task_arguments import check_task_arguments
from dagclock.interpreter.machine.values import List, Opaque, Value
from dagclock.model.assets import Asset
from dagclock.model.dag import Unmodelled
from dagclock.model.task import Task

KEY = re.compile(r"[\w.-]{1,250}")  # What Airflow takes as the id of a DAG or a task.
KEY_ADVICE = "use up to 250 letters, digits, dashes, dots and underscores"


def tasks_of(dag: DagObject, periods: list[Period], notes: Notes) -> tuple[Task, ...]:
    """`periods` are those of `task_periods`. Only what the tasks update can be unknown."""
    by_id: dict[str, Task] = {}
    defaults = task_defaults(notes.release.settings)
    for declared, period in zip(dag.graph.tasks, periods, strict=False):
        task = _task(declared, period, defaults, notes)
        if first := by_id.get(task.task_id):
            upstream = tuple(dict.fromkeys(first.upstream + task.upstream))
            task = replace(first, upstream=upstream, outlets=first.outlets + task.outlets)
        by_id[task.task_id] = task
    notes.unmodelled += dag.graph.gaps
    for cause in dag.hidden_tasks:
        notes.unmodelled.append(Unmodelled(cause.line, f"any task made by {cause.what}", "tasks"))
    # The tasks of unseen code need one to stand for them only if no other has their dates.
    if dag.hidden_tasks and periods[-1] not in periods[:-1]:
        line, (_, start, end) = dag.hidden_tasks[0].line, periods[-1]
        task_id = dag.graph.free_id(f"line_{line}")
        by_id[task_id] = Task(task_id=task_id, start_date=start, end_date=end, line=line)
    return _without_cycles(dag, by_id, notes)


def _task(task: TaskObject, period: Period, defaults: dict[str, Any], notes: Notes) -> Task:
    setting = period.start, period.end, defaults
    if task.plain and task.plain[0] == setting:
        return task.plain[1]
    arguments = TaskArguments(task, notes)
    if task.is_certain and not KEY.fullmatch(task.id):
        reason = f"{task.id!r:.80} is not a task_id: {KEY_ADVICE}"
        arguments.notes.fatal.append(Rejection(task.line, reason))
    check_task_arguments(arguments)
    for what in task.unmodelled:
        arguments.not_played(what)
    if rest := task.arguments.rest or task.more_arguments:
        arguments.not_played(f"task arguments that hang on {rest.what}", rest.line)
    made = Task(
        task_id=task.id,
        upstream=tuple(dict.fromkeys(t.id for t in task.upstream if t.graph is task.graph)),
        start_date=period.start,
        end_date=period.end,
        outlets=_outlets(arguments),
        operator=operator_of(arguments),
        line=task.line,
        **task_settings(arguments, defaults),
    )
    if arguments.is_plain:
        task.plain = setting, made
    return made


def _without_cycles(dag: DagObject, by_id: dict[str, Task], notes: Notes) -> tuple[Task, ...]:
    place = {task_id: index for index, task_id in enumerate(by_id)}
    tasks = tuple(by_id.values())
    if all(place[first] < place[task.task_id] for task in tasks for first in task.upstream):
        return tasks
    try:
        TopologicalSorter({task.task_id: task.upstream for task in tasks}).prepare()
    except CycleError as error:
        if not (dag.graph.gaps or dag.hidden_tasks):
            cycle = error.args[1]
            reason = f"its tasks form a cycle: {' >> '.join(cycle):.300}"
            notes.invalid.append(Rejection(by_id[cycle[0]].line, reason))
        # Edges from different branches can form a cycle that no run has. Those forwards cannot.
        return tuple(
            replace(task, upstream=tuple(t for t in task.upstream if place[t] < index))
            for index, task in enumerate(tasks)
        )
    return tasks


def outlets_given(task: TaskObject) -> list[Value]:
    if (given := task.arguments.find("outlets")) is None:
        return []
    outlets = [*given, given.rest] if isinstance(given, List) else [given]
    return [outlet for outlet in outlets if outlet is not None]


def _outlets(arguments: TaskArguments) -> tuple[Asset, ...]:
    assets: list[Asset] = []
    for outlet in outlets_given(task := arguments.task):
        notes = arguments.notes
        with notes.about("what a task updates", task.line):
            if isinstance(outlet, Opaque):
                raise NotKnown(outlet)
            # Anything else among the outlets is lineage, which schedules nothing.
            if isinstance(outlet, Constructed) and outlet.is_asset and not outlet.is_alias:
                assets += condition_from(outlet, notes.rules, task.line).assets
    return tuple(assets)
