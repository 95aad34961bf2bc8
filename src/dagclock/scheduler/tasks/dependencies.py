"""What a task waits for before it is scheduled: its upstream tasks, and its own past."""

from collections import Counter
from datetime import datetime, timedelta
from math import ceil
from typing import Literal

from dagclock.model.task_instance import Wait
from dagclock.scheduler.rows import TaskRow
from dagclock.scheduler.state import DagState

Verdict = Literal["run", "wait", "skipped", "upstream_failed"]
LONGEST_BACKOFF = 24 * 3600
NONE_FINISHED = Counter[str]()


def by_trigger_rule(ti: TaskRow) -> Verdict:
    """What the states of its upstream tasks mean for a task. Some need not be waited for."""
    everyone, rule = len(ti.task.upstream), ti.task.trigger_rule
    if not everyone or rule == "always":
        return "run"
    states = ti.upstream_states or NONE_FINISHED
    success, skipped = states["success"], states["skipped"]
    failures = states["failed"] + states["upstream_failed"]
    all_done = success + skipped + failures >= everyone
    when_done: Verdict = "run" if all_done else "wait"
    match rule:
        case "all_success" | "none_failed" | "none_failed_min_one_success" if failures:
            return "upstream_failed"
        case "all_success" | "none_skipped" | "all_done_min_one_success" if skipped:
            return "skipped"
        case "none_failed_min_one_success" | "one_success" if skipped == everyone:
            return "skipped"
        case "all_failed" if success or skipped:
            return "skipped"
        case "all_skipped" if success or failures:
            return "skipped"
        case "one_success" if success:
            return "run"
        case "one_failed" if failures:
            return "run"
        case "one_done" if success or states["failed"]:
            return "run"
        case "one_success" | "all_done_min_one_success" if all_done and not success:
            return "upstream_failed"
        case "one_failed" | "one_done" if all_done:
            return "skipped"
    return when_done


def wait_for_past(ti: TaskRow, state: DagState) -> Wait | None:
    """The task of the previous run that has yet to succeed or be skipped, if there is one."""
    task, row, catchup = ti.task, ti.row, state.dag.catchup
    date = row.run.logical_date
    if not (task.depends_on_past and date):
        return None
    # With catchup on, Airflow looks past manual runs.
    earlier = (r for r in state.rows_before(date) if not (catchup and r.run.run_type == "manual"))
    if not (previous := next(earlier, None)):
        return None
    before = previous.run.logical_date
    if catchup and before and task.start_date and before < task.start_date:
        return None
    own = previous.tasks.get(task.task_id)
    may_be_new = not own and state.release.new_task_ignores_the_past
    if may_be_new and not any(task.task_id in other.tasks for other in state.rows_before(date)):
        return None
    if not own or own.state not in ("success", "skipped"):
        return Wait("depends-on-past", task_id=task.task_id, date=before)
    for task_id in row.graph.downstream[task.task_id] if task.wait_for_downstream else ():
        if (child := previous.tasks.get(task_id)) and child.state not in ("success", "skipped"):
            return Wait("wait-for-downstream", task_id=task_id, date=before)
    return None


def retry_at(ti: TaskRow, now: datetime) -> datetime:
    """When a task that has just failed may try again."""
    task, run = ti.task, ti.row.run
    if task.retry_backoff in (0, 1):
        return now + task.retry_delay
    try:
        least = max(
            1, ceil(task.retry_delay.total_seconds() * task.retry_backoff ** (ti.tries - 1))
        )
    except OverflowError:
        least = LONGEST_BACKOFF
    from hashlib import sha1  # Slow to import, and seldom needed.

    # Airflow spreads the retries out by a hash, so they look random but are always the same.
    key = f"{run.dag_id}#{task.task_id}#{run.logical_date}#{ti.tries}"
    spread = int(sha1(key.encode(), usedforsecurity=False).hexdigest(), 16) % least
    delay = timedelta(seconds=min(least + spread, LONGEST_BACKOFF))
    return now + min(delay, task.max_retry_delay or delay)
