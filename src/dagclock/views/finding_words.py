"""What each finding says. `sentences` has the rules for the templates."""

from typing import NamedTuple

from dagclock.diagnosis.findings import Finding, Severity
from dagclock.views.phrases import by_release
from dagclock.views.sentences import Template, filled


class WordedFinding(NamedTuple):
    """`message` gives the consequence. `line` is 0 where there is no file."""

    file: str | None
    line: int
    dag_id: str | None
    code: str
    severity: Severity
    message: str
    remedy: str
    chapter: int


def worded(finding: Finding) -> WordedFinding:
    message, remedy = (filled(part, finding.facts.values) for part in WORDS[finding.facts.case])
    if finding.by_release:
        texts = {
            name: filled(WORDS[c][0], facts) for name, (c, facts) in finding.by_release.items()
        }
        message = by_release(texts, finding.is_everywhere)
    return WordedFinding(
        file=finding.file,
        line=finding.line,
        dag_id=finding.dag_id,
        code=finding.code,
        severity=finding.severity,
        message=message,
        remedy=remedy,
        chapter=finding.chapter,
    )


BAD_CRON = "{rejection} {releases:fails} to import the DAG, so it makes no runs."
FIVE_FIELDS = "Write minute, hour, day of month, month and day of week, as in '30 5 * * *'."
CRONITER = (
    "What {cron!r} means depends on croniter, the library that Airflow reads crons with. Up to "
    "version {up_to}, croniter"
)
PLAIN_CRON = "Write the cron with plain numbers and lists, or check with `pip show croniter`."
BACKLOG = "and goes back to {since}. Unpausing makes {backlog}."
NO_CATCHUP = "Unless you want them all, pass catchup=False to the DAG, or move start_date later."
MOVING = "start_date follows the clock; parsed now, it is {start}."
FIXED_START = "Write a fixed date, such as pendulum.datetime(2025, 1, 1, tz='UTC')."
NOT_BEFORE = (
    "No run is scheduled before then, and a manual run dated earlier succeeds without running "
    "any task."
)
START_SOONER = "If the DAG should run sooner, move start_date into the past."
MORE_EVENTS = "Add the coming dates to event_dates."
IGNORED = ("{written} is in default_args, where Airflow ignores it.", "{instead}")
EVERY_DAY = "Read the cron in UTC, or let it fire every day and skip the unwanted runs in a task."
OTHER_DATES = (
    "Airflow {old} dates a run at the start of its interval, and {new} at the time it is due."
)
KEEP_INTERVALS = (
    "To keep Airflow 2's behaviour, pass schedule={timetable}(...), or set "
    "create_cron_data_intervals = True."
)
NOT_PRODUCED = (
    "Unless something else updates it, it starts no run.",
    "{producer} updates {close}, which is another asset.",
    "{has_watchers}If it is an asset with watchers, all is well.",
    "{has_gaps}Not every task's outlets could be read.",
)
ADD_OUTLET = "Add it to the producing task's outlets, spelt exactly the same."

# The message and the remedy, by the case of a finding's facts.
WORDS: dict[str, tuple[Template, Template]] = {
    "import-error": (
        "{releases:fails} to import the DAG, so it makes no runs: {rejection}",
        "Fix that line; `airflow dags list-import-errors` shows Airflow's own words.",
    ),
    "invalid-cron": (BAD_CRON, FIVE_FIELDS),
    "invalid-cron/none": (BAD_CRON, "For no schedule, write schedule=None, without quotes."),
    "invalid-cron/long": (
        BAD_CRON,
        f"{FIVE_FIELDS} Quartz and Spring put the second first; leave it out.",
    ),
    "one-version-only": (
        "{releases:fails} to import the DAG: {rejection}",
        "Change that line before you use {releases:releases}, or ask only about the release that "
        "you run.",
    ),
    "dag-not-seen": (
        "{reason:capital}. The DAG is never listed, and no error is shown.",
        "Make the DAG at the top level of a file that imports airflow: in a `with` block, in a "
        "global variable, or by calling its @dag function.",
    ),
    "dag-not-seen/ignored": (
        "An .airflowignore excludes this file. The DAG is never listed, and no error is shown.",
        "Remove the pattern, or move the file. By default Airflow 2 reads each pattern as a "
        "regular expression, and 3 as a glob.",
    ),
    "duplicate-dag-id": (
        "{file}, line {at}, has a DAG with the same id. In one installation the two share one "
        "list of runs, and each parse overwrites the other.",
        "Give each DAG an id of its own.",
    ),
    "never-fires": (
        "No date to come matches {cron!r}, so it makes no new run. Airflow imports the DAG and "
        "shows no error.",
        "Check the day against the month. L stands for any month's last day.",
    ),
    "day-or-weekday": (
        "Both day fields are set, so a day that fits the day of month or the day of week gets a "
        "run. In the next 12 months that is {either:day}; both fit on {both}.",
        "Put * in one of the two. For a month's first Monday, write 1#1 as the day of week.",
    ),
    "uneven-step": (
        "{written} does not mean every {step:{unit}}: the count starts again when the {field} "
        "wraps round. After {earlier} comes {later}, {gap:{unit}} on.",
        "For even gaps, use schedule={span}({unit}s={step}).",
    ),
    "short-months": (
        "A month without a {day:ordinal} gets no run: in the next 12 months, {months:months}.",
        "For the last day of every month, write L as the day of month.",
    ),
    "sixth-field": (
        "Airflow reads a sixth field as the second; Quartz and Spring put the second first. Here "
        "the cron means: {cron:cron}.",
        "Write five fields, beginning with the minute.",
    ),
    "croniter-version/rejects": (
        f"{CRONITER} rejects it, and the DAG fails to import.",
        PLAIN_CRON,
    ),
    "croniter-version/accepts": (f"{CRONITER} accepts it; later ones do not.", PLAIN_CRON),
    "croniter-version/other-ticks": (f"{CRONITER} gives other run times than these.", PLAIN_CRON),
    "croniter-version/raises": (f"{CRONITER} finds no date, and the DAG never runs.", PLAIN_CRON),
    "large-backlog/given": (f"Catchup is on, {BACKLOG}", NO_CATCHUP),
    "large-backlog/default": (f"Catchup is on by default, {BACKLOG}", NO_CATCHUP),
    "start-date-moves": (
        "start_date is taken from the clock, so it moves each time the file is parsed.",
        FIXED_START,
    ),
    "start-date-moves/no-schedule": (
        f"{MOVING} A run dated before it, such as one triggered for a past date, gets no tasks.",
        FIXED_START,
    ),
    "start-date-moves/pause": (
        f"{MOVING} A run missed in a pause or an outage is lost once start_date has passed it.",
        FIXED_START,
    ),
    "start-date-moves/never": (
        f"{MOVING} Each parse moves it on before the first run is due, so no run ever comes.",
        FIXED_START,
    ),
    "start-date-future/today": (f"start_date is {{start}}. {NOT_BEFORE}", START_SOONER),
    "start-date-future/days": (
        f"start_date is {{start}}, {{days:day}} from now. {NOT_BEFORE}",
        START_SOONER,
    ),
    "end-date-passed": (
        "end_date, {end}, has passed, and no run is dated after it. Unpausing makes {backlog}.",
        "Remove end_date or move it later; or delete a DAG that is finished.",
    ),
    "end-before-start": (
        "end_date, {end}, is before start_date, {start}. No run is ever scheduled.",
        "Swap the two dates, or remove end_date.",
    ),
    "events-over": ("The list of events ended at {last}. Unpausing makes {backlog}.", MORE_EVENTS),
    "events-over/empty": ("The list of events is empty, so no run is scheduled.", MORE_EVENTS),
    "no-runs/max_active_runs": (
        "max_active_runs is {most}, so no run is ever made.",
        "Allow at least one active run.",
    ),
    "no-runs/fault": ("{cause}", "Write the schedule another way."),
    "no-runs/end_date": (
        "No run falls due by end_date, {end}, so none is made.",
        "Move end_date later, or remove it.",
    ),
    "no-runs/start_date": (
        "There is no start_date for the schedule to begin at, so no run ever comes.",
        FIXED_START,
    ),
    "no-runs/timetable": (
        "The timetable asks for no run from {start} on.",
        "Check the schedule against start_date.",
    ),
    "in-default-args": (IGNORED, "Pass {name}={source} to the DAG itself."),
    "in-default-args/overruled": (IGNORED, "Remove it; the DAG has its own {name}."),
    "clock-change/cron": (
        "{effect}",
        "Pick a time that the clocks neither skip nor repeat, or schedule in UTC.",
    ),
    "clock-change/every-hour": ("{effect}", EVERY_DAY),
    "clock-change/timedelta": ("{effect}", "To keep a time on the clock, use a cron."),
    "clock-change/in-backlog": ("Catchup never reaches the present. {effect}", EVERY_DAY),
    "ds-other-day": (
        "ds is a date in UTC. The run dated {date} has the ds {ds}.",
        "For the local date, use {{{{ logical_date.in_timezone('{zone}') | ds }}}}.",
    ),
    "events-race": (
        "With catchup off, an event's run is lost if the file is parsed between the event and the "
        "scheduler's next pass. The next at risk is {due}.",
        "Pass catchup=True, with a start_date after the events that should not run.",
    ),
    "manual-run-stalls": (
        "A manual run that takes the logical date of a scheduled run still to come, such as "
        "{date}, stops the schedule there for good.",
        "Trigger without a logical date, or use a backfill. If it happens, delete that run.",
    ),
    "upgrade-changes-runs/no-schedule": (
        "The DAG has no schedule argument. Airflow {old} then runs it every day, and {new} never.",
        "Say which you mean: schedule=None, or schedule=timedelta(days=1).",
    ),
    "upgrade-changes-runs/catchup": (
        "catchup is left at its default, which is on in Airflow {old} and off in {new}. Unpausing "
        "makes {before} in {old}, and {after} in {new}.",
        "Pass catchup=True or catchup=False to the DAG.",
    ),
    "upgrade-changes-dates/other-time": (
        (
            OTHER_DATES,
            "In {old} the first run is due at {due} and dated {dated}; in {new} it is due and "
            "dated {new_due}.",
        ),
        KEEP_INTERVALS,
    ),
    "upgrade-changes-dates/same-ds": (
        (OTHER_DATES, "The run due at {due} is dated {dated} in {old}."),
        KEEP_INTERVALS,
    ),
    "upgrade-changes-dates/other-ds": (
        (OTHER_DATES, "The run due at {due} has the ds {old_ds} in {old}, and {new_ds} in {new}."),
        KEEP_INTERVALS,
    ),
    "upgrade-changes-dates/asset": (
        "A run that an asset starts has a logical date and an interval in Airflow {old}. In {new} "
        "it has neither, and ds is undefined.",
        "Take dates from dag_run.run_after, or from the asset events that started the run.",
    ),
    "asset-not-produced/folder": (
        ("No task in the folder has {uri} among its outlets.", *NOT_PRODUCED),
        ADD_OUTLET,
    ),
    "asset-not-produced/files": (
        ("No task in what was read has {uri} among its outlets.", *NOT_PRODUCED),
        f"Check whether a task in another file updates it. {ADD_OUTLET}",
    ),
}
