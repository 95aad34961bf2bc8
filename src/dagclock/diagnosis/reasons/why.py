"""Puts a reason together from the decision that was in force, and from what came of it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime

from dagclock.diagnosis.reasons.assets import asset_causes, asset_notes
from dagclock.diagnosis.reasons.reason import Cause, Reason
from dagclock.diagnosis.reasons.schedule import cron_causes, fault, plan_causes, was_due
from dagclock.errors import DagclockError
from dagclock.model.instants import spell
from dagclock.scheduler import DagRecord, Run, Simulation
from dagclock.scheduler.decisions import Decision

PAUSED = {
    "new": Cause("paused", "The DAG was paused: it was new, and nobody had unpaused it."),
    "by hand": Cause("paused", "The DAG was paused: someone had switched it off."),
    "failures": Cause(
        "paused-after-failures",
        "The DAG was paused: Airflow had switched it off on reaching "
        "max_consecutive_failed_dag_runs.",
    ),
}
MISPLACED_CATCHUP = Cause("misplaced-argument", "catchup is in default_args, where it is ignored.")
ROUTINE = ("not-due", "interval-open", "start-date-future")
# After one of these, the interval that is open is another run's, or never closes.
WHOLE_ANSWERS = ("logical-date-taken", "start-date-moves")
HOLDS = {
    "scheduler-down": "the scheduler was down",
    "queued-paused": "the DAG was paused",
    "queued-at-limit": "as many runs as are allowed at once were running (max_active_runs)",
    "queued-future": "its logical date had not come",
}


def why_no_run(
    simulation: Simulation,
    dag_id: str,
    at: datetime,
    import_errors: Sequence[tuple[datetime, str]] = (),
) -> Reason:
    """`import_errors` are the failed attempts to deploy this DAG, each with its time."""
    if at > simulation.now:
        raise DagclockError(f"the simulation has only reached {spell(simulation.now)}")
    absent = Cause("not-deployed", f"Airflow had not seen a file with the DAG {dag_id}.")
    for when, error in import_errors:
        if when <= at:
            absent = Cause("import-error", f"The file failed to import ({error}).")
    if not (record := simulation.dags.get(dag_id)):
        return Reason(dag_id, at, (absent,))

    index = bisect_right(record.decisions, at, key=lambda decision: decision.since)
    decision = record.decisions[index - 1] if index else None
    made = [run for run in record.runs if run.created_at == at]
    due = [run for run in record.runs if run.run_after == at and run.created_at > at]
    run: Run | None
    if made and decision:
        run = next((run for run in made if run.run_after == at), made[0])
        causes = [*_about_run(run, decision, at), *_more_runs(made), *cron_causes(decision.dag, at)]
    else:
        run = due[0] if due else None
        causes = list(_about_decision(simulation, record, decision, at)) if decision else [absent]
        if any(cause.code in WHOLE_ANSWERS for cause in causes):
            causes = [cause for cause in causes if cause.code != "interval-open"]
        if run:
            causes.append(_late(run, causes[0]))
        elif skipped := _skipped(record, decision, at):
            # Where nothing held the DAG back, the skip is the whole answer.
            if decision and not decision.blocker:
                causes = [cause for cause in causes if cause.code not in ROUTINE]
            causes.insert(0 if causes[:1] == [absent] else len(causes), skipped)
            if skipped.code == "catchup-off" and "catchup" in record.dag.misplaced:
                causes.append(MISPLACED_CATCHUP)
    return Reason(dag_id, at, tuple(dict.fromkeys(causes)), run, _next_at(record, at))


def faults(simulation: Simulation) -> list[str]:
    """The first time that each DAG's timetable failed, or the scheduler went in circles."""
    found: dict[tuple[str, str], str] = {}
    for dag_id, record in simulation.dags.items():
        for decision in record.decisions:
            if (decision.plan.error or decision.plan.stalled) and (cause := fault(decision)):
                text = f"{dag_id}, at {spell(decision.since)}: {cause.sentence}"
                found.setdefault((dag_id, cause.code), text)
    return list(found.values())


def _about_run(run: Run, decision: Decision, at: datetime) -> Iterator[Cause]:
    if run.started_at != at and decision.hold:
        hold = decision.hold[0]
        yield Cause(hold, f"The run {run.run_id} was made, but stayed queued: {HOLDS[hold]}.")
    elif run.has_tasks:
        dated = f", with the logical date {spell(run.logical_date)}" if run.logical_date else ""
        yield Cause("ran", f"The run {run.run_id} was made at that instant{dated}.")
    if not run.has_tasks:
        cause = "its logical date is outside start_date to end_date"
        cause = cause if decision.dag.tasks else "the DAG has none"
        yield Cause("no-tasks", f"The run {run.run_id} got no tasks, because {cause}.")


def _more_runs(made: list[Run]) -> Iterator[Cause]:
    if len(made) > 1:
        yield Cause("ran", f"In all, {len(made):,} runs were made then.")


def _about_decision(
    simulation: Simulation, record: DagRecord, decision: Decision, at: datetime
) -> Iterator[Cause]:
    dag = decision.dag
    for note in record.notes:
        if note.at == at and note.code == "backfill-empty":
            yield Cause(note.code, "The backfill made no run: its range held no missing interval.")
    if dag.condition:
        yield from asset_notes(record, at, at)
    if decision.blocker == "scheduler-down":
        yield Cause("scheduler-down", "The scheduler was down.")
    if decision.paused:
        yield PAUSED[decision.paused]
    is_due = was_due(dag, decision.last, at) or (
        decision.plan.run and decision.plan.run.run_after <= at
    )
    is_ready = dag.condition and dag.condition.met_by(decision.updated)
    if (is_ready and not decision.blocker) or (
        decision.blocker == "max-active-runs" and (is_due or is_ready)
    ):
        yield Cause(
            "max-active-runs",
            f"The DAG had as many active runs as max_active_runs allows ({dag.max_active_runs}).",
        )
    if dag.condition and not is_ready:
        yield from asset_causes(simulation, record, decision, at)
    if not (decision.blocker and is_due):
        yield from plan_causes(record, decision, at)
    if decision.hold:
        hold, run = decision.hold
        yield Cause(hold, f"The run {run.run_id} was waiting in the queue: {HOLDS[hold]}.")


def _late(run: Run, cause: Cause) -> Cause:
    how = "by a backfill" if run.run_type == "backfill" else "late"
    return Cause(cause.code, f"The run due then was made {how}, at {spell(run.created_at)}.")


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
        run = "the run due then"
    elif final.dag.timetable.periodic and was_due(final.dag, None, at):
        is_edit = decision and final.dag is not known.dag and not known.dag.reparse
        run = "the run that a later edit places there" if is_edit else "the run due then"
    else:
        return None
    if final.dag.catchup and final.last:
        return Cause(
            "hole",
            f"{run.capitalize()} lies behind the latest scheduled or backfill run, and catchup "
            "only goes forward from that one. Only a backfill or a trigger will make it.",
        )
    if known.dag.reparse:
        return None
    return Cause("catchup-off", f"Catchup is off, so {run} was skipped for good.")


def _next_at(record: DagRecord, at: datetime) -> datetime | None:
    final = record.decisions[-1]
    planned = final.plan.run.run_after if final.plan.run and not final.blocker else None
    return min((run.created_at for run in record.runs if run.created_at > at), default=planned)
