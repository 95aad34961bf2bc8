"""The run that a history shows at an instant, or why it shows none; and the dates that it lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from dagclock.diagnosis.deployment import Deployment
from dagclock.diagnosis.history.decided import SLOW_START, as_decided, with_runs
from dagclock.diagnosis.history.gaps import gaps_in
from dagclock.diagnosis.history.listing import Listing
from dagclock.diagnosis.history.past import AT_ONCE, Past
from dagclock.diagnosis.reasons import Cause, Reason
from dagclock.diagnosis.reasons.reason import cause
from dagclock.diagnosis.reasons.runs import NOTHING_DUE
from dagclock.diagnosis.why import Answers, look_around, unreadable
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.scheduler import Run
from dagclock.scheduler.events import SchedulerUp

NOT_HELD_UP = ("unknown", "wrong-zone", "day-or-weekday", *NOTHING_DUE)
NO_END = ("stalled", "clock-change", "timetable-error")  # Catchup does not get past these.


def why_in_history(
    deployment: Deployment, listing: Listing, present: datetime, dag_id: str | None = None
) -> Answers:
    """For one DAG, or all that the list is about, at the instant for which the files were read."""
    answers = Answers(deployment.question.now)
    answers.assume("one-page" if listing.is_one_page else "whole-history")
    answers.assume("same-file")
    asked = [dag_id] if dag_id else listing.runs or deployment.by_id
    if strangers := [each for each in asked if each not in deployment.by_id]:
        answers.assume("other-dags", dag_ids=strangers)
    for release in deployment.question.releases:
        for deployed in (dag for each in asked for dag in deployment.by_id.get(each, ())):
            reason = unreadable(deployed, release)
            if dag := deployed.on(release).dag:
                past = Past(listing.runs.get(dag.dag_id, ()), dag.timetable, listing.is_one_page)
                if answers.at > present:
                    reason = _ahead(dag, release, past, present, answers)
                else:
                    reason = _back(dag, release, past, answers)
            assert reason
            answers.reasons.append(replace(reason, file=deployed.file))
    return answers


def _ahead(dag: Dag, release: Release, past: Past, present: datetime, answers: Answers) -> Reason:
    simulation = with_runs(dag, release, past.runs, present)
    simulation.apply(SchedulerUp())
    (reason,) = look_around(simulation, [dag.dag_id], answers)
    answers.assume("stays-so")
    return replace(reason, runs_are="forecast", next_is_known=bool(reason.next_at))


def _back(dag: Dag, release: Release, past: Past, answers: Answers) -> Reason:
    at, decided = answers.at, as_decided(dag, release, past, answers.at)
    if run := _made_then(past, decided):
        waits = (each for each in decided.causes if each.case in ("queued", "stayed-queued"))
        causes = [_ran(run, past), *(c for c in waits if c.facts["run"].number == run.number)]
    elif past.is_one_page and not past.covers(at):
        dates = [each.run_after for each in past.runs]
        first, last = min(dates, default=None), max(dates, default=None)
        causes = [cause("unknown", "off-the-page", first=first, last=last)]
    else:
        causes = [*decided.causes, *_other_schedule(dag, past, at)]
    ahead = [past.runs[r.number] for each in causes for r in each.facts.get("in_the_way") or ()]
    if ahead:
        answers.ask_live("left-unfinished")
    going = (r for r in ahead or past.runs if r.state == "running" and r.created_at <= at)
    if stuck := next(going, None):
        causes += _failure_before(dag, past, stuck)
        answers.ask_live("tasks", dag_id=stuck.dag_id, run_id=stuck.run_id)
    if any(each.case in ("nothing-in-the-way", "stayed-queued") for each in causes):
        for case in ("paused", "scheduler-down", "import-error"):
            answers.ask_live(case)
    if dag.timetable.is_partitioned:
        answers.assume("no-gaps-sought")
    others = [each.created_at for each in past.runs if each is not run]
    planned = None if past.is_one_page else decided.next_at
    next_at = min((made for made in others if made > at), default=planned)
    will_catch_up = dag.catchup and not any(each.code in NO_END for each in causes)
    return replace(
        decided,
        causes=tuple(causes),
        run=run or decided.run,
        previous_at=max((made for made in others if made < at), default=None),
        next_at=next_at,
        next_is_known=bool(next_at) or (decided.next_is_known and not past.is_one_page),
        gaps=tuple(gaps_in(dag, past, at, will_catch_up=will_catch_up)),
    )


def _made_then(past: Past, decided: Reason) -> Run | None:
    at, was_free = decided.at, decided.code in NOT_HELD_UP
    for run in past.runs:
        if run.run_type == "scheduled" and run.run_after == at:
            return run if run.created_at <= at + (SLOW_START if was_free else AT_ONCE) else None
    if not was_free or decided.causes[0].case == "nothing-in-the-way":
        return None
    # People leave out the seconds.
    end = at + timedelta(seconds=1 if at.second else 60)
    return next((run for run in past.runs if at <= run.created_at < end), None)


def _ran(run: Run, past: Past) -> Cause:
    if run.run_id in past.cleared:
        return cause("ran", "cleared", run=run, state=run.state)
    is_late = run.started_at and run.started_at > run.run_after + AT_ONCE
    times = {"date": run.logical_date, "start": is_late and run.started_at, "end": run.ended_at}
    return cause("ran", "listed", run=run, state=run.state, **times)


def _other_schedule(dag: Dag, past: Past, at: datetime) -> Iterator[Cause]:
    """If the last scheduled run before `at` cannot have come from this file."""
    scheduled = [run for run in past.runs if run.run_type == "scheduled"]
    for run in [run for run in scheduled if run.run_after <= at][-1:] or scheduled[:1]:
        if dag.timetable.periodic and not past.on_schedule(run):
            yield cause("unknown", "other-schedule", other=run)


def _failure_before(dag: Dag, past: Past, stuck: Run) -> Sequence[Cause]:
    """A run that goes on and on, after one that failed, is the sign of depends_on_past."""
    tasks = [task.task_id for task in dag.tasks if task.depends_on_past]
    ended = {run.logical_date: run for run in past.runs if run.ended_at and run.logical_date}
    older = [date for date in ended if date < (stuck.logical_date or date)]
    if tasks and older and (earlier := ended[max(older)]).state == "failed":
        return [cause("depends-on-past", "listed", run=stuck, earlier=earlier, tasks=tasks)]
    return []
