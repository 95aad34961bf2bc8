"""What changes when the same DAG moves from Airflow 2 to 3."""

from collections.abc import Iterator
from contextlib import suppress

from dagclock.diagnosis.findings.arguments import SCHEDULE_NAMES
from dagclock.diagnosis.findings.finding import Finding
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.subject import Subject
from dagclock.errors import TimetableError
from dagclock.model.instants import spell
from dagclock.model.release import AIRFLOW_2_11, AIRFLOW_3_3
from dagclock.timetables import Cron, NullTimetable

KEEP_INTERVALS = (
    "To keep Airflow 2's behaviour, pass schedule={kind}DataIntervalTimetable(...), or set "
    "create_cron_data_intervals = True."
)


def upgrade(subject: Subject) -> Iterator[Finding]:
    old, new = subject.forecasts.get(AIRFLOW_2_11.major), _after_upgrade(subject)
    if not (old and new):
        return
    line = subject.line_of("schedule")
    if isinstance(new.dag.timetable, NullTimetable) and old.dag.timetable.ticks:
        if set(SCHEDULE_NAMES) & set(old.dag.misplaced):
            return  # That has a finding of its own, with a better remedy.
        yield Finding(
            "upgrade-changes-runs",
            "warning",
            line,
            "The DAG has no schedule argument. Airflow 2 then runs it every day, and 3 never.",
            "Say which you mean: schedule=None, or schedule=timedelta(days=1).",
        )
        return
    if old.dag.catchup != new.dag.catchup and old.backlog != new.backlog:
        yield Finding(
            "upgrade-changes-runs",
            "note",
            subject.found.line,
            "catchup is left at its default, which is on in Airflow 2 and off in 3. Unpausing "
            f"makes {old.backlog_words} in 2, and {new.backlog_words} in 3.",
            "Pass catchup=True or catchup=False to the DAG.",
        )
    if old.dag.timetable.name != new.dag.timetable.name and old.runs and new.runs:
        kind = "Cron" if isinstance(new.dag.timetable.ticks[0], Cron) else "Delta"
        message, remedy = _other_dates(old, new), KEEP_INTERVALS.format(kind=kind)
        yield Finding("upgrade-changes-dates", "note", line, message, remedy)
    elif old.dag.condition:
        yield Finding(
            "upgrade-changes-dates",
            "note",
            line,
            "A run that an asset starts has a logical date and an interval in Airflow 2. In 3 it "
            "has neither, and ds is undefined.",
            "Take dates from dag_run.run_after, or from the asset events that started the run.",
        )


def _after_upgrade(subject: Subject) -> Forecast | None:
    """Airflow 3's forecast, once any old spellings are brought up to date."""
    reading = subject.found.by_release.get(AIRFLOW_3_3.name)
    if reading and reading.respelled and AIRFLOW_2_11.major in subject.forecasts:
        outcome = subject.outcome(reading.respelled, AIRFLOW_3_3)
        return outcome if isinstance(outcome, Forecast) else None
    return subject.forecasts.get(AIRFLOW_3_3.major)


def _other_dates(old: Forecast, new: Forecast) -> str:
    lead = "Airflow 2 dates a run at the start of its interval, and 3 at the time it is due."
    (ticks,), zone = new.dag.timetable.ticks, old.zone
    due, dated = old.runs[0].run_after, old.runs[0].logical_date or old.now
    if isinstance(ticks, Cron):
        if due < old.now:  # A run still to come makes a better example.
            with suppress(TimetableError):
                due = ticks.after(old.now)
                dated = ticks.before(due)
    elif due != new.runs[0].run_after:
        return (
            f"{lead} In 2 the first run is due at {spell(due, zone)} and dated "
            f"{spell(dated, zone)}; in 3 it is due and dated {spell(new.runs[0].run_after, zone)}."
        )
    run = f"{lead} The run due at {spell(due, zone)}"
    if dated.date() == due.date():
        return f"{run} is dated {spell(dated, zone)} in 2."
    return f"{run} has the ds {dated.date()} in 2, and {due.date()} in 3."


CHECKS = (upgrade,)
