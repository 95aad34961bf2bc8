"""Runs that a clock change disturbs."""

from collections.abc import Iterator

from dagclock.diagnosis.changes import EffectKind, changes_ahead
from dagclock.diagnosis.clock_changes import cross
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.findings.finding import Finding, Severity, on_each_release
from dagclock.diagnosis.forecast import Forecast

TROUBLES: dict[EffectKind, tuple[str, Severity]] = {
    "moved": ("missing-hour", "warning"),
    "missing": ("missing-hour", "warning"),
    "once": ("repeated-hour", "warning"),
    "doubled": ("repeated-hour", "warning"),
    "lost": ("clock-change-loses-run", "warning"),
    "extra": ("clock-change-adds-run", "warning"),
    "race": ("clock-change-race", "warning"),
    "loop": ("clock-change-loop", "warning"),
    "stop": ("clock-change-loop", "error"),
    "drift": ("timedelta-drifts", "note"),
}


@on_each_release
def disturbed_runs(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    """The first time that each kind of trouble comes."""
    line, stall = dag.line_of("schedule"), forecast.stall
    if stall and stall.change.at < forecast.now:
        stuck = Facts("clock-change/in-backlog", {"effect": stall.result()[-1].facts})
        yield Finding(*TROUBLES["stop"], line, stuck)
    every_hour = any(cron.wall_clock.every_hour for cron in dag.crons)
    case = "every-hour" if every_hour else "cron" if dag.crons else "timedelta"
    for change in changes_ahead(forecast.zone, forecast.now):
        if dag.crons and not any(cron.may_be_upset_by(change.shift) for cron in dag.crons):
            continue
        for kind, effect in cross(forecast, change):
            if kind in TROUBLES and not (every_hour and kind in ("missing", "doubled")):
                facts = Facts(f"clock-change/{case}", {"effect": effect})
                yield Finding(*TROUBLES[kind], line, facts)


CHECKS = (disturbed_runs,)
