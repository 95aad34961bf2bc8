"""What happens to a task once it has a slot: its try, from the start to the end."""

from collections.abc import Iterable

from dagclock.model.instants import MOMENT, earliest
from dagclock.model.task import ExternalTask, LatestOnly, Sensor, Task, TriggerRun
from dagclock.model.task_instance import TaskState
from dagclock.scheduler import guards
from dagclock.scheduler.clock import Clock
from dagclock.scheduler.rows import End, TaskRow, Try
from dagclock.scheduler.runs import RunMaker
from dagclock.scheduler.tasks.latest_only import is_latest
from dagclock.scheduler.tasks.runner import TaskRunner
from dagclock.scheduler.tasks.sensors import NotYet, Sensing, next_poke
from dagclock.scheduler.tasks.slots import Slots
from dagclock.scheduler.tasks.triggering import Triggering

BETWEEN_POKES: dict[str, TaskState] = {
    "poke": "running",
    "reschedule": "up_for_reschedule",
    "deferrable": "deferred",
}


class Workers:
    """There is always a free worker, and workers go on while the scheduler is down."""

    def __init__(
        self, clock: Clock, runs: RunMaker, runner: TaskRunner, slots: Slots, outside_succeeds: bool
    ) -> None:
        self._clock, self._runs, self._runner, self._slots = clock, runs, runner, slots
        self._triggering = Triggering(clock, runs, runner, outside_succeeds=outside_succeeds)
        self._sensing = Sensing(runs.states, outside_succeeds=outside_succeeds)
        self._tries = 0

    def start(self, ti: TaskRow) -> None:
        if not ti.current:
            self._tries += 1
            guards.check_try_count(self._tries)
            now = ti.started_at = self._clock.now
            ti.current = Try(ti.task, self._runs.states[ti.row.run.dag_id].work_of(ti), now)
            ti.tries += 1
            ti.ended_at = None
        if ti.state == "scheduled":
            self._go_on(ti, ti.current)
        else:  # A task that got its slot in the same pass has skipped or cleared it.
            ti.current = None

    def wake(self, ti: TaskRow) -> None:
        if ti.current and ti.state != "up_for_reschedule":
            self._go_on(ti, ti.current)
            return
        if ti.current:
            ti.current.last_poke = None
        self._runner.look_again(ti.row, [ti])

    def rouse(self, *, after_now: bool = False) -> None:
        """Pokes that can see nothing new are not played. Play the next of those that now may."""
        alerted, disturbed = self._runner.alerted, self._slots.disturbed
        if not (alerted or disturbed):
            return
        not_before = self._clock.now + MOMENT if after_now else self._clock.now
        for ti in (*alerted, *disturbed):
            current = ti.current
            operator = current and current.task.operator
            if current and current.last_poke and isinstance(operator, Sensor | TriggerRun):
                poke = next_poke(current.last_poke, operator.poke_interval, not_before)
                self._clock.set(ti, min(poke, ti.wake or poke))
        alerted.clear()
        disturbed.clear()

    def _go_on(self, ti: TaskRow, current: Try) -> None:
        now, task = self._clock.now, current.task
        mode = task.operator.mode if isinstance(task.operator, Sensor | TriggerRun) else "poke"
        limit = task.execution_timeout if self._is_timed(task, mode) else None
        cut_off = current.began + limit if limit else None
        is_cut_off = cut_off and now >= cut_off
        outcome = current.end or (End("failed") if is_cut_off else self._do(ti, current))
        current.last_poke = None
        if isinstance(outcome, NotYet):
            state = BETWEEN_POKES[mode]
            self._runner.move(ti, state, outcome.wait)
            current.last_poke = now
            self._clock.set(ti, earliest(outcome.until, cut_off))
            if state == "up_for_reschedule":
                self._slots.doze(ti)
        elif ti.state == "deferred":
            current.end = outcome
            self._runner.move(ti, "scheduled")
        else:
            self._end(ti, current, outcome)

    def _is_timed(self, task: Task, mode: str) -> bool:
        """Whether `execution_timeout` covers its waiting."""
        if mode == "deferrable" or isinstance(task.operator, TriggerRun):
            return self._runs.release.execution_timeout_covers_waiting
        return mode != "reschedule"  # There each poke has the whole of it to itself.

    def _do(self, ti: TaskRow, current: Try) -> End | NotYet:
        now, row = self._clock.now, ti.row
        match operator := current.task.operator:
            case Sensor(awaits=awaited):
                outcome = self._sensing.poke(ti, operator, current, now)
                if (
                    isinstance(outcome, NotYet)
                    and outcome.wait
                    and isinstance(awaited, ExternalTask)
                ):
                    for task_id in awaited.task_ids or [None]:
                        self._runner.watch((awaited.dag_id, outcome.wait.date, task_id), ti)
                return outcome
            case TriggerRun():
                return self._triggering.go_on(ti, operator, current)
            case LatestOnly():
                if children := row.graph.downstream[ti.task.task_id]:
                    is_late = not is_latest(row.run, self._runs.states[row.run.dag_id], now)
                    chosen = frozenset(() if is_late else children)
                    row.let_through = {**row.let_through, ti.task.task_id: chosen}
                    self._skip_started(row.tasks.get(key) for key in children if is_late)
                return End("success")
        done = current.began + current.work.duration
        return End(current.work.state) if now >= done else NotYet(None, done)

    def _skip_started(self, tis: Iterable[TaskRow | None]) -> None:
        """Those without a state are skipped when the scheduler comes to them."""
        skips_all = self._runs.release.latest_only_skips_started_tasks
        for ti in tis:
            if ti and ti.state and (skips_all or ti.state not in ("running", "success", "failed")):
                self._runner.move(ti, "skipped")

    def _end(self, ti: TaskRow, current: Try, end: End) -> None:
        ti.ended_at, task = self._clock.now, current.task
        has_retries = ti.tries - ti.tries_before_clear <= task.retries
        if end.state == "failed" and end.may_retry and has_retries:
            self._runner.retry_later(ti)
            return
        self._runner.move(ti, end.state)
        if end.state == "success":
            self._runs.update(task, ti.row)
        else:
            self._runs.withhold(task.outlets, ti.row, end.state)
