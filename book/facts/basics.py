"""Chapters 1 to 3: a DAG file, its runs and their dates."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact, instant, warnings_of

JOB = """
from datetime import datetime
from airflow import DAG

dag = DAG("job", schedule="@daily", {})
"""
START = "start_date=datetime(2025, 1, 1)"


def _variables(real, dag_id):
    """Those of a template in the DAG's first run."""
    from airflow.models import DagRun, TaskInstance
    from airflow.utils.session import create_session

    owner = TaskInstance
    if real.major == 3:
        from airflow.sdk.execution_time.task_runner import (
            RuntimeTaskInstance as owner,
        )
    make, made = owner.get_template_context, []

    def keep(*arguments):
        made.append(make(*arguments))
        return made[-1]

    spy = patch.object(owner, "get_template_context", keep)
    with spy, create_session() as session:
        run = DagRun.find(dag_id=dag_id, session=session)[0]
        real.story.airflow.installation.ds(run, session)
        session.rollback()
    return made[0]


def _command(real, dag_id):
    """What the DAG's only task would execute in the first run."""
    (task,) = real.dag(dag_id).tasks
    return task.render_template(task.bash_command, _variables(real, dag_id))


@fact(on=3)
def older_imports_work_with_a_warning(real):
    """works, with warnings about its imports

    take `DAG` from `airflow.sdk`, and `BashOperator` from
    `airflow.providers.standard.operators.bash`
    """
    old = real.source("dags/daily_sales.py")
    new = old.replace(
        "from airflow import", "from airflow.sdk import"
    ).replace(
        "airflow.operators.bash", "airflow.providers.standard.operators.bash"
    )
    yield not real.import_error(old) and not real.import_error(new)
    yield "airflow.operators.bash" in warnings_of(exec, old, {})[1]
    yield not warnings_of(exec, new, {})[1]


@fact()
def a_dag_run_records_the_tasks(real):
    """a job: some tasks, here just `add_up`, and the rules for when to do
    them

    keeps a record called a DAG run

    One execution of a DAG's tasks, with its dates and its state

    calls it a DAG run

    the `{{ ds }}` that our task prints

    the sales of the day in its label

    as text for templates

    A template variable

    the name that you see in logs

    A run's name, such as you see in logs

    a task in a particular run a task instance
    """
    from airflow.models import DagRun
    from airflow.utils.log.file_task_handler import FileTaskHandler

    real.deploy("dags/daily_sales.py", unpause=True)
    real.run_until("2025-01-03")
    runs = DagRun.find(dag_id="daily_sales")
    yield len(runs) > 1
    for run in runs:
        (task,) = run.get_task_instances()
        yield type(task).__name__ == "TaskInstance"
        yield (task.task_id, task.run_id) == ("add_up", run.run_id)
        yield run.state == task.state == "success"
        yield run.run_id in FileTaskHandler("")._render_filename(task, 1)
    yield runs[0].logical_date == instant("2025-01-01")
    yield _variables(real, "daily_sales")["ds"] == "2025-01-01"
    yield _command(real, "daily_sales") == "echo Sales of 2025-01-01"


@fact()
def a_task_is_given_its_interval(real):
    """The time that the run is about

    The stretch of time that a run is about

    the data interval is what it is about

    the template variables

    Data interval

    from `data_interval_start` up to `data_interval_end`
    """
    source = real.source("dags/sales_export.py")
    if real.major == 2:
        source = source.replace("airflow.sdk", "airflow")
        source = source.replace("providers.standard.", "")
    real.deploy(source, unpause=True)
    real.run_until("2025-01-02")
    query = _command(real, "sales_export")
    yield ">= '2025-01-01 00:00:00+00:00'" in query
    yield "<  '2025-01-02 00:00:00+00:00'" in query


@fact()
def execution_date_is_the_old_name(real):
    """older code calls it `execution_date`

    `execution_date` is its old name

    has dropped
    """
    real.deploy("dags/daily_sales.py", unpause=True)
    real.run_until("2025-01-02")
    variables = _variables(real, "daily_sales")
    yield variables["logical_date"] == instant("2025-01-01")
    if real.major == 2:
        yield variables["execution_date"] == instant("2025-01-01")
    else:
        yield "execution_date" not in variables


@fact(on=2)
def airflow_2_forgets_when_a_run_was_due(real):
    """works out `run_after` too, but does not keep it"""
    real.deploy("dags/daily_sales.py", unpause=True)
    planned = real.dag("daily_sales").next_dagrun_info(None)
    yield planned.run_after == instant("2025-01-02")
    real.run_until("2025-01-02")
    (run,) = real.sql("SELECT * FROM dag_run")
    yield "run_after" not in dict(run)


@fact()
def the_date_in_a_run_id_varies(real):
    """depends on the version and the kind of run"""
    real.deploy("dags/sydney_takings.py")
    real.run_until("2025-01-10")
    real.do("trigger", "sydney_takings", logical_date="2025-01-09")
    (manual,) = real.runs("sydney_takings")
    yield ("2025-01-09" if real.major == 2 else "2025-01-10") in manual.run_id
    real.deploy("dags/courier_invoice.py", unpause=True)
    run = real.runs("courier_invoice")[0]
    named = run.logical_date if real.minor < (3, 2) else run.run_after
    yield run.logical_date != run.run_after and named in run.run_id


def _is_parsed_again(real, path, after):
    """Whether the DAG processor queues an unchanged file that long after."""
    from airflow.dag_processing import manager

    ended = datetime.fromtimestamp(path.stat().st_mtime + 1, UTC)
    real.story.airflow.clock.move_to(ended + after)
    if real.major == 2:
        processor = manager.DagFileProcessorManager(
            path.parent, -1, timedelta(minutes=1), None, False
        )
        processor.set_file_paths([str(path)])
        stat = manager.DagFileStat(1, 0, ended, None, 1, 0)
        processor._file_stats[str(path)] = stat
        processor.prepare_file_path_queue()
        return bool(processor._file_path_queue)
    processor = manager.DagFileProcessorManager(max_runs=-1)
    file = manager.DagFileInfo(Path(path.name), "dags-folder", path.parent)
    stat = manager.DagFileStat(last_finish_time=ended, run_count=1)
    processor._file_stats[file] = stat
    processor.prepare_file_queue({"dags-folder": {file}})
    return bool(processor._file_queue)


@fact()
def parsing_runs_the_file_again(real):
    """runs your file again and again

    the date keeps moving

    reading of a DAG file, by running it

    again and again, and works out the next run each time
    """
    real.deploy(JOB.format("start_date=datetime.now()"))
    seen = []
    for day in ("2025-01-05", "2025-01-09"):
        real.run_until(day)
        yield real.dag("job").start_date.date() == instant(day).date()
        seen.append(real.sql("SELECT due FROM plan")[0]["due"])
    yield seen[0] < seen[1]
    path = real.story.airflow.files["job"].path
    yield not _is_parsed_again(real, path, after=timedelta(seconds=1))
    yield _is_parsed_again(real, path, after=timedelta(minutes=5))


@fact()
def the_unpause_command_switches_a_dag_on(real):
    """with `airflow dags unpause`"""
    real.deploy("dags/stock_snapshot.py")
    real.run_until("2025-01-02 07:00")
    yield not real.runs("stock_snapshot")
    real.command("airflow dags unpause stock_snapshot")
    yield bool(real.runs("stock_snapshot"))


@fact()
def a_setting_turns_the_catchup_default(real):
    """an installation can change it with `catchup_by_default`"""
    source = JOB.format(START)
    real.deploy(source)
    other = not real.dag("job").catchup
    real.set("scheduler", "catchup_by_default", other)
    if real.major == 2:  # It reads the setting once, as it starts.
        script = [sys.executable, "-c", source + "print(dag.catchup)"]
        printed = subprocess.check_output(script, text=True)
        yield printed.split()[-1] == str(other)
    else:
        real.deploy(source)
        yield real.dag("job").catchup == other


@fact()
def misplaced_catchup_draws_no_warning(real):
    """says nothing"""
    arguments = f"{START}, default_args={{'catchup': {real.major == 3}}}"
    source = JOB.format(arguments)
    real.deploy(source)
    yield real.dag("job").catchup == (real.major == 2)
    yield "catchup" not in warnings_of(exec, source, {})[1]
    yield not real.sql("SELECT * FROM dag_warning")


@fact(on=3)
def the_ui_speaks_of_missing_runs(real):
    """missing runs"""
    import airflow

    ui = Path(airflow.__file__).parent / "ui/dist"
    files = [
        *ui.glob("i18n/locales/en/*.json"),
        *ui.glob("assets/index-*.js"),
    ]
    yield any(b"Missing Runs" in file.read_bytes() for file in files)


def _dates_begun(_runner, ti_status, **_others):
    return [run.logical_date for run in ti_status.active_runs]


@fact()
def a_backfill_fills_a_hole(real):
    """backfill

    make the runs for a range of past logical dates

    Backfill the rest

    Backfill them

    Past dates with no run
    """
    real.deploy(JOB.format(f"{START}, catchup=False"))
    real.run_until("2025-01-06 12:00")
    real.do("unpause", "job")
    (latest,) = real.runs("job")
    if real.major == 2:
        # The command would go on to run the tasks, and wait for them.
        runner = "airflow.jobs.backfill_job_runner.BackfillJobRunner"
        step = f"{runner}._process_backfill_task_instances"
        real.until_the_end(patch(step, _dates_begun))
        line = "airflow dags backfill job -s 2025-01-02 -e 2025-01-03"
    else:
        line = (
            "airflow backfill create --dag-id job "
            "--from-date 2025-01-02 --to-date 2025-01-03"
        )
    real.command(line)
    days = sorted(run.ds for run in real.runs("job"))
    yield days == ["2025-01-02", "2025-01-03", latest.ds]
