"""Takes each running run through its tasks, and ends it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from dagclock.model.instants import earliest
from dagclock.model.run import RunFailure
from dagclock.model.task import Empty, Sensor
from dagclock.model.task_instance import FAILURES, FINISHED, TaskState, Wait
from dagclock.scheduler.clock import Clock
from dagclock.scheduler.rows import NO_GRAPH, NO_WORK, RunRow, TaskRow
from dagclock.scheduler.runs import RunMaker
from dagclock.scheduler.state import DagState
from dagclock.scheduler.tasks.dependencies import Verdict, by_trigger_rule, retry_at, wait_for_past
from dagclock.scheduler.tasks.slots import Slots

# A run, by its DAG and its logical date or else its number, and one of its tasks or else None.
Watched = tuple[str, datetime | int | None, str | None]
RULED_OUT = ("skipped", "upstream_failed")
SCHEDULABLE = (None, "up_for_retry", "up_for_reschedule")


class TaskRunner:
    """The scheduler's side of tasks. It looks only at those for which something has changed."""

    def __init__(self, clock: Clock, runs: RunMaker, slots: Slots) -> None:
        self._clock, self._runs, self._slots = clock, runs, slots
        self.to_examine: dict[RunRow, dict[TaskRow, None]] = {}
        self._watchers = defaultdict[Watched, dict[TaskRow, None]](dict)
        self.alerted: list[TaskRow] = []  # Tries that wait for something that has changed.
        self._doubtful: set[RunRow] = set()  # With a task under way that should not be.

    def look_again(self, row: RunRow, tis: Iterable[TaskRow] = ()) -> None:
        if row.state == "running":
            self.to_examine.setdefault(row, {}).update(dict.fromkeys(tis))

    def started_or_made(self, row: RunRow) -> None:
        if row.state == "running":
            self.take_up(row)
        if not self._watchers:
            return
        self.changed(row)
        # It may have come between a later run and the past that that one was waiting for.
        date = row.run.logical_date
        for other in self._runs.states[row.run.dag_id].running:
            if date and other.run.logical_date and other.run.logical_date > date:
                self.look_again(other, other.tasks.values())

    def take_up(self, row: RunRow) -> None:
        """Call when a run has started, or a person has done something that may bear on it."""
        if row.graph is NO_GRAPH:
            return
        date, is_paused = row.run.logical_date, self._runs.states[row.run.dag_id].paused
        if self._runs.is_up and not is_paused and not (date and date > self._clock.now):
            self.follow_edit(row)
        self.look_again(row, row.tasks.values())

    def follow_edit(self, row: RunRow) -> None:
        graph = self._runs.states[row.run.dag_id].dag.graph
        if row.graph is graph:
            return
        row.graph = graph
        for task_id, ti in row.tasks.items():
            if task := row.graph.tasks.get(task_id):
                ti.task = task
                if ti.state == "removed":
                    self.move(ti, None)
            elif ti.state != "removed":
                self.move(ti, "removed")
        row.add_tasks()
        row.recount()

    def move(self, ti: TaskRow, state: TaskState | None, wait: Wait | None = None) -> None:
        """Change a task's state, and tell whatever depends on it."""
        row, now = ti.row, self._clock.now
        if state != "running" and ti.state:
            counts_on = state == "deferred" and self._runs.release.deferred_task_counts_as_active
            self._slots.release(ti, keeps="max-active-tis" if counts_on else None)
        ti.wake = None
        children = row.set_state(ti, state)
        ti.note(now, wait)
        if state == "scheduled":
            self._slots.request(ti)
        elif state in FINISHED or not state:
            ti.current = None
            if state:
                ti.ended_at = ti.ended_at or now
            self.look_again(row, children)
        if self._watchers:
            self.changed(row, ti.task.task_id)

    def retry_later(self, ti: TaskRow) -> None:
        operator, now = ti.task.operator, self._clock.now
        is_rescheduled = isinstance(operator, Sensor) and operator.mode == "reschedule"
        if not (is_rescheduled and self._runs.release.sensor_timeout_spans_retries):
            ti.waiting_since = None
        ti.current, ti.ended_at, again = None, now, retry_at(ti, now)
        self.move(ti, "up_for_retry", Wait("retry-delay", date=again))
        self._clock.set(ti, again)

    def watch(self, watched: Watched, ti: TaskRow) -> None:
        self._watchers[watched][ti] = None

    def changed(self, row: RunRow, task_id: str | None = None) -> None:
        run = row.run
        for ti in self._watchers.pop((run.dag_id, run.logical_date or run.number, task_id), ()):
            self.look_again(ti.row, [ti])
            if ti.current:
                self.alerted.append(ti)

    def examine(self) -> None:
        """Schedule, skip or fail each task that can be, and end the runs that are over.

        What follows from that is for the next pass, so a task that was ready gets its slot first.
        """
        rows, self.to_examine = self.to_examine, {}
        for row, tis in rows.items():
            if row.state == "running":
                self._examine(row, self._runs.states[row.run.dag_id], tis)

    def _examine(self, row: RunRow, state: DagState, tis: Iterable[TaskRow]) -> None:
        now, date, timeout = self._clock.now, row.run.logical_date, state.dag.dagrun_timeout
        deadline = row.started_at + timeout if timeout and row.started_at else None
        # Airflow does not look at the clock for the runs of a paused DAG.
        if (
            deadline
            and not state.paused
            and (now > deadline or (now == deadline and row.unfinished))
        ):
            self._time_out(row)
            return
        is_early = bool(date and date > now)  # No task starts before its run's logical date.
        if deadline or is_early:
            times_out = deadline if deadline and deadline > now else None
            self._clock.set(row, earliest(times_out, date if is_early else None))
        if is_early or (state.paused and not row.has_begun):
            return
        row.has_begun = True
        for ti, verdict in [(ti, by_trigger_rule(ti)) for ti in tis if ti.state not in FINISHED]:
            if ti.state in SCHEDULABLE:
                self._decide(ti, verdict, state)
            elif verdict in RULED_OUT:
                self._doubtful.add(row)
        if row not in self.to_examine:
            self._end_if_over(row, state)

    def _end_if_over(self, row: RunRow, state: DagState) -> None:
        if row in self._doubtful and not state.paused and self._call_off(row) and row.unfinished:
            self._end(row, "deadlock")
            return
        if row.under_way or row in self.to_examine:  # Calling a task off asks for another pass.
            return
        if not row.unfinished:
            leaves = (row.tasks[key] for key in row.graph.leaves if key in row.tasks)
            self._end(row, "tasks" if any(ti.state in FAILURES for ti in leaves) else None)
        elif _is_deadlocked(row):
            self._end(row, "deadlock")

    def _decide(self, ti: TaskRow, verdict: Verdict, state: DagState) -> None:
        row = ti.row
        if row.let_through and _is_left_out(ti):
            verdict = "skipped"
        if verdict in RULED_OUT:
            self._rule_out(ti, verdict)
        elif ti.wake or (ti.current and ti.current.last_poke):
            return  # Its retry or its next poke is still to come.
        elif verdict == "wait":
            ti.note(self._clock.now)
        elif wait := wait_for_past(ti, state):
            ti.note(self._clock.now, wait)
            self.watch((row.run.dag_id, wait.date, wait.task_id), ti)
        elif state.paused:
            ti.note(self._clock.now, Wait("paused"))
        elif _needs_no_worker(ti, state):
            ti.started_at = ti.ended_at = self._clock.now
            ti.tries += 1
            self.move(ti, "success")
        else:
            self.move(ti, "scheduled")

    def _rule_out(self, ti: TaskRow, verdict: Verdict) -> None:
        state: TaskState = "skipped" if verdict == "skipped" else "upstream_failed"
        self.move(ti, state)
        self._runs.withhold(ti.task.outlets, ti.row, state)

    def _call_off(self, row: RunRow) -> bool:
        """A mark or an edit has ruled out a task that is under way.

        Airflow stops it only in its search for a deadlock, which ends at a task that may run.
        Returns whether that search stopped a task, and found none that may run.
        """
        unfinished = [ti for _, ti in sorted(row.tasks.items()) if ti.state not in FINISHED]
        if any(ti.state == "deferred" or _may_wait_for_ever(ti) for ti in unfinished):
            return False
        for ti, verdict in [(ti, by_trigger_rule(ti)) for ti in unfinished]:
            if verdict == "run":
                return False
            if verdict in RULED_OUT:
                self._rule_out(ti, verdict)
        self._doubtful.remove(row)
        return row.unfinished < len(unfinished)

    def _time_out(self, row: RunRow) -> None:
        skips_all = self._runs.release.run_timeout_skips_unscheduled_tasks
        self._end(row, "timeout")
        for ti in row.tasks.values():
            if ti.state not in FINISHED:
                self._runs.withhold(ti.task.outlets, row, "failed")
                if ti.state or skips_all:
                    self.move(ti, "skipped")

    def _end(self, row: RunRow, failed_by: RunFailure | None) -> None:
        row.wake = None
        self._doubtful.discard(row)
        was_paused = self._runs.states[row.run.dag_id].paused
        self._runs.end(row, failed_by)
        if self._runs.states[row.run.dag_id].paused != was_paused:
            self._slots.limits_changed()
        self.changed(row)


def _is_left_out(ti: TaskRow) -> bool:
    """That goes for a task that was added after the choice, too."""
    choices = (ti.row.let_through.get(task_id) for task_id in ti.task.upstream)
    return any(chosen is not None and ti.task.task_id not in chosen for chosen in choices)


def _needs_no_worker(ti: TaskRow, state: DagState) -> bool:
    is_empty = isinstance(ti.task.operator, Empty) and not ti.task.outlets
    return is_empty and state.work_of(ti)[1:] == NO_WORK[1:]


def _is_deadlocked(row: RunRow) -> bool:
    """For a run in which no task is under way."""
    waiting = [ti for ti in row.tasks.values() if not ti.state]
    return not any(_may_wait_for_ever(ti) or by_trigger_rule(ti) == "run" for ti in waiting)


def _may_wait_for_ever(ti: TaskRow) -> bool:
    """While such a task is unfinished, Airflow does not look for a deadlock."""
    task = ti.task
    limits = task.max_active_tis_per_dag, task.max_active_tis_per_dagrun
    return task.depends_on_past or limits != (None, None)
