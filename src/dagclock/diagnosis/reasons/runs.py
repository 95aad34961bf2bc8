"""Puts a reason together from the decision that was in force, and from what came of it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from dagclock.dagfile import Rejection
from dagclock.diagnosis.reasons.assets import asset_causes, asset_notes
from dagclock.diagnosis.reasons.blind_spots import unmodelled_near, with_blind_spots
from dagclock.diagnosis.reasons.reason import Cause, Reason, cause
from dagclock.diagnosis.reasons.schedule import cron_causes, plan_causes, was_due
from dagclock.diagnosis.reasons.tasks import failure_causes, task_causes, was_running
from dagclock.errors import DagclockError
from dagclock.model.instants import spell
from dagclock.scheduler import DagRecord, Run, Simulation
from dagclock.scheduler.decisions import Decision
from dagclock.timetables import crons_of

ROUTINE = ("not-due", "interval-open", "start-date-future")
# Beside these, what a run was waiting for is the news.
NOTHING_DUE = (*ROUTINE, "no-schedule", "no-update", "once-spent")
# After one of these, the interval that is open is another run's, or never closes.
WHOLE_ANSWERS = ("logical-date-taken", "start-date-moves")


class FailedImport(NamedTuple):
    at: datetime
    rejection: Rejection


def reason_at(
    simulation: Simulation, dag_id: str, at: datetime, failed: Sequence[FailedImport] = ()
) -> Reason:
    """For an instant that the clock has reached. The next run may be only a planned one."""
    if at > simulation.now:
        raise DagclockError(f"the simulation has only reached {spell(simulation.now)}")
    absent = cause("not-deployed", dag_id=dag_id)
    for when, rejection in failed:
        if when <= at and dag_id in rejection.dag_ids:
            absent = cause("import-error", rejection=rejection)
    if not (record := simulation.dags.get(dag_id)):
        return Reason(dag_id, simulation.release, at, (absent,))

    runs, final = list(record.runs), record.decisions[-1]
    index = bisect_right(record.decisions, at, key=lambda decision: decision.since)
    decision = record.decisions[index - 1] if index else None
    made = [run for run in runs if run.created_at == at]
    run: Run | None
    if made and decision:
        run = next((run for run in made if run.run_after == at), made[0])
        causes = [*_about_run(run, runs, decision, at), *cron_causes(decision.dag, at)]
        if len(made) > 1:
            causes.insert(1, cause("ran", "several", count=len(made)))
    else:
        run = next((run for run in runs if run.run_after == at and run.created_at > at), None)
        causes = list(_about_decision(simulation, runs, decision, at)) if decision else [absent]
        causes = _with_outcome(causes, run, record, decision, at)
    inside = list(_inside_runs(simulation, runs, run, decision, at)) if decision else []
    if inside and inside[0].code != "upstream" and all(c.code in NOTHING_DUE for c in causes):
        causes = [*inside, *causes]
    else:
        causes += inside
    if any(note.code == "database-decides" and note.at <= at for note in record.notes):
        causes.append(cause("database-decides"))
    planned = final.plan.run.run_after if final.plan.run and not final.blocker else None
    reason = Reason(
        dag_id,
        simulation.release,
        at,
        tuple(each for place, each in enumerate(causes) if each not in causes[:place]),
        run,
        previous_at=max((run.created_at for run in runs if run.created_at < at), default=None),
        next_at=min((run.created_at for run in runs if run.created_at > at), default=planned),
        zone=next((cron.timezone for cron in crons_of(final.dag.timetable)), final.dag.timezone),
    )
    dags = [each.dag for each in simulation.dags.values()]
    spots = unmodelled_near((decision or final).dag, dags, with_tasks=bool(inside))
    return with_blind_spots(reason, list(spots))


def _inside_runs(
    simulation: Simulation, runs: Sequence[Run], own: Run | None, decision: Decision, at: datetime
) -> Iterator[Cause]:
    """About the run of that instant; or else the oldest that was held up, or the last to end."""
    dag, told = decision.dag, False
    running = [run for run in runs if run.created_at <= at and was_running(run, at)]
    for run in [own] if own in running else running:
        assert run
        if found := list(task_causes(simulation, run, dag, at)):
            yield from found
            told = True
            break
    if own and own.created_at == at:
        yield from islice(failure_causes(simulation, own, dag), 1 if told else None)
    elif not told:
        ended = [run for run in runs if run.ended_at and run.ended_at <= at]
        if last := max(ended, key=lambda run: run.ended_at or at, default=None):
            yield from failure_causes(simulation, last, dag)


def in_the_way(runs: Sequence[Run], decision: Decision, at: datetime) -> list[Run]:
    """The runs that took up the DAG's max_active_runs at `at`."""
    active = [
        run for run in runs if run.created_at <= at and not (run.ended_at and run.ended_at <= at)
    ]
    # A run that was cleared later looks as if it had been queued all along, so those come last.
    active.sort(key=lambda run: (run.run_type == "backfill", not was_running(run, at)))
    return active[: decision.dag.max_active_runs]


def _about_run(run: Run, runs: Sequence[Run], decision: Decision, at: datetime) -> Iterator[Cause]:
    if run.started_at != at and decision.hold:
        yield _held(run, runs, decision, at)
    elif run.has_tasks:
        case = "keyed" if run.partition_key else "dated" if run.logical_date else ""
        yield cause("ran", case, run=run, date=run.logical_date, key=run.partition_key)
    if not run.has_tasks:
        yield cause("no-tasks", "dates" if decision.dag.tasks else "", run=run)


def _held(run: Run, runs: Sequence[Run], decision: Decision, at: datetime) -> Cause:
    assert decision.hold
    code = decision.hold[0]
    ahead = in_the_way(runs, decision, at) if code == "queued-at-limit" else []
    ahead = [other for other in ahead if was_running(other, at)]
    return cause(code, "queued", run=run, in_the_way=ahead or None)


def _about_decision(
    simulation: Simulation, runs: Sequence[Run], decision: Decision, at: datetime
) -> Iterator[Cause]:
    dag, record = decision.dag, simulation.record(decision.dag.dag_id)
    if any(note.at == at and note.code == "backfill-empty" for note in record.notes):
        yield cause("backfill-empty")
    if dag.condition:
        yield from asset_notes(simulation, record, at, at)
    if decision.blocker == "scheduler-down":
        yield cause("scheduler-down")
    if decision.blocker == "draining":
        yield cause("draining")
    if decision.paused == "failures":
        yield cause("paused-after-failures")
    elif decision.paused:
        yield cause("paused", decision.paused)
    for info, holder in decision.plan.taken if decision.since == at else ():
        if info.run_after == at:
            yield cause("logical-date-taken", run=holder, date=info.logical_date)
    planned = decision.plan.run
    is_due = was_due(dag, decision.last, at) or (planned and planned.run_after <= at)
    is_met = dag.condition and dag.condition.met_by(decision.updated)
    is_ready = is_met and not dag.needs_assets_and_time
    is_full = decision.blocker == "max-active-runs"
    lacks_slot = (is_ready and not decision.blocker) or (is_full and (is_due or is_ready))
    if lacks_slot:
        ahead = in_the_way(runs, decision, at) or None
        yield cause("max-active-runs", limit=dag.max_active_runs, in_the_way=ahead)
    if decision.blocker == "awaits-assets" and is_due:
        yield cause("awaits-assets")
    if dag.condition and not is_met and (is_due or not dag.needs_assets_and_time):
        yield from asset_causes(simulation, runs, decision, at)
    if not (decision.blocker and is_due):
        yield from plan_causes(record, decision, at)
    if decision.hold:
        # The runs in the way are named once.
        yield _held(decision.hold[1], () if lacks_slot else runs, decision, at)


def _with_outcome(
    causes: list[Cause],
    late: Run | None,
    record: DagRecord,
    decision: Decision | None,
    at: datetime,
) -> list[Cause]:
    """The causes, and what became of any run that was due at `at`."""
    if any(each.code in WHOLE_ANSWERS for each in causes):
        causes = [each for each in causes if each.code != "interval-open"]
    if late:
        case = "backfilled" if late.run_type == "backfill" else "late"
        return [*causes, cause(causes[0].code, case, run=late, made=late.created_at)]
    if not (skipped := _skipped(record, decision, at)):
        return causes
    if decision and not decision.blocker:  # Nothing held the DAG back, so the skip is the answer.
        causes = [each for each in causes if each.code not in ROUTINE]
    causes = (
        [skipped, *causes] if causes and causes[0].code == "not-deployed" else [*causes, skipped]
    )
    if skipped.code == "catchup-off" and "catchup" in record.dag.misplaced:
        causes.append(cause("misplaced-argument", "catchup"))
    return causes


def _skipped(record: DagRecord, decision: Decision | None, at: datetime) -> Cause | None:
    """Whether the schedule had a run at `at` that the scheduler has since left behind."""
    final = record.decisions[-1]
    reached = final.plan.run and final.plan.run.run_after
    if (reached and reached <= at) or final.plan.stalled or final.plan.error:
        return None
    known = decision or record.decisions[0]
    if decision and any(info.run_after == at for info, _ in decision.plan.taken):
        return None
    if known.dag.timetable.periodic and was_due(known.dag, known.last, at):
        case = ""
    elif final.dag.timetable.periodic and was_due(final.dag, None, at):
        is_edit = decision and final.dag is not known.dag and not known.dag.reparse
        case = "edit" if is_edit else ""
    else:
        return None
    if final.dag.catchup and final.last:
        return cause("hole", case)
    return None if known.dag.reparse else cause("catchup-off", case)
