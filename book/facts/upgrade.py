"""The names, commands and settings that differ between Airflow 2 and 3."""

import re
import subprocess
from configparser import ConfigParser
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact, warnings_of

SETTINGS = "create_cron_data_intervals", "catchup_by_default"


def _can_import(line):
    try:
        exec(line, {})
    except ImportError:
        return False
    return True


@fact(on=3)
def schedule_interval_breaks_the_import(real):
    """`unexpected keyword argument 'schedule_interval'`

    Each of these names breaks the import

    `schedule_interval` and `days_ago` break the import
    """
    old = real.source("dags/refund_digest_old.py")
    for name in "schedule_interval", "timetable":
        error = real.import_error(old.replace("schedule_interval", name))
        yield f"unexpected keyword argument '{name}'" in error
    yield "ImportError" in real.import_error("dags/slow_sellers.py")


@fact()
def old_dag_arguments_last_to_airflow_2(real):
    """`schedule_interval=`, `timetable=`

    Fix `schedule_interval`, and the file imports
    """
    source = real.source("dags/refund_digest.py")
    timetable = source.replace("schedule=", "timetable=")
    old = real.source("dags/refund_digest_old.py")
    for each in old, timetable:
        yield bool(real.import_error(each)) == (real.major == 3)
    yield not real.import_error(old.replace("schedule_interval", "schedule"))


@fact()
def days_ago_lasts_to_airflow_2(real):
    """`days_ago(...)`"""
    yield bool(real.import_error("dags/slow_sellers.py")) == (real.major == 3)


@fact(on=3)
def operators_moved_to_the_standard_provider(real):
    """the everyday operators in `airflow.providers.standard`

    such as `airflow.operators.python`, still work in Airflow 3, with a
    warning
    """
    for kind in "Bash", "Empty", "Python":
        old = import_module(f"airflow.operators.{kind.lower()}")
        found, said = warnings_of(getattr, old, f"{kind}Operator")
        yield found.__module__.startswith("airflow.providers.standard.")
        yield "deprecated" in said


@fact(on=3)
def oldest_operator_paths_are_gone(real):
    """such as `airflow.operators.dummy` and
    `airflow.operators.python_operator`, give an import error
    """
    yield not _can_import("import airflow.operators.dummy")
    yield not _can_import("import airflow.operators.python_operator")


@fact()
def empty_operator_path_is_in_both_versions(real):
    """names that both versions have, such as `airflow.operators.empty`"""
    yield _can_import("from airflow.operators.empty import EmptyOperator")


@fact()
def datasets_module_lasts_to_3_1(real):
    """`from airflow.datasets import Dataset`"""
    works = _can_import("from airflow.datasets import Dataset")
    yield works == (real.minor <= (3, 1))
    yield works or _can_import("from airflow.sdk import Asset")


@fact()
def dataset_or_time_lasts_to_3_1(real):
    """`DatasetOrTimeSchedule`"""
    line = "from airflow.timetables.datasets import DatasetOrTimeSchedule"
    yield _can_import(line) == (real.minor <= (3, 1))


@fact()
def short_dataset_import_lasts_to_3_3(real):
    """`from airflow import Dataset`"""
    yield _can_import("from airflow import Dataset") == (real.minor <= (3, 3))


@fact(on=3)
def sla_is_ignored_with_a_warning(real):
    """accepts a task's `sla=` with a warning, and ignores it"""
    from airflow.sdk import DAG, BaseOperator

    def stored(**arguments):
        with DAG("job") as dag:
            BaseOperator(task_id="work", **arguments)
        return real.story.airflow.installation.serialize(dag)[1]

    with_sla, said = warnings_of(stored, sla=timedelta(hours=1))
    yield "SLA" in said
    yield with_sla == stored()


@fact()
def backfill_command_was_renamed(real):
    """The command `airflow dags backfill` has become

    `airflow backfill create`
    """
    yield real.rejects("airflow dags backfill --help") == (real.major == 3)
    yield real.rejects("airflow backfill create --help") == (real.major == 2)


def _without_intervals(source):
    return re.sub(r"=CronDataIntervalTimetable\(.*\)", '="@daily"', source)


@fact(on=3)
def empty_interval_is_mended_by_deleting(real):
    """If the task reads `ds`, clearing is enough

    If it reads the interval, delete those runs and then backfill

    `--reprocess-behavior` only clears them
    """
    from airflow.models import DagRun
    from airflow.utils.session import create_session

    def after(options):
        real.command(
            "airflow backfill create --dag-id sales_export "
            f"--from-date 2025-01-01 --to-date 2025-01-01T01:00 {options}"
        )
        return first_run()

    def first_run():
        runs = real.runs("sales_export")
        (run,) = (run for run in runs if run.ds == "2025-01-01")
        assert run.started_at == real.now.isoformat(), run
        return run.data_interval_start[:10], run.data_interval_end[:10]

    source = real.source("dags/sales_export.py")
    real.deploy(_without_intervals(source), unpause=True)
    real.run_until("2025-01-02 09:00")
    real.deploy(source)
    real.do("clear", "sales_export", logical_date="2025-01-01")
    yield first_run() == ("2025-01-01", "2025-01-01")
    real.run_until("2025-01-02 10:00")
    yield after("--reprocess-behavior completed") == ("2025-01-01",) * 2
    with create_session() as session:
        session.delete(session.query(DagRun).order_by(DagRun.id).first())
    yield after("") == ("2025-01-01", "2025-01-02")


@fact(on=3)
def cron_setting_also_governs_timedeltas(real):
    """The cron setting gives timedeltas their intervals back too

    Its twin, `create_delta_data_intervals`

    does nothing
    """
    from airflow.sdk import DAG

    for cron in False, True:
        for delta in False, True:
            real.set("scheduler", "create_cron_data_intervals", cron)
            real.set("scheduler", "create_delta_data_intervals", delta)
            timetable = DAG("job", schedule=timedelta(days=1)).timetable
            yield ("DataInterval" in type(timetable).__name__) == cron


@fact(on=3)
def default_catchup_needs_a_start_date(real):
    """breaks the import of a DAG with a schedule and no `start_date`, such
    as `picking_list`
    """
    source = real.source("dags/picking_list.py")
    yield not real.import_error(source)
    real.set("scheduler", "catchup_by_default", True)
    for schedule in "[ORDERS]", "'@daily'":
        error = real.import_error(source.replace("[ORDERS]", schedule))
        yield "start_date is required when catchup=True" in error
    yield not real.import_error(source.replace("[ORDERS]", "None"))


def _settings_in(path):
    file = ConfigParser(interpolation=None)
    file.read(path)
    return [file.get("scheduler", name, fallback=None) for name in SETTINGS]


@fact(on=2)
def generated_config_keeps_the_old_defaults(real):
    """that Airflow 2.9 or later generated has the first two already"""
    from airflow import configuration

    path = Path(real.until_the_end(TemporaryDirectory()), "airflow.cfg")
    real.set("core", "fernet_key", "unused")  # Or it makes one, and keeps it.
    with patch.object(configuration, "AIRFLOW_CONFIG", str(path)):
        conf = configuration.write_default_airflow_configuration_if_needed()
    yield _settings_in(path) == ["True", "True"]
    options = conf.configuration_description["scheduler"]["options"]
    yield options[SETTINGS[0]]["version_added"] == "2.9.0"


def _settings_after_update(real, options):
    from airflow.cli.commands import config_command
    from airflow.configuration import AirflowConfigParser

    path = Path(real.until_the_end(TemporaryDirectory()), "airflow.cfg")
    lines = ["[scheduler]", *(f"{name} = True" for name in SETTINGS)]
    path.write_text("\n".join(lines))
    conf = AirflowConfigParser()
    conf.read(path)
    with patch.multiple(config_command, conf=conf, AIRFLOW_CONFIG=str(path)):
        real.command(f"airflow config update {options}")
    return _settings_in(path)


@fact(on="from 2.11")
def config_update_drops_the_old_defaults(real):
    """`airflow config update --fix` takes both out in Airflow 2.11, as it
    does in Airflow 3 if you add `--all-recommendations`
    """
    gone, kept = [None, None], ["True", "True"]
    yield _settings_after_update(real, "--fix --all-recommendations") == gone
    after = _settings_after_update(real, "--fix")
    yield after == (gone if real.major == 2 else kept)


OLD_NAMES = """
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.dummy import DummyOperator

with DAG("job", schedule_interval="@daily"):
    DummyOperator(task_id="begin")
    BashOperator(task_id="work", bash_command="true")
"""


def _ruff(real, source, rules, *options):
    ruff = real.book.parent / ".venv/bin/ruff"
    command = [ruff, "check", "--isolated", "--no-cache", "--quiet"]
    command += [*options, "--select", rules, "-"]
    return subprocess.check_output(command, input=source, text=True)


def _fixed_by_ruff(real, rules):
    return _ruff(real, OLD_NAMES, rules, "--fix-only", "--unsafe-fixes")


@fact()
def ruff_finds_the_names_that_are_gone(real):
    """Find the names that are gone: `ruff check --select AIR301,AIR302 dags/`

    ruff's own fixes use `airflow.providers.standard`, which Airflow 2 does
    not come with
    """
    fixed = _fixed_by_ruff(real, "AIR301,AIR302")
    yield "schedule_interval" not in fixed and "DummyOperator(" not in fixed
    yield "from airflow.providers.standard.operators.empty import" in fixed
    yield "from airflow import DAG" in fixed
    yield _can_import("import airflow.providers.standard") == (
        real.major == 3
    )


DATASET_IMPORTS = {
    "airflow": "Dataset",
    "airflow.datasets": "Dataset",
    "airflow.timetables.datasets": "DatasetOrTimeSchedule",
}


@fact()
def ruff_passes_the_dataset_imports(real):
    """Step 1 misses all the dataset imports"""
    for module, name in DATASET_IMPORTS.items():
        source = f"from {module} import {name}\n{name}()\n"
        for rules, finds in ("AIR301,AIR302", False), ("AIR311", True):
            yield bool(_ruff(real, source, rules, "--exit-zero")) == finds


@fact()
def ruff_moves_to_the_new_imports(real):
    """move to the new imports, with
    `ruff check --select AIR311,AIR312 dags/`
    """
    fixed = _fixed_by_ruff(real, "AIR311,AIR312")
    yield "from airflow.sdk import DAG" in fixed
    yield "from airflow.providers.standard.operators.bash import" in fixed
