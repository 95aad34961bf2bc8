"""Runs that a clock change disturbs."""

from collections.abc import Iterator
from typing import NamedTuple

from dagclock.diagnosis.changes import Kind
from dagclock.diagnosis.findings.finding import Finding, Severity, on_each_version
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.subject import Subject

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
        for kind, sentence in change.crossings[forecast.release.major].effects:
            if kind not in TROUBLES or (every_hour and kind in ("missing", "doubled")):
                continue
            code, severity, remedy = TROUBLES[kind]
            if code not in seen:
                seen.add(code)
                remedy = NAMED_HOURS if every_hour else remedy
                yield Finding(code, severity, subject.line_of("schedule"), sentence, remedy)


@on_each_version
def stuck_in_backlog(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    if forecast.stall and forecast.stall.change.at < forecast.now:
        code, severity, _ = TROUBLES["stop"]
        message = (
            f"Catchup never reaches the present. {forecast.stall.result().effects[-1].sentence}"
        )
        yield Finding(code, severity, subject.line_of("schedule"), message, NAMED_HOURS)


CHECKS = (disturbed_runs, stuck_in_backlog)
