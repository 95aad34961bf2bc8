"""A task's time in its run, as the stretches that a timeline draws and the words beside them."""

from datetime import datetime, tzinfo
from itertools import pairwise
from typing import Literal, NamedTuple

from dagclock.model.instants import MONTHS
from dagclock.model.task_instance import FINISHED, Step, TaskInstance, Wait

Kind = Literal["working", "waits in a slot", "waits without a slot", "waits to retry"]

WAITS_FOR = {
    "depends-on-past": "the run before",
    "wait-for-downstream": "{task_id} in the run before",
    "paused": "an unpause",
    "pool-full": "a slot in {name}",
    "pool-missing": "the missing pool {name}",
    "pool-too-small": "a larger pool {name}",
    "max-active-tasks": "max_active_tasks",
    "max-active-tis": "{name}",
    "behind-stuck-tasks": "a task ahead of it",
    "retry-delay": "a retry",
    "time": "{date}",
    "outside": "its condition",
    "external-task": "{name} of {date}",
    "triggered-run": "its run of {name}",
}


class TaskSpan(NamedTuple):
    kind: Kind
    start: datetime
    end: datetime
    wait: Wait | None


def spans_of(task: TaskInstance, now: datetime) -> list[TaskSpan]:
    """The time that it waits for its upstream tasks is left blank."""
    return [
        TaskSpan(_kind(step), step.since, following.since, step.wait)
        for step, following in pairwise([*task.steps, Step(now, None)])
        if step.state not in FINISHED and (step.state or step.wait)
    ]


def _kind(step: Step) -> Kind:
    if step.state == "running":
        return "waits in a slot" if step.wait else "working"
    return "waits to retry" if step.state == "up_for_retry" else "waits without a slot"


def task_words(task: TaskInstance, now: datetime, tz: tzinfo) -> str:
    """What it waits for, or else how it has ended and what it waited for longest."""
    if task.wait:
        return f"waits for {_waited_for(task.wait, tz)}"
    words: list[str] = [task.state or "no state"] if task.state != "success" else []
    if task.tries > 1:
        words.append(f"{task.tries:,} tries")
    waits = [span for span in spans_of(task, now) if span.wait and span.kind != "waits to retry"]
    longest = max(waits, key=lambda span: span.end - span.start, default=None)
    if longest and longest.wait:
        words.append(f"waited for {_waited_for(longest.wait, tz)}")
    return ", ".join(words)


def _waited_for(wait: Wait, tz: tzinfo) -> str:
    local = wait.date and wait.date.astimezone(tz)
    date = local and f"{MONTHS[local.month - 1]} {local.day} {local:%H:%M}"
    return WAITS_FOR[wait.code].format(name=wait.name, task_id=wait.task_id, date=date)
