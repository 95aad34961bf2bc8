"""Puts a real history into a simulation, and asks the scheduler what it would have done then."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

from dagclock.diagnosis.history.past import Past
from dagclock.diagnosis.reasons import Cause, Reason, reason_at
from dagclock.diagnosis.reasons.blind_spots import NO_UPDATE
from dagclock.diagnosis.reasons.reason import cause
from dagclock.diagnosis.reasons.runs import in_the_way
from dagclock.diagnosis.simulation import installed
from dagclock.errors import TimetableError
from dagclock.model.dag import Dag
from dagclock.model.instants import MOMENT
from dagclock.model.release import Release
from dagclock.model.task import Task
from dagclock.scheduler import Run, Simulation
from dagclock.scheduler.events import Adopt, SchedulerDown, SchedulerUp
from dagclock.timetables import DataInterval

# A busy scheduler can be this late with nothing wrong.
SLOW_START = timedelta(minutes=5)


def with_runs(dag: Dag, release: Release, runs: Sequence[Run], now: datetime) -> Simulation:
    """With the scheduler still down. A list says nothing of tasks, so the DAG gets just one."""
    earliest, latest, _ = dag.restriction
    task = Task(task_id="task", start_date=earliest, end_date=latest)
    simulation = installed([replace(dag, tasks=(task,))], release, now)
    simulation.apply(Adopt(dag.dag_id, tuple(runs)))
    return simulation


def as_decided(dag: Dag, release: Release, past: Past, at: datetime) -> Reason:
    """Why the scheduler would have made no run at `at`; or else that nothing was in its way."""
    known = [past.as_of(run, at) for run in past.runs if run.created_at <= at]
    later = [run for run in past.runs[len(known) :] if run.created_at <= (past.latest or at)]
    simulation = with_runs(dag, release, known, at)
    simulation.apply(SchedulerUp())
    record = simulation.record(dag.dag_id)
    decision, runs = record.decisions[-1], list(record.runs)
    wanted = runs[len(known) :]
    if wanted:  # The real scheduler did not make it, as if it had been down.
        simulation = with_runs(dag, release, known, at)
    reason = _with_later_runs(simulation, dag.dag_id, later)
    causes = list(reason.causes)
    if wanted:
        due = _last_due(dag, simulation.record(dag.dag_id).decisions[0].last, at)
        outcome = [c._replace(code="unknown") for c in causes if c.case in ("late", "backfilled")]
        outcome += (each for each in causes if due == at and each.code in ("catchup-off", "hole"))
        is_first = not any(run.run_type == "scheduled" for run in known)
        facts = {"due": due or wanted[0].run_after, "is_first": is_first, "is_last": not later}
        causes = [cause("unknown", "nothing-in-the-way", **facts), *outcome]
        causes += _if_dated_ahead(dag, release, past, known, at)
    elif dag.condition and any(each.code in NO_UPDATE for each in causes):
        causes = [each for each in causes if each.code not in (*NO_UPDATE, "awaits-assets")]
        causes.insert(0, cause("unknown", "no-updates-listed"))
        if decision.blocker == "max-active-runs" and "max-active-runs" not in reason.codes:
            ahead = in_the_way(runs, decision, at)
            causes.insert(0, cause("max-active-runs", limit=dag.max_active_runs, in_the_way=ahead))
    started = (real for ours, real in zip(runs, past.runs, strict=False) if ours.started_at == at)
    if idle := [run for run in started if run.created_at <= at and _stayed_queued(run, at)]:
        causes.append(cause("unknown", "stayed-queued", run=idle[0]))
    is_sure = not (wanted or decision.blocker or dag.condition)
    planned = decision.plan.run.run_after if is_sure and decision.plan.run else None
    run = reason.run and past.runs[reason.run.number]
    return replace(reason, causes=tuple(causes), run=run, next_at=planned, next_is_known=is_sure)


def _with_later_runs(simulation: Simulation, dag_id: str, later: Sequence[Run]) -> Reason:
    """The reason for the present instant, and what became of any run that was due then."""
    at = simulation.now
    simulation.run_until(at + MOMENT)
    simulation.apply(SchedulerDown())
    if later:
        simulation.run_until(later[-1].created_at)
        simulation.apply(Adopt(dag_id, tuple(later)))
    return reason_at(simulation, dag_id, at)


def _last_due(dag: Dag, last: DataInterval | None, at: datetime) -> datetime | None:
    """Had every run been made. With catchup off, an overdue timedelta just asks for the present."""
    with suppress(TimetableError):
        first = dag.timetable.next_run(last, dag.restriction._replace(catchup=True), at)
        if first and (reached := dag.timetable.skip(first, dag.restriction, at).last):
            return reached.run_after
    return None


def _stayed_queued(run: Run, at: datetime) -> bool:
    return run.started_at > at + SLOW_START if run.started_at else True


def _if_dated_ahead(
    dag: Dag, release: Release, past: Past, known: Sequence[Run], at: datetime
) -> Iterator[Cause]:
    """A run that was triggered ahead of its date is listed as if it had been made on that date."""

    def may_be_older(run: Run) -> bool:
        return run.run_type == "manual" and run.created_at == run.logical_date

    if ahead := list(takewhile(may_be_older, past.runs[len(known) :])):
        simulation = with_runs(dag, release, [*known, *(past.as_of(run, at) for run in ahead)], at)
        simulation.apply(SchedulerUp())
        if len(simulation.runs) == len(known) + len(ahead):
            yield cause("unknown", "dated-ahead", others=ahead)
