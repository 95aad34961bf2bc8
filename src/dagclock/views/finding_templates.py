"""What each finding says. `sentences` has the rules for these templates."""

from dagclock.views.sentences import Template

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
IN_FILE = "It is written in {file}, line {at}."
EMPTY_INTERVAL = (
    "The task uses both data_interval_start and data_interval_end, but under {timetable} they are "
    "the same instant. A query between them finds nothing, and succeeds.",
    IN_FILE,
)
UNDATED = "has no logical date, so it has no {names:any}, and the task fails."
RUN_AFTER = "Take the date from dag_run.run_after, which every run has in Airflow 3."
SOUGHT = (
    "The run dated {date} waits for a run dated {sought}. There is none, so it waits until the "
    "sensor times out."
)
MATCH_DATES = (
    "To wait for the newest run, pass execution_delta={better:code}.",
    "An asset links two DAGs without matching their dates.",
)
MORE_TIME = "Raise dagrun_timeout, or shorten retry_delay."
USED = ("A task uses {used}, at line {at}.", "{is_unused}No task is seen to use its dates.")
NOT_PRODUCED = (
    "Unless something else updates it, it starts no run.",
    "{producer} updates {close}, which is another asset.",
    "{has_gaps}Not every task's outlets could be read.",
)
ADD_OUTLET = "Add it to the producing task's outlets, spelt exactly the same."

# The message and the remedy, by the case of a finding's facts.
WORDS: dict[str, tuple[Template, Template]] = {
    "import-error": (
        "{releases:fails} to import the DAG, so it makes no runs: {rejection}",
        "Fix that line. Airflow's own words are in `airflow dags list-import-errors`, or its log.",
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
    "possible-import-error": (
        "If the file gets as far as making this DAG, {releases:fails} to import it: {rejection}",
        "Fix that line, unless the file never reaches it on that release.",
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
    "start-date-moves/loses": (
        f"{MOVING} It passes some runs before they are due, such as the one at {{due}}, and those "
        "are never made.",
        FIXED_START,
    ),
    "start-date-moves/weekly": (
        f"{MOVING} It passes a run before that is due, so the DAG loses one every {{day:weekday}}. "
        "The next to be lost is due at {due}.",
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
    "removed-variable": (
        ("The task's context has no {names:any}, so the task fails.", IN_FILE),
        "{names:instead}",
    ),
    "removed-variable/fallback": (
        ("The task's context has no {names:any}, so the task gets its default.", IN_FILE),
        "{names:instead}",
    ),
    "empty-interval/cron": (
        EMPTY_INTERVAL,
        "For an interval from one tick to the next, pass schedule=CronDataIntervalTimetable(...).",
    ),
    "empty-interval/other": (
        EMPTY_INTERVAL,
        "Work out the start from data_interval_end, or use a timetable that has intervals, such as "
        "DeltaDataIntervalTimetable.",
    ),
    "no-logical-date/asset": ((f"A run that an asset starts {UNDATED}", IN_FILE), RUN_AFTER),
    "no-logical-date/timetable": ((f"A run of this timetable {UNDATED}", IN_FILE), RUN_AFTER),
    "no-logical-date/trigger": ((f"A run triggered without a date {UNDATED}", IN_FILE), RUN_AFTER),
    "sensor-never-matches/never": (
        f"The sensor's dates never meet those of {{other}}. {SOUGHT}",
        MATCH_DATES,
    ),
    "sensor-never-matches/sometimes": (
        f"On some runs, the sensor's date is not one of {{other}}'s. {SOUGHT}",
        MATCH_DATES,
    ),
    "sensor-never-matches/no-task": (
        "The sensor waits for the task {task_id!r}, which {other} does not have.",
        "Give the task's whole id, with any task group before it.",
    ),
    "sensor-never-matches/no-dates": (
        "Assets start the runs of {other}, so they have no logical date for the sensor to match.",
        "Give that DAG's task an outlet, and schedule this DAG on the asset.",
    ),
    "sensor-stale-run": (
        "The sensor passes on an old run. At {due} it waits for the run of {other} that was due at "
        "{awaited}, though there is one due at {newest}.",
        MATCH_DATES,
    ),
    "timeout-before-retry/none": (
        "dagrun_timeout is {timeout}, and {task_id} waits {delay} before a retry. The run times "
        "out before any retry.",
        MORE_TIME,
    ),
    "timeout-before-retry/some": (
        "dagrun_timeout is {timeout}, and {task_id} waits {delay} before each of {retries} "
        "retries. The run times out after {fitting} of them at most.",
        MORE_TIME,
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
            *USED,
        ),
        KEEP_INTERVALS,
    ),
    "upgrade-changes-dates/same-ds": (
        (OTHER_DATES, "The run due at {due} is dated {dated} in {old}.", *USED),
        KEEP_INTERVALS,
    ),
    "upgrade-changes-dates/other-ds": (
        (
            OTHER_DATES,
            "The run due at {due} has the ds {old_ds} in {old}, and {new_ds} in {new}.",
            *USED,
        ),
        KEEP_INTERVALS,
    ),
    "upgrade-changes-dates/asset": (
        (
            "A run that an asset starts has a logical date and an interval in Airflow {old}. In "
            "{new} it has neither, and ds is undefined.",
            *USED,
        ),
        "Take dates from dag_run.run_after, or from the asset events that started the run.",
    ),
    "asset-not-produced/watcher": (
        "No task updates {uri}. It is left to its watcher, so runs depend on that watcher's "
        "trigger firing, and on a triggerer that is running.",
        "Check for a triggerer with `airflow jobs check --job-type TriggererJob`.",
    ),
    "asset-not-produced/alias": (
        "No task has {uri} among its outlets. {producer} updates assets through an alias, and only "
        "running it tells whether this is one of them.",
        "Check that the task adds exactly this asset to its alias.",
    ),
    "asset-not-produced/text": (
        "{producer} has {uri} among its outlets as a string, which updates no asset.",
        "Wrap the string in Asset(...), or on Airflow 2 in Dataset(...).",
    ),
    "partitions-differ/has-key": (
        "{producer} updates {uri} with a partition key, and such an update starts no run of a DAG "
        "that is not partitioned.",
        "Schedule this DAG with PartitionedAssetTimetable(assets=...).",
    ),
    "partitions-differ/needs-key": (
        "The runs of {producer} have no partition key, so unless a task sets one, its updates of "
        "{uri} start no run of this partitioned DAG.",
        "Give that DAG a CronPartitionTimetable, or schedule this one on the plain asset.",
    ),
    "outlet-not-asset": (
        "The outlet {text!r} is a string, not an asset. It updates nothing, and starts no run.",
        "Write Asset({text!r}), or on Airflow 2 Dataset({text!r}).",
    ),
    "asset-uri-refused": (
        "Where the {provider} provider is installed, {releases:fails} to import the DAG: {uri} is "
        "not of the form {form}.",
        "Separate the parts with slashes, or give the asset a plain name.",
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
