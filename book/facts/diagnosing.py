"""The commands and screens that tell why a DAG did not run."""

import json
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from tests.airflow.inside.facts.bench import fact, instant
from tests.airflow.inside.pasted.live import Rejected, terminal

CARDS = "dags/card_payments.py"
CRON = '"0 6 * * *"'
START = 'pendulum.datetime(2025, 1, 6, tz="UTC")'
IMPORTS = """
from airflow.timetables.interval import CronDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable
"""
INTERVALS = f"CronDataIntervalTimetable({CRON}, timezone='UTC')"
TRIGGERS = f"CronTriggerTimetable({CRON}, timezone='UTC')"


def _cards(real, schedule, start=START):
    source = real.source(CARDS).replace(CRON, schedule)
    return IMPORTS + source.replace(START, start)


def _json(real, line):
    lines = real.command(f"{line} -o json").splitlines()
    return json.loads(next(one for one in lines if one.startswith("[")))


def _list_runs(real, options="", dag_id="card_payments"):
    flag = "-d" if real.major == 2 else ""
    return _json(real, f"airflow dags list-runs {flag} {dag_id} {options}")


def _next_execution(real):
    said = real.command("airflow dags next-execution card_payments")
    return instant(said.split()[-1])


def _ui_says(real, *texts):
    import airflow

    if real.major == 2:
        places = ["www/templates/**/*.html", "www/extensions/*.py"]
        places += ["www/views.py", "www/static/dist/grid.*.js"]
    elif real.minor == (3, 0):
        places = ["ui/dist/assets/index-*.js"]
    else:
        places = ["ui/dist/i18n/locales/en/*.json"]
    root = Path(airflow.__file__).parent
    files = [file for place in places for file in root.glob(place)]
    whole = b"".join(file.read_bytes() for file in files)
    return all(text.encode() in whole for text in texts)


@fact()
def commands_show_and_end_a_pause(real):
    """`airflow dags list` shows `True` under `is_paused`

    `airflow dags unpause card_payments`

    Is the DAG paused? `airflow dags details DAG_ID`
    """

    def is_paused():
        listed = _json(real, "airflow dags list")
        listed += _json(real, "airflow dags details card_payments")
        return [str(row["is_paused"]) for row in listed]

    real.deploy(CARDS)
    yield is_paused() == ["True", "True"]
    real.command("airflow dags unpause card_payments")
    yield is_paused() == ["False", "False"]


@fact()
def nothing_starts_without_a_scheduler(real):
    """The scheduler is down

    No DAG at all is running

    works well enough without a scheduler

    trigger runs, which stay queued
    """
    real.deploy(CARDS, unpause=True)
    real.do("scheduler_down")
    real.run_until("2025-01-07 09:00")
    yield real.runs("card_payments") == []
    yield real.do("trigger", "card_payments")  # As the UI asks for it.
    real.run_until("2025-01-07 12:00")
    yield [run.state for run in real.runs("card_payments")] == ["queued"]
    real.do("scheduler_up")
    yield {run.state for run in real.runs("card_payments")} == {"success"}


@fact()
def jobs_check_looks_for_a_scheduler(real):
    """`airflow jobs check --job-type SchedulerJob` finds no live job

    Is the scheduler alive? `airflow jobs check --job-type SchedulerJob`
    """
    check = "airflow jobs check --job-type SchedulerJob"
    real.story.airflow.scheduler.runner.job.prepare_for_execution()
    yield "Found one alive job" in real.command(check)
    yield real.rejects("airflow jobs check --job-type TriggererJob")
    real.run_until("2024-12-31 00:10")  # With no heartbeat.
    yield real.rejects(check)


@fact()
def home_page_tells_of_the_scheduler(real):
    """shows the scheduler's health, or warns "The scheduler does not appear
    to be running"
    """
    if real.major == 2:
        yield _ui_says(real, "The scheduler does not appear to be running")
    else:
        yield _ui_says(real, '"Health"', '"Scheduler"')


@fact()
def ui_lists_assets_or_datasets(real):
    """**Assets** in the UI (or **Datasets**)"""
    yield _ui_says(real, '"Datasets"' if real.major == 2 else '"Assets"')


@fact()
def import_errors_are_listed(real):
    """`airflow dags list-import-errors` prints the error, and so does the UI

    Does the file import? `airflow dags list-import-errors`
    """
    from airflow.cli.cli_parser import get_parser

    line = "airflow dags list-import-errors -o json"
    real.deploy(CARDS)
    yield not real.rejects(line)
    yield bool(real.import_error(real.source(CARDS) + "1 / 0"))
    if real.major == 3:  # Its command asks the database.
        with suppress(Rejected):
            real.command("airflow dags reserialize")
    with suppress(Rejected), terminal() as output:
        arguments = get_parser().parse_args(line.split()[1:])
        arguments.func(arguments)
    yield "ZeroDivisionError" in output.getvalue()
    yield _ui_says(real, "Broken DAG" if real.major == 2 else "Import Error")


@fact(on=3)
def details_say_never_without_a_schedule(real):
    """`airflow dags details loyalty_points -o yaml` describes the timetable
    as "Never, external triggers only"
    """
    real.deploy("dags/loyalty_points.py")
    said = real.command("airflow dags details loyalty_points -o yaml")
    yield "timetable_description: Never, external triggers only" in said


@fact(on=2)
def details_show_the_default_schedule(real):
    """its `schedule_interval` is not the one that you wrote"""
    real.deploy("dags/loyalty_points.py")
    real.deploy(CARDS)
    for dag_id, is_kept in ("loyalty_points", False), ("card_payments", True):
        (row,) = _json(real, f"airflow dags details {dag_id}")
        yield ("0 6 * * *" in str(row["schedule_interval"])) == is_kept


@fact()
def dag_decorator_takes_the_schedule(real):
    """`@dag(...)`"""
    module = "airflow.decorators" if real.major == 2 else "airflow.sdk"
    real.deploy(f"""
import pendulum
from {module} import dag

@dag(schedule={CRON}, start_date={START}, catchup=True)
def decorated(): ...

decorated()
""")
    yield real.dag("decorated").catchup
    real.do("unpause", "decorated")
    real.run_until("2025-01-07 07:00")
    yield real.runs("decorated")[0].logical_date.startswith("2025-01-06T06")


@fact()
def next_execution_shows_a_bad_start(real):
    """`airflow dags next-execution card_payments` prints a date that is far
    off, or one that keeps slipping

    the date keeps moving, and the first interval cannot close

    The date is in the future, or moves

    stopped when you changed `start_date`

    `start_date` is in the future, or moves
    """
    real.run_until("2025-01-07 05:59")
    real.deploy(_cards(real, INTERVALS), unpause=True)
    real.run_until("2025-01-07 06:00")
    yield len(real.runs("card_payments")) == 1
    real.deploy(_cards(real, INTERVALS, "pendulum.datetime(2025, 6, 1)"))
    yield _next_execution(real) == instant("2025-06-01 06:00")
    real.deploy(_cards(real, INTERVALS, "pendulum.now('UTC')"))
    real.run_until("2025-01-07 06:00:01")
    for _ in range(3):
        before = _next_execution(real)
        real.do("scheduler_down")  # Spares a search for the next change.
        real.run_until((real.now + timedelta(days=1)).isoformat())
        real.do("scheduler_up")
        yield _next_execution(real) == before + timedelta(days=1)
        yield _next_execution(real) > real.now
    yield len(real.runs("card_payments")) == 1


@fact()
def moving_start_loses_a_run_to_a_parse(real):
    """it mostly runs, and now and then loses a run"""
    real.run_until("2025-01-06 05:59:59")
    real.deploy(_cards(real, TRIGGERS, "pendulum.now('UTC')"), unpause=True)
    real.run_until("2025-01-06 06:00")
    yield len(real.runs("card_payments")) == 1
    real.do("scheduler_down")  # So that a parse comes first.
    real.run_until("2025-01-07 06:00:01")
    real.do("scheduler_up")
    yield len(real.runs("card_payments")) == 1


@fact()
def next_execution_is_a_logical_date(real):
    """`airflow dags next-execution card_payments` prints a date in the past

    the next run's *logical date*

    `airflow dags next-execution DAG_ID` prints its logical date
    """
    real.run_until("2025-01-06 09:00")
    real.deploy(_cards(real, INTERVALS), unpause=True)
    printed = _next_execution(real)
    yield printed < real.now and not real.runs("card_payments")
    real.run_until("2025-01-07 09:00")
    (run,) = real.runs("card_payments")
    yield printed == instant(run.logical_date) != instant(run.run_after)


@fact(on="from 3.2")
def next_execution_table_has_run_after(real):
    """add `--table` to see `run_after`"""
    real.deploy(_cards(real, INTERVALS))
    line = "airflow dags next-execution card_payments"
    yield "2025-01-07" not in real.command(line)
    table = real.command(f"{line} --table")
    yield "run_after" in table and "2025-01-07" in table


@fact(on=3)
def cron_setting_brings_the_wait_back(real):
    """`create_cron_data_intervals` is set"""
    real.deploy(CARDS)
    yield "Trigger" in type(real.dag("card_payments").timetable).__name__
    real.set("scheduler", "create_cron_data_intervals", True)
    real.deploy(CARDS)
    real.do("unpause", "card_payments")
    real.run_until("2025-01-07 09:00")
    (run,) = real.runs("card_payments")
    yield run.logical_date.startswith("2025-01-06")
    yield run.started_at == run.data_interval_end > run.logical_date


def _list_runs_shows(real):
    """One run has ended, and one is running, in New York."""
    real.deploy(
        _cards(real, CRON, START.replace("UTC", "America/New_York")),
        unpause=True,
    )
    real.run_until(f"2025-01-0{9 - real.major} 12:00")
    real.do("runs_take", "card_payments", seconds=86400)
    real.run_until((real.now + timedelta(days=1)).isoformat())
    rows = _list_runs(real)
    yield [row["state"] for row in rows] == ["running", "success"]
    for row in rows:
        date = row.get("logical_date") or row["execution_date"]
        yield date.endswith("T11:00:00+00:00")
    yield _list_runs(real, "--state running") == rows[:1]


@fact(on=3)
def list_runs_takes_the_id_bare(real):
    """`airflow dags list-runs card_payments` shows the runs, in UTC

    `airflow dags list-runs card_payments --state running`

    `airflow dags list-runs DAG_ID`
    """
    yield from _list_runs_shows(real)
    yield real.rejects("airflow dags list-runs -d card_payments")


@fact(on=2)
def list_runs_takes_the_id_after_d(real):
    """`airflow dags list-runs -d card_payments`

    `airflow dags list-runs -d card_payments --state running`

    `airflow dags list-runs -d DAG_ID`
    """
    yield from _list_runs_shows(real)
    yield real.rejects("airflow dags list-runs card_payments")


@fact()
def history_hides_pauses_and_outages(real):
    """does not record pauses or outages"""
    source = _cards(real, TRIGGERS)
    real.deploy(source, unpause=True)
    real.deploy(source.replace("card_payments", "paused"), unpause=True)
    real.do("pause", "paused")
    real.do("scheduler_down")
    real.run_until("2025-01-07 09:00")
    real.do("unpause", "paused")
    real.do("scheduler_up")
    (row,) = _list_runs(real, dag_id="paused")
    yield _list_runs(real) == [row | {"dag_id": "card_payments"}]
