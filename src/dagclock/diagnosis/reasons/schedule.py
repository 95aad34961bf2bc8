"""Reasons that lie in a DAG's timetable and dates."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dagclock.diagnosis.reasons.reason import Cause
from dagclock.errors import TimetableError
from dagclock.model.dag import Dag
from dagclock.model.instants import offset_changes, spell, zone_name
from dagclock.scheduler import DagRecord
from dagclock.scheduler.decisions import Decision
from dagclock.timetables import (
    Cron,
    DagRunInfo,
    DataInterval,
    EventsTimetable,
    IntervalTimetable,
    NullTimetable,
    OnceTimetable,
    crons_of,
)

NEARBY = timedelta(days=1)


def was_due(dag: Dag, last: DataInterval | None, at: datetime) -> bool:
    """Whether the timetable, going on from `last` with catchup, asks for a run at `at`."""
    if not (last or dag.restriction.earliest):
        return False
    with suppress(TimetableError):
        if first := dag.timetable.next_run(last, dag.restriction._replace(catchup=True), at):
            reached = dag.timetable.skip(first, dag.restriction, at).last
            return bool(reached and reached.run_after == at)
    return False


def fault(decision: Decision) -> Cause | None:
    """What went wrong when the scheduler asked for the next run, if anything did."""
    plan, dag = decision.plan, decision.dag
    lasting = " until a later run falls due" if dag.timetable.ticks and not dag.catchup else ""
    if plan.stalled:
        info, holder = plan.taken[-1]
        if dag.timetable.is_always_due and info.logical_date == decision.since:
            return None  # A moment later it asks for another date.
        if holder.run_type != "scheduled":
            return Cause(
                "stalled",
                f"The run {holder.run_id} holds the logical date {spell(info.logical_date)}, and "
                f"going on from it leads back to that date. Airflow schedules nothing{lasting}.",
            )
        return Cause(
            "clock-change" if _change_near(dag, info.logical_date) else "timetable-error",
            f"Airflow loops: after the run dated {spell(info.logical_date)}, the timetable asks "
            f"for the same run again. Nothing is scheduled{lasting}.",
        )
    if not plan.error:
        return None
    for cron in crons_of(dag.timetable):
        try:
            cron.after(decision.since)
        except TimetableError:
            return Cause("never-fires", f"The date in the cron {cron} never comes.")
    code = "clock-change" if _change_near(dag, decision.since) else "timetable-error"
    return Cause(code, f"Airflow logs an error and schedules nothing{lasting}: {plan.error}.")


def plan_causes(record: DagRecord, decision: Decision, at: datetime) -> Iterator[Cause]:
    """Why the timetable's answer led to no run at `at`."""
    dag, plan = decision.dag, decision.plan
    for info, holder in plan.taken:
        if info.run_after in (at, decision.since) and decision.since == at:
            yield Cause(
                "logical-date-taken",
                f"A run was due, but {holder.run_id} already had its logical date, "
                f"{spell(info.logical_date)}.",
            )
    if problem := fault(decision):
        yield problem
        return
    if any(name.startswith("schedule") or name == "timetable" for name in dag.misplaced):
        yield Cause("misplaced-argument", "The schedule is in default_args, where it is ignored.")
    if dag.reparse and plan.run:
        yield Cause(
            "start-date-moves",
            "A date in the file is taken from the clock, so each parse moves it, and the next run "
            "with it.",
        )
    elif any(note.at == at and note.code == "plan-lost" for note in record.notes):
        yield Cause(
            "clock-change" if _change_near(dag, at) else "catchup-off",
            "A run was planned for then, but with catchup off a later parse planned past it.",
        )
    yield from _stepped_over(decision, at)
    yield from cron_causes(dag, at, missed=True)
    if plan.run:
        yield _not_yet(decision, plan.run, at)
    else:
        yield from _never(decision, at)


def cron_causes(dag: Dag, at: datetime, *, missed: bool = False) -> Iterator[Cause]:
    """The ways in which the cron may mean something else than its author thought."""
    for cron in crons_of(dag.timetable):
        matches, reading = cron.wall_clock.matches, cron.reading(at)
        name, in_utc = zone_name(cron.timezone), at.astimezone(UTC).replace(tzinfo=None)
        if cron.wall_clock.either_day:
            yield Cause(
                "day-or-weekday",
                f"The cron {cron} fires on its days of the month, and on its days of the week.",
            )
        if not missed or cron.round_down(at) == at:
            continue
        change = _change_near(dag, at)
        offsets = [t.astimezone(cron.timezone).utcoffset() for t in (at - NEARBY, at + NEARBY)]
        if change and any(matches(in_utc + offset) for offset in offsets if offset is not None):
            yield _moved_by(change, cron)
        elif matches(in_utc) and not matches(reading):
            yield Cause(
                "wrong-zone",
                f"The cron {cron} is read in {name}, where it was {spell(at, cron.timezone)}.",
            )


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
    return Cause(
        "clock-change",
        f"The clocks of {zone_name(cron.timezone)} change at {spell(change, cron.timezone)}, "
        "which moves or drops the runs around it.",
    )


def _not_yet(decision: Decision, info: DagRunInfo, at: datetime) -> Cause:
    dag, tz = decision.dag, decision.dag.timezone
    start, due = dag.restriction.earliest, spell(info.run_after, tz)
    if start and at < start:
        return Cause(
            "start-date-future",
            f"The start_date, {spell(start, tz)}, had not come. The first run after it is due at "
            f"{due}.",
        )
    if decision.blocker and info.run_after <= at:
        return Cause("not-due", "No run fell due at that very instant.")
    if isinstance(dag.timetable, IntervalTimetable) and info.logical_date <= at:
        return Cause(
            "interval-open",
            f"The interval that began at {spell(info.logical_date, tz)} had not closed. Its run is "
            f"due when it does, at {due}.",
        )
    return Cause("not-due", f"No run was due. The next was planned for {due}.")


def _never(decision: Decision, at: datetime) -> Iterator[Cause]:
    dag, timetable = decision.dag, decision.dag.timetable
    if isinstance(timetable, NullTimetable):
        if dag.condition:
            return
        yield Cause("no-schedule", "The DAG has no schedule, so it runs only when it is triggered.")
        return
    endless = dag.restriction._replace(latest=None)
    if (end := dag.restriction.latest) and timetable.next_run(decision.last, endless, at):
        yield Cause(
            "end-date-passed",
            f"The next run would be dated after the end_date, {spell(end, dag.timezone)}.",
        )
    elif isinstance(timetable, OnceTimetable) and decision.last:
        yield Cause("once-spent", "The schedule is @once, and the DAG has had its run.")
    elif isinstance(timetable, EventsTimetable):
        yield Cause("events-over", "No date was left in the timetable's list of events.")
    else:
        yield Cause("never-fires", f"The timetable, {timetable.name}, asked for no further run.")


def _change_near(dag: Dag, at: datetime) -> datetime | None:
    zones = (cron.timezone for cron in crons_of(dag.timetable))
    changes = (
        change for tz in zones for change in offset_changes(tz, at - 2 * NEARBY, at + NEARBY)
    )
    return next(changes, None)
