"""What the recipes' own code does, which the simulator does not run."""

import sys
from datetime import date, datetime, timedelta
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact, instant, warnings_of


def _names_in(real, recipe):
    return SimpleNamespace(**run_path(real.book / "dags" / f"{recipe}.py"))


def _run_for(when):
    return SimpleNamespace(logical_date=instant(when))


def _deploy_unscheduled(real, recipe):
    """Its runs will be the manual ones alone."""
    source = real.source(f"dags/{recipe}.py")
    real.deploy(source.replace("schedule=", "schedule=None and "), True)


def _trigger(real, dag_id, when):
    option = "--exec-date" if real.major == 2 else "--logical-date"
    real.command(f"airflow dags trigger {dag_id} {option} {when}")
    return real.runs(dag_id)[-1]


def _states(run):
    return {task["task_id"]: task["state"] for task in run.tasks}


@fact()
def recipe_imports_may_warn(real):
    """warning about the imports"""
    _, said = warnings_of(_names_in, real, "close_books")
    yield ("operators.bash" in said) == (real.major == 3)


@fact(on=3)
def command_line_takes_the_interval_from_now(real):
    """works that out from the present, whatever date you give"""
    real.run_until("2025-01-20 12:00")
    real.deploy("dags/till_report.py")
    run = _trigger(real, "till_report", "2025-01-10T04:00+11:00")
    yield run.logical_date == "2025-01-09T17:00:00+00:00"
    yield instant(run.data_interval_end) == real.now


@fact()
def a_day_is_made_up_by_its_date(real):
    """If the day has a run already

    trigger one with the date on which it should have started

    read in Airflow's default zone

    usually UTC, and so in New York it falls on the day before

    The gate fails it
    """
    from airflow.configuration import conf

    real.run_task_code()
    real.run_until("2025-03-03")
    _deploy_unscheduled(real, "pay_packers")
    payday = "2025-02-28T09:00-05:00"
    yield _states(_trigger(real, "pay_packers", payday))["pay"] == "success"
    real.run_until("2025-03-04")
    yield not real.do("trigger", "pay_packers", logical_date=payday)

    run = _trigger(real, "pay_packers", "2025-02-28")
    yield conf.get_default_value("core", "default_timezone") == "utc"
    yield run.logical_date == "2025-02-28T00:00:00+00:00"
    zone = real.dag("pay_packers").timezone
    yield instant(run.logical_date).astimezone(zone).day == 27
    yield (_states(run)["gate"], run.state) == ("failed", "failed")

    real.run_until("2025-03-05")
    real.do("pause", "pay_packers")
    _make_default(real, zone)
    run = _trigger(real, "pay_packers", "2025-02-28")
    yield run.logical_date == "2025-02-28T05:00:00+00:00"


def _make_default(real, zone):
    """Airflow reads `default_timezone` once, and keeps it here."""
    from airflow.cli.cli_config import parsedate

    kept = getattr(sys.modules[parsedate.__module__], "_Timezone", None)
    if real.minor >= (3, 2):
        real.until_the_end(patch.object(kept, "initialized_timezone", zone))
    else:
        real.until_the_end(patch("airflow.settings.TIMEZONE", zone))


@fact()
def till_report_names_a_local_day(real):
    """move the run's date to the DAG's zone, and go back to the day before

    For *today* in local time, leave out the subtraction

    convert a run's date
    """
    real.deploy("dags/till_report.py")
    dag = real.dag("till_report")
    run = _run_for("2025-01-10 17:00")  # Jan 11 in Sydney.

    def render(text):
        macros = {"timedelta": timedelta}
        template = dag.get_template_env().from_string(text)
        return template.render(dag=dag, dag_run=run, macros=macros)

    day = _names_in(real, "till_report").DAY
    yield render(day) == "2025-01-10"
    today = day.replace(" - macros.timedelta(days=1)", "")
    yield render(today) == "2025-01-11"


@fact()
def a_shut_gate_skips_the_rest(real):
    """a `ShortCircuitOperator`, be a gate

    checks the weekend too

    the tasks after it are skipped

    first task skips the days that do not count
    """
    real.run_task_code()
    real.run_until("2025-01-19")
    _deploy_unscheduled(real, "courier_booking")
    gate = real.dag("courier_booking").get_task("gate")
    yield gate.task_type == "ShortCircuitOperator"
    saturday = _trigger(real, "courier_booking", "2025-01-18T12:00Z")
    yield _states(saturday) == {"gate": "success", "book": "skipped"}


@fact()
def a_weekday_cron_ticks_on_holidays(real):
    """leave out the weekend: `0 9 * * 1-5`

    knows nothing of holidays
    """
    from croniter import croniter

    ticks = croniter("0 9 * * 1-5", instant("2025-12-24"))
    days = [ticks.get_next(datetime).day for _ in range(4)]
    yield days == [24, 25, 26, 29]


@fact()
def sales_tax_looks_back_a_month(real):
    """adds up the month before the one that its date is in"""
    last_month = _names_in(real, "sales_tax").last_month
    months = last_month(_run_for("2025-03-20"))
    yield months == (instant("2025-02-01"), instant("2025-03-01"))


@fact()
def growers_gate_counts_back(real):
    """the last day of the month on which the bank is open

    count back from the month's end

    `HOLIDAYS = set()`
    """
    recipe = _names_in(real, "pay_growers")

    def paydays():
        runs = {n: _run_for(f"2025-11-{n:02} 20:00") for n in range(1, 31)}
        return [n for n in runs if recipe.is_last_working_day(runs[n])]

    yield paydays() == [26]
    recipe.HOLIDAYS.clear()
    yield paydays() == [28]


@fact()
def fortnights_do_not_follow_the_calendar(real):
    """No cron

    count the days from a date that you know is right

    some years have an odd number of weeks
    """
    is_payday = _names_in(real, "pay_packers").is_payday
    yield is_payday(_run_for("2025-02-28 14:00"))
    yield is_payday(_run_for("2025-03-14 14:00"))
    # Friday, Feb 28 again: the same in every field of a cron.
    yield not is_payday(_run_for("2031-02-28 14:00"))
    weeks = [date(year, 12, 28).isocalendar().week for year in (2025, 2026)]
    yield weeks == [52, 53]


def _miss_the_deadline(real, argument):
    inbox = Path(real.until_the_end(TemporaryDirectory()))
    real.run_task_code()
    real.run_until("2025-01-06 15:00")
    source = real.source("dags/bank_statement.py")
    source = source.replace("mode=", f"{argument}, mode=")
    real.deploy(source.replace("/inbox", str(inbox)), unpause=True)
    return inbox


@fact()
def statement_sensor_fails_for_good(real):
    """looks for the file before it looks at the clock

    clear the run, and it goes through

    `AirflowFailException` fails the task without a retry
    """
    inbox = _miss_the_deadline(real, "retries=2")
    (run,) = real.runs("bank_statement")
    yield _states(run)["wait"] == "failed"
    (inbox / "statement-2025-01-06.csv").touch()
    real.do("clear", "bank_statement", logical_date=run.logical_date)
    (run,) = real.runs("bank_statement")
    yield _states(run) == {"wait": "success", "read": "success"}


@fact()
def soft_fail_softens_the_deadline(real):
    """`soft_fail=True`, and the rest of the run is skipped"""
    _miss_the_deadline(real, "soft_fail=True")
    (run,) = real.runs("bank_statement")
    yield _states(run) == {"wait": "skipped", "read": "skipped"}


@fact()
def quiet_unpause_can_be_undone(real):
    """After that run

    put both arguments back
    """
    source = real.source("dags/stock_snapshot.py")
    real.deploy(source, unpause=True)
    real.run_until("2025-01-02 12:00")
    real.do("pause", "stock_snapshot")
    real.run_until("2025-01-05 14:00")
    before = len(real.runs("stock_snapshot"))
    start = f'{5 if real.major == 2 else 6}, 6, tz="UTC"), catchup=False'
    real.deploy(source.replace('1, tz="UTC")', start))
    real.do("unpause", "stock_snapshot")
    real.run_until("2025-01-06 12:00")
    real.deploy(source.replace('tz="UTC")', 'tz="UTC"), catchup=True'))
    yield len(real.runs("stock_snapshot")) == before + 1
