"""What changes when the same DAG moves from the newest Airflow 2 asked about to the newest 3."""

from collections.abc import Iterator
from contextlib import suppress

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.findings.arguments import SCHEDULE_NAMES
from dagclock.diagnosis.findings.context import date_used
from dagclock.diagnosis.findings.finding import Finding, finding
from dagclock.diagnosis.forecast import Forecast
from dagclock.errors import TimetableError
from dagclock.model.release import Release
from dagclock.timetables import crons_of


def upgrade(dag: DeployedDag) -> Iterator[Finding]:
    lines = list({release.major: release for release in dag.question.releases}.values())
    old = dag.forecasts.get(lines[0].name) if len(lines) > 1 else None
    if not old or not (new := _once_respelled(dag, lines[-1])):
        return
    line, both = dag.line_of("schedule"), {"old": old.release.name, "new": new.release.name}
    if old.dag.timetable.ticks and not new.dag.timetable.can_be_scheduled:
        # A schedule in default_args has a finding of its own, with a better remedy.
        if not set(SCHEDULE_NAMES) & set(old.dag.misplaced):
            yield finding("upgrade-changes-runs", "warning", line, "no-schedule", **both)
        return
    if old.dag.catchup != new.dag.catchup and old.backlog != new.backlog:
        backlogs = {"before": old.backlog_facts, "after": new.backlog_facts}
        yield finding("upgrade-changes-runs", "note", dag.line, "catchup", **both, **backlogs)
    use = date_used(dag)
    used = {
        "used": use and use.name,
        "at": use and use.line,
        "is_unused": bool(dag.line and not use),
    }
    if old.dag.timetable.name != new.dag.timetable.name and old.runs and new.runs:
        case, dates = _other_dates(old, new)
        kept = {"timetable": old.dag.timetable.name, "zone": old.zone}
        yield finding("upgrade-changes-dates", "note", line, case, **both, **dates, **kept, **used)
    elif old.dag.condition:
        yield finding("upgrade-changes-dates", "note", line, "asset", **both, **used)


def _once_respelled(dag: DeployedDag, release: Release) -> Forecast | None:
    """The release's forecast, once any old spellings are brought up to date."""
    if respelled := dag.on(release).respelled:
        outcome = dag.outcome(respelled, release)
        return outcome if isinstance(outcome, Forecast) else None
    return dag.forecasts.get(release.name)


def _other_dates(old: Forecast, new: Forecast) -> Facts:
    """One run that shows the difference."""
    due, dated = old.runs[0].run_after, old.runs[0].logical_date or old.now
    if crons := crons_of(new.dag.timetable):
        if due < old.now:  # A run still to come makes a better example.
            with suppress(TimetableError):
                due = crons[0].after(old.now)
                dated = old.dag.timetable.manual_interval(due).start
    elif due != new.runs[0].run_after:
        return Facts("other-time", {"due": due, "dated": dated, "new_due": new.runs[0].run_after})
    if dated.date() == due.date():
        return Facts("same-ds", {"due": due, "dated": dated})
    return Facts("other-ds", {"due": due, "old_ds": str(dated.date()), "new_ds": str(due.date())})


CHECKS = (upgrade,)
