"""A `TriggerDagRunOperator`: it makes a run of another DAG, and may wait for it."""

from datetime import datetime

from dagclock.errors import Refused
from dagclock.model.run import Run
from dagclock.model.task import TriggerRun
from dagclock.model.task_instance import Wait
from dagclock.scheduler import guards, requests
from dagclock.scheduler.clock import Clock
from dagclock.scheduler.rows import End, RunRow, TaskRow, Try
from dagclock.scheduler.runs import RunMaker
from dagclock.scheduler.tasks.by_hand import clear
from dagclock.scheduler.tasks.runner import TaskRunner
from dagclock.scheduler.tasks.sensors import NotYet, date_from


class Triggering:
    def __init__(
        self, clock: Clock, runs: RunMaker, runner: TaskRunner, *, outside_succeeds: bool
    ) -> None:
        self._clock, self._runs, self._runner = clock, runs, runner
        self._outside_succeeds = outside_succeeds

    def go_on(self, ti: TaskRow, operator: TriggerRun, current: Try) -> End | NotYet:
        looks_now = current.has_triggered
        if not current.has_triggered:
            asked = self._ask(ti, operator)
            if isinstance(asked, End):
                return asked
            looks_now = asked is ti.triggered
            ti.triggered, current.has_triggered = asked, True
        if not operator.wait_for_completion:
            return End("success")
        run = ti.triggered
        assert run
        if not looks_now:
            self._runner.alerted.append(ti)  # Its first look comes after one interval.
        elif self._row_of(run).state in operator.failed_states:
            is_retried = self._runs.release.retries_when_triggered_run_fails
            return End("failed", may_retry=is_retried or operator.mode == "deferrable")
        elif self._row_of(run).state in operator.allowed_states:
            return End("success")
        self._runner.watch((run.dag_id, run.logical_date or run.number, None), ti)
        return NotYet(Wait("triggered-run", run.dag_id, date=run.logical_date), None)

    def _ask(self, ti: TaskRow, operator: TriggerRun) -> Run | End:
        """The run that this try is about."""
        states, parent = self._runs.states, ti.row.run
        date: datetime | None = None
        if operator.logical_date == "now":
            date = self._clock.now
        elif operator.logical_date:
            date = date_from(operator.logical_date, parent, states[parent.dag_id])
            if not date:
                return End("failed")
        if (earlier := ti.triggered) and self._runs.release.trigger_operator_remembers_its_run:
            resets = operator.reset_dag_run and date and earlier.logical_date == date
            has_failed = self._row_of(earlier).state in operator.failed_states
            if not (resets or (operator.wait_for_completion and has_failed)):
                return earlier
        if operator.dag_id not in states:
            return End("success" if self._outside_succeeds else "failed")
        return self._make_run(ti.row, operator, date)

    def _make_run(self, parent: RunRow, operator: TriggerRun, date: datetime | None) -> Run | End:
        runs, now = self._runs, self._clock.now
        target = runs.states[operator.dag_id]
        chain = guards.lengthened(parent, now, len(runs.states))
        if date and (existing := target.by_logical_date.get(date)):
            # Airflow 3 clears by run id, so it cannot reset a run that was made in another way.
            by_id = runs.release.operators_come_from_provider
            is_found = not by_id or existing.run.run_id == requests.manual_id(date)
            if operator.reset_dag_run and is_found:
                existing.chain = chain
                clear(runs, self._runner, existing)
                return existing.run
            if operator.skip_when_already_exists and not operator.reset_dag_run:
                return End("skipped")
            return End("failed", may_retry=operator.reset_dag_run or not by_id)
        try:
            return runs.store(target, requests.trigger_from_task(target, date, now), chain).run
        except Refused:
            return End("failed")

    def _row_of(self, run: Run) -> RunRow:
        return self._runs.states[run.dag_id].rows[run.number]
