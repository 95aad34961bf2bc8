"""Reasons that lie in a DAG's timetable and dates."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dagclock.diagnosis.reasons.reason import Cause, cause
from dagclock.errors import TimetableError
from dagclock.model.dag import Dag
from dagclock.model.instants import offset_changes
from dagclock.scheduler import DagRecord, Simulation
from dagclock.scheduler.decisions import Decision
from dagclock.timetables import Cron, DagRunInfo, DataInterval, crons_of

NEARBY = timedelta(days=1)
CRON_CHAPTER, TIMEDELTA_CHAPTER, TIMETABLES_CHAPTER = 5, 6, 9


def was_due(dag: Dag, last: DataInterval | None, at: datetime) -> bool:
    """Whether the timetable, going on from `last` with catchup, asks for a run at `at`."""
    if not (last or dag.restriction.earliest):
        return False
    with suppress(TimetableError):
        if first := dag.timetable.next_run(last, dag.restriction._replace(catchup=True), at):
            reached = dag.timetable.skip(first, dag.restriction, at).last
            return bool(reached and reached.run_after == at)
    return False


def faults(simulation: Simulation) -> list[tuple[Decision, Cause]]:
    """The first time that each DAG's timetable failed, or the scheduler went in circles."""
    found: dict[tuple[str, str], tuple[Decision, Cause]] = {}
    for dag_id, record in simulation.dags.items():
        for decision in record.decisions:
            if (decision.plan.error or decision.plan.stalled) and (problem := fault(decision)):
                found.setdefault((dag_id, problem.code), (decision, problem))
    return list(found.values())


def fault(decision: Decision) -> Cause | None:
    """What went wrong when the scheduler asked for the next run, if anything did."""
    plan, dag = decision.plan, decision.dag
    passes = bool(dag.timetable.ticks) and not dag.catchup
    if plan.stalled:
        info, holder = plan.taken[-1]
        date = info.logical_date
        if dag.timetable.is_always_due and date == decision.since:
            return None  # A moment later it asks for another date.
        if holder.run_type != "scheduled":
            return cause("stalled", run=holder, date=date, passes=passes)
        code = "clock-change" if _change_near(dag, date) else "timetable-error"
        return cause(code, "loop", date=date, passes=passes)
    if not plan.error:
        return None
    for cron in crons_of(dag.timetable):
        try:
            cron.after(decision.since)
        except TimetableError:
            return cause("never-fires", "cron", cron=cron)
    code = "clock-change" if _change_near(dag, decision.since) else "timetable-error"
    return cause(code, "error", error=plan.error, passes=passes)


def plan_causes(record: DagRecord, decision: Decision, at: datetime) -> Iterator[Cause]:
    """Why the timetable's answer led to no run at `at`."""
    dag, plan = decision.dag, decision.plan
    if problem := fault(decision):
        yield problem
        return
    if any(name.startswith("schedule") or name == "timetable" for name in dag.misplaced):
        yield cause("misplaced-argument", "schedule")
    if dag.reparse and plan.run:
        yield cause("start-date-moves")
    elif any(note.at == at and note.code == "plan-lost" for note in record.notes):
        yield cause("clock-change" if _change_near(dag, at) else "catchup-off", "plan-lost")
    yield from _stepped_over(decision, at)
    yield from cron_causes(dag, at, missed=True)
    if plan.run:
        yield _not_yet(decision, plan.run, at)
    elif dag.timetable.can_be_scheduled:
        yield _never(decision, at)
    elif not dag.condition:
        yield cause("no-schedule")


def cron_causes(dag: Dag, at: datetime, *, missed: bool = False) -> Iterator[Cause]:
    """The ways in which the cron may mean something else than its author thought."""
    for cron in crons_of(dag.timetable):
        matches, in_utc = cron.wall_clock.matches, at.astimezone(UTC).replace(tzinfo=None)
        if cron.wall_clock.either_day:
            yield cause("day-or-weekday", cron=cron)
        if not missed or cron.round_down(at) == at:
            continue
        change = _change_near(dag, at)
        offsets = [t.astimezone(cron.timezone).utcoffset() for t in (at - NEARBY, at + NEARBY)]
        if change and any(matches(in_utc + offset) for offset in offsets if offset is not None):
            yield _moved_by(change, cron)
        elif matches(in_utc) and not matches(cron.reading(at)):
            yield cause("wrong-zone", cron=cron, at=at, zone=cron.timezone)


def _stepped_over(decision: Decision, at: datetime) -> Iterator[Cause]:
    """A clock change can carry the step from the last tick past the ticks of a later day."""
    if not (last := decision.last) or at <= last.end:
        return
    for cron in crons_of(decision.dag.timetable):
        with suppress(TimetableError):
            if cron.wall_clock.matches(cron.reading(at)) and at < cron.after(last.end):
                for change in offset_changes(cron.timezone, last.end, at)[-1:]:
                    yield _moved_by(change, cron)


def _moved_by(change: datetime, cron: Cron) -> Cause:
    return cause("clock-change", change=change, zone=cron.timezone)


def _not_yet(decision: Decision, info: DagRunInfo, at: datetime) -> Cause:
    dag, due = decision.dag, info.run_after
    start, timetable = dag.restriction.earliest, dag.timetable
    if start and at < start:
        return cause("start-date-future", start=start, due=due, zone=dag.timezone)
    chapter = TIMETABLES_CHAPTER
    if timetable.ticks:
        chapter = CRON_CHAPTER if crons_of(timetable) else TIMEDELTA_CHAPTER
    if decision.blocker and due <= at:
        return cause("not-due", "just-then", chapter=chapter)
    if timetable.waits_for_interval and info.logical_date <= at:
        return cause("interval-open", start=info.logical_date, due=due, zone=dag.timezone)
    return cause("not-due", due=due, zone=dag.timezone, chapter=chapter)


def _never(decision: Decision, at: datetime) -> Cause:
    dag, timetable = decision.dag, decision.dag.timetable
    if (end := dag.restriction.latest) and _would_go_on(decision, at):
        return cause("end-date-passed", end=end, zone=dag.timezone)
    if timetable.event_dates is not None:
        return cause("events-over")
    if decision.last and not timetable.periodic:
        return cause("once-spent")
    return cause("never-fires", timetable=timetable.name)


def _would_go_on(decision: Decision, at: datetime) -> bool:
    """If it had no end_date."""
    dag = decision.dag
    try:
        return bool(
            dag.timetable.next_run(decision.last, dag.restriction._replace(latest=None), at)
        )
    except TimetableError:  # A clock change upsets it for a while.
        return True


def _change_near(dag: Dag, at: datetime) -> datetime | None:
    zones = (cron.timezone for cron in crons_of(dag.timetable))
    changes = (
        change for tz in zones for change in offset_changes(tz, at - 2 * NEARBY, at + NEARBY)
    )
    return next(changes, None)
