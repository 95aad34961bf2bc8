"""What `start_date`, `end_date` and `catchup` do to the runs."""

from collections.abc import Iterator
from datetime import timedelta

from dagclock.diagnosis.findings.cron import never_fires
from dagclock.diagnosis.findings.finding import Finding, on_each_version
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.subject import Subject
from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.timetables import EventsTimetable, NullTimetable

LARGE_BACKLOG = 30
# A start this near is most likely meant.
SOON = timedelta(days=3)
FIXED_START = "Write a fixed date, such as pendulum.datetime(2025, 1, 1, tz='UTC')."


@on_each_version
def large_backlog(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    if forecast.backlog <= LARGE_BACKLOG or not (forecast.runs and forecast.runs[0].logical_date):
        return
    is_given = "catchup" in subject.found.arguments
    yield Finding(
        "large-backlog",
        "warning",
        subject.line_of("catchup" if is_given else "start_date"),
        f"Catchup is on{'' if is_given else ' by default'}, and goes back to "
        f"{spell(forecast.runs[0].logical_date, forecast.zone)}. "
        f"Unpausing makes {forecast.backlog_words}.",
        "Unless you want them all, pass catchup=False to the DAG, or move start_date later.",
    )


def moving_start(subject: Subject) -> Iterator[Finding]:
    if "start_date" not in subject.found.moving:
        return
    line = subject.line_of("start_date")
    if subject.forecasts:
        yield from _moving_start(subject)
    elif subject.importing:
        message = "start_date is taken from the clock, so it moves each time the file is parsed."
        yield Finding("start-date-moves", "warning", line, message, FIXED_START)


@on_each_version
def _moving_start(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    start, line = forecast.dag.restriction.earliest, subject.line_of("start_date")
    if not start:
        return
    message = f"start_date follows the clock; parsed now, it is {spell(start, forecast.zone)}. "
    if isinstance(forecast.dag.timetable, NullTimetable):
        message += "A run dated before it, such as one triggered for a past date, gets no tasks."
        yield Finding("start-date-moves", "warning", line, message, FIXED_START)
    elif forecast.runs:
        message += "A run missed in a pause or an outage is lost once start_date has passed it."
        yield Finding("start-date-moves", "warning", line, message, FIXED_START)
    else:
        message += "Each parse moves it on before the first run is due, so no run ever comes."
        yield Finding("start-date-moves", "error", line, message, FIXED_START)


@on_each_version
def future_start(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    start = forecast.dag.restriction.earliest
    if not start or start <= forecast.now or "start_date" in subject.found.moving:
        return
    wait = start - forecast.now
    days = f", {counted(wait.days, 'day')} from now" if wait.days else ""
    yield Finding(
        "start-date-future",
        "warning" if wait > SOON else "note",
        subject.line_of("start_date"),
        f"start_date is {spell(start, forecast.zone)}{days}. No run is scheduled before then, "
        "and a manual run dated earlier succeeds without running any task.",
        "If the DAG should run sooner, move start_date into the past.",
    )


@on_each_version
def no_more_runs(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    """The dates that leave a schedule with nothing to come."""
    dag, zone = forecast.dag, forecast.zone
    start, end, _ = dag.restriction
    left = f"Unpausing makes {forecast.backlog_words if forecast.backlog else 'no run'}."
    if start and end and end < start:
        yield Finding(
            "end-before-start",
            "error",
            subject.line_of("end_date"),
            f"end_date, {spell(end, zone)}, is before start_date, {spell(start, zone)}. No run is "
            "ever scheduled.",
            "Swap the two dates, or remove end_date.",
        )
    elif end and end < forecast.now:
        yield Finding(
            "end-date-passed",
            "warning",
            subject.line_of("end_date"),
            f"end_date, {spell(end, zone)}, has passed, and no run is dated after it. {left}",
            "Remove end_date or move it later; or delete a DAG that is finished.",
        )
    elif isinstance(dag.timetable, EventsTimetable):
        dates = dag.timetable.event_dates
        if not dates or dates[-1] < forecast.now:
            last = f"ended at {spell(dates[-1], zone)}" if dates else "is empty"
            message = f"The list of events {last}. {left}"
            remedy = "Add the coming dates to event_dates."
            yield Finding("events-over", "warning", subject.line_of("schedule"), message, remedy)
    elif not (forecast.runs or dag.reparse or isinstance(dag.timetable, NullTimetable)):
        yield from _no_runs(subject, forecast)


def _no_runs(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    dag, (start, end, _) = forecast.dag, forecast.dag.restriction
    if any(never_fires(cron, forecast.now) for cron in subject.crons):
        return
    if dag.max_active_runs < 1:
        argument, remedy = "max_active_runs", "Allow at least one active run."
        message = f"max_active_runs is {dag.max_active_runs}, so no run is ever made."
    elif forecast.fault:
        argument, message, remedy = "schedule", forecast.fault, "Write the schedule another way."
    elif end:
        argument, remedy = "end_date", "Move end_date later, or remove it."
        message = f"No run falls due by end_date, {spell(end, forecast.zone)}, so none is made."
    elif not start:
        argument, remedy = "start_date", FIXED_START
        message = "There is no start_date for the schedule to begin at, so no run ever comes."
    else:
        argument, remedy = "schedule", "Check the schedule against start_date."
        message = f"The timetable asks for no run from {spell(start, forecast.zone)} on."
    yield Finding("no-runs", "error", subject.line_of(argument), message, remedy)


CHECKS = (large_backlog, moving_start, future_start, no_more_runs)
