"""Runs that a clock change disturbs, and a `ds` that is not the local date."""

from collections.abc import Iterator
from typing import NamedTuple

from dagclock.explain.clock_changes import Kind
from dagclock.explain.findings.finding import Finding, Severity, on_each_version
from dagclock.explain.forecast import RUNS_STUDIED, Forecast
from dagclock.explain.subject import Subject
from dagclock.instants import spell, zone_name
from dagclock.timetables import EventsTimetable

OTHER_HOUR = "Pick a time that the clocks neither skip nor repeat, or schedule in UTC."
NAMED_HOURS = "Read the cron in UTC, or let it fire every day and skip the unwanted runs in a task."


class Trouble(NamedTuple):
    code: str
    severity: Severity
    remedy: str


TROUBLES: dict[Kind, Trouble] = {
    "moved": Trouble("missing-hour", "warning", OTHER_HOUR),
    "missing": Trouble("missing-hour", "warning", OTHER_HOUR),
    "once": Trouble("repeated-hour", "warning", OTHER_HOUR),
    "doubled": Trouble("repeated-hour", "warning", OTHER_HOUR),
    "lost": Trouble("clock-change-loses-run", "warning", OTHER_HOUR),
    "extra": Trouble("clock-change-adds-run", "warning", OTHER_HOUR),
    "race": Trouble("clock-change-race", "warning", OTHER_HOUR),
    "loop": Trouble("clock-change-loop", "warning", OTHER_HOUR),
    "stop": Trouble("clock-change-loop", "error", OTHER_HOUR),
    "drift": Trouble("timedelta-drifts", "note", "To keep a time on the clock, use a cron."),
}


@on_each_version
def disturbed_runs(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    """The first time that each kind of trouble comes."""
    every_hour = any(cron.wall_clock.every_hour for cron in subject.crons)
    seen = set()
    for change in subject.own_clock_changes:
        for kind, sentence in change.crossings[forecast.version.major].effects:
            if kind not in TROUBLES or (every_hour and kind in ("missing", "doubled")):
                continue
            code, severity, remedy = TROUBLES[kind]
            if code not in seen:
                seen.add(code)
                remedy = NAMED_HOURS if every_hour else remedy
                yield Finding(code, severity, subject.line_of("schedule"), sentence, remedy)


@on_each_version
def ds_on_another_day(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    zone, major = forecast.zone, forecast.version.major
    later = (run for change in subject.own_clock_changes for run in change.crossings[major].runs)
    for run in (*forecast.runs[:RUNS_STUDIED], *later):
        if not run.logical_date or run.run_type != "scheduled":
            continue
        if run.ds != run.logical_date.astimezone(zone).date().isoformat():
            # Of several runs a day, some are bound to fall on the far side of midnight in UTC.
            is_daily = isinstance(forecast.dag.timetable, EventsTimetable) or any(
                len(cron.wall_clock.times) == 1 for cron in subject.crons
            )
            yield Finding(
                "ds-other-day",
                "warning" if is_daily else "note",
                subject.line_of("schedule"),
                f"ds is a date in UTC. The run dated {spell(run.logical_date, zone)} has the ds "
                f"{run.ds}.",
                f"For the local date, use {{{{ logical_date.in_timezone('{zone_name(zone)}') "
                "| ds }}.",
            )
            return


CHECKS = (disturbed_runs, ds_on_another_day)
