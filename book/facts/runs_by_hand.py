"""The UI's buttons for runs, and how a run made by hand can go wrong."""

import re
from functools import cache
from pathlib import Path

from tests.airflow.inside.facts.bench import fact


@cache
def _ui_text():
    """Its scripts, its templates and its English labels."""
    import airflow

    patterns = [
        "ui/dist/assets/index-*.js",
        "ui/dist/i18n/locales/en/*.json",
        "www/static/dist/grid.*.js",
        "www/templates/*/*.html",
    ]
    home = Path(airflow.__file__).parent
    files = (file for pattern in patterns for file in home.glob(pattern))
    return "".join(file.read_text(encoding="utf-8") for file in files)


def _ui_has(*spellings):
    """Releases spell the same label in different ways."""
    return any(spelling in _ui_text() for spelling in spellings)


@fact()
def ui_has_a_clear_button(real):
    """Clear"""
    yield _ui_has(
        "Clear existing tasks", 'text:"Clear Run"', '"button": "Clear {{type'
    )


@fact()
def ui_has_a_trigger_button(real):
    """Trigger"""
    yield _ui_has(
        'aria-label="Trigger DAG"', 'text:"Trigger"', '"button": "Trigger"'
    )


@fact(on=3)
def ui_trigger_form_has_a_backfill_choice(real):
    """Backfill"""
    yield _ui_has('label:"Single Run"', '"selectLabel": "Single Run"')
    yield _ui_has('label:"Backfill",value', '"selectLabel": "Backfill"')


@fact()
def ui_trigger_form_offers_to_unpause(real):
    """offers to unpause the DAG"""
    yield _ui_has(
        "Unpause DAG when triggered",
        '" on trigger"]',
        "Unpause {{dagDisplayName}} on trigger",
        "label:`pausedDag.unpause`",
    )


@fact(on=3)
def ui_trigger_form_fills_in_the_date(real):
    """which the UI's form fills in for you"""
    # The field starts as a date library's "now", formatted.
    yield bool(re.search(r"logicalDate:.{1,20}\(\)\.format\(", _ui_text()))


@fact()
def ui_lists_import_errors(real):
    """the UI"""
    yield _ui_has("DAG Import Errors", "Dag Import Error")


@fact()
def card_payments_runs_each_morning(real):
    """Each morning"""
    real.deploy("dags/card_payments.py", unpause=True)
    real.run_until("2025-01-08 12:00")
    started = [run.started_at[:13] for run in real.runs("card_payments")]
    yield started[-2:] == ["2025-01-07T06", "2025-01-08T06"]


def _scheduled(real, dag_id):
    runs = real.runs(dag_id)
    return [run.ds for run in runs if run.run_type == "scheduled"]


def _deploy_export_with_catchup(real):
    source = real.source("dags/sales_export.py")
    real.deploy(source.replace("schedule=", "catchup=True, schedule="))
    assert real.dag("sales_export").catchup


@fact()
def manual_run_on_a_tick_takes_its_place(real):
    """If that tick has no run yet, yours takes its place"""
    real.run_until("2025-01-06")
    real.deploy("dags/card_payments.py", unpause=True)
    real.do("trigger", "card_payments", logical_date="2025-01-06 06:00")
    real.run_until("2025-01-07 09:00")
    runs = real.runs("card_payments")
    yield [run.run_type for run in runs if run.ds == "2025-01-06"] == [
        "manual"
    ]


@fact(on="from 3.2")
def manual_run_on_a_tick_stalls_catchup(real):
    """from Airflow 3.2 can stall catchup"""
    real.run_until("2025-01-06 09:00")
    _deploy_export_with_catchup(real)
    real.do("trigger", "sales_export", logical_date="2025-01-02")
    real.do("unpause", "sales_export")
    real.run_until("2025-01-07 09:00")
    yield _scheduled(real, "sales_export") == ["2025-01-01"]


@fact()
def early_trigger_can_be_an_error(real):
    """or an error"""
    start = 'start_date=pendulum.datetime(2025, 1, 6, tz="UTC")'
    source = real.source("dags/card_payments.py")
    real.run_until("2025-01-08")
    real.deploy(source.replace(start, f"default_args=dict({start})"))
    option = "--logical-date" if real.major == 3 else "--exec-date"
    said = ""
    try:
        real.command(
            f"airflow dags trigger card_payments {option} 2025-01-03"
        )
    except Exception as error:
        said = str(error)
    yield "should be >= start_date" in said
    yield not real.runs("card_payments")


@fact(on=3)
def backfill_ahead_of_catchup_skips_days(real):
    """get ahead of catchup"""
    real.run_until("2025-01-05 09:00")
    _deploy_export_with_catchup(real)
    dates = {"from": "2025-01-03", "to": "2025-01-03"}
    real.do("backfill", "sales_export", **dates)
    real.do("unpause", "sales_export")
    yield _scheduled(real, "sales_export") == ["2025-01-04"]


@fact(on=3)
def timedelta_backfill_repeats_a_day(real):
    """repeat a `timedelta` DAG's days"""
    real.deploy("dags/packaging_order.py", unpause=True)
    real.run_until("2025-01-02")
    dates = {"from": "2025-01-01", "to": "2025-01-01 23:00"}
    real.do("backfill", "packaging_order", **dates)
    runs = real.runs("packaging_order")
    yield [(run.run_type, run.ds) for run in runs] == [
        ("scheduled", "2025-01-01"),
        ("backfill", "2025-01-01"),
    ]
