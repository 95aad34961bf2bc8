"""The template variables that Airflow 3 took away, and what replaces them."""

import sqlite3
from contextlib import closing
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact


def _context(real):
    """What a task of the newest run is given, for its templates and code."""
    from airflow.models import DagRun
    from airflow.utils.session import create_session

    with create_session() as session:
        run = session.query(DagRun).order_by(DagRun.id.desc()).first()
        if real.major == 2:
            (instance,) = run.get_task_instances(session=session)
            (instance.task,) = real.dag(run.dag_id).tasks
            return instance.get_template_context()

        from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

        make, made = RuntimeTaskInstance.get_template_context, []

        def keep(instance):
            made.append(make(instance))
            return made[0]

        with patch.object(RuntimeTaskInstance, "get_template_context", keep):
            real.story.airflow.installation.ds(run, session)
        return made[0]


def _render(task, context, template):
    """The text, or else the error that would fail the task."""
    from jinja2 import UndefinedError

    try:
        return task.render_template(template, context)
    except UndefinedError as error:
        return str(error)


def _run_for_jan_2(real):
    """A daily run with an interval, after one that succeeded."""
    real.deploy("dags/refund_digest.py")
    real.run_until("2025-01-03")
    real.do("unpause", "refund_digest")
    return real.dag("refund_digest").tasks[0], _context(real)


DAY_BEFORE = "(logical_date - macros.timedelta(days=1))"
REPLACEMENTS = {
    "execution_date": ("logical_date", "2025-01-02"),
    "next_execution_date": ("data_interval_end", "2025-01-03"),
    "next_ds": ("data_interval_end | ds", "2025-01-03"),
    "next_ds_nodash": ("data_interval_end | ds_nodash", "20250103"),
    "yesterday_ds": ("macros.ds_add(ds, -1)", "2025-01-01"),
    "tomorrow_ds": ("macros.ds_add(ds, 1)", "2025-01-03"),
    "prev_ds": (f"{DAY_BEFORE} | ds", "2025-01-01"),
    "prev_ds_nodash": (f"{DAY_BEFORE} | ds_nodash", "20250101"),
    "prev_execution_date": (DAY_BEFORE, "2025-01-01"),
}


def _replaced(real, *names):
    """Old and new agree in Airflow 2, and Airflow 3 has only the new."""
    task, context = _run_for_jan_2(real)
    for old in names:
        new, beginning = REPLACEMENTS[old]
        was = _render(task, context, "{{ " + old + " }}")
        now = _render(task, context, "{{ " + new + " }}")
        yield now.startswith(beginning)
        yield was == (now if real.major == 2 else f"'{old}' is undefined")
        yield (old in context) == (real.major == 2)


@fact()
def old_template_variables_are_gone(real):
    """no longer has that template variable, or its relatives

    They are gone from a Python task's context too

    `next_ds_nodash` and the like went with them; use the `ds_nodash` filter

    You can make these replacements before the upgrade

    `execution_date` and its relatives are gone from templates
    """
    yield from _replaced(real, *REPLACEMENTS)


@fact()
def execution_date_became_logical_date(real):
    """`execution_date`

    its task fails, with `'execution_date' is undefined`

    Replacing `execution_date` with `logical_date`

    The error goes away

    `logical_date`
    """
    yield from _replaced(real, "execution_date")


@fact()
def next_execution_date_is_the_interval_end(real):
    """`next_execution_date`"""
    yield from _replaced(real, "next_execution_date")


@fact()
def next_ds_is_the_day_of_the_interval_end(real):
    """`next_ds`"""
    yield from _replaced(real, "next_ds")


@fact()
def yesterday_ds_is_a_day_before_ds(real):
    """`yesterday_ds`"""
    yield from _replaced(real, "yesterday_ds")


@fact()
def tomorrow_ds_is_a_day_after_ds(real):
    """`tomorrow_ds`"""
    yield from _replaced(real, "tomorrow_ds")


@fact()
def prev_ds_is_a_period_before(real):
    """`prev_ds`, `prev_execution_date`

    the schedule's period from `logical_date`
    """
    yield from _replaced(real, "prev_ds", "prev_execution_date")


@fact()
def prev_execution_date_success_is_a_start(real):
    """`prev_execution_date_success`"""
    _, context = _run_for_jan_2(real)
    old, new = (
        "prev_execution_date_success",
        "prev_data_interval_start_success",
    )
    yield new in context
    if real.major == 2:
        yield context[old].day == context[new].day == 1
    else:
        yield old not in context


@fact(on=3)
def template_fails_on_a_missing_date(real):
    """a template that uses one fails"""
    real.run_until("2025-01-01 09:00")
    real.deploy("dags/refund_digest.py")
    real.do("trigger", "refund_digest")
    (task,), context = real.dag("refund_digest").tasks, _context(real)
    for name in (
        "ds",
        "logical_date",
        "data_interval_start",
        "data_interval_end",
    ):
        said = _render(task, context, "{{ " + name + " }}")
        yield said == f"'{name}' is undefined"


@fact()
def query_on_an_empty_interval_succeeds(real):
    """and succeeds

    An empty interval does not fail

    finds no rows, and raises no error
    """
    source = real.source("dags/sales_export.py")
    for old, new in {
        "CronDataInterval": "CronTrigger",
        "timetables.interval": "timetables.trigger",
        "airflow.providers.standard": "airflow",
        "airflow.sdk": "airflow",
    }.items():
        source = source.replace(old, new)
    real.deploy(source, unpause=True)
    real.run_until("2025-01-01")
    (task,) = real.dag("sales_export").tasks
    query = _render(task, _context(real), task.bash_command).split('"')[1]
    with closing(sqlite3.connect(":memory:")) as shop:
        shop.execute(
            "CREATE TABLE orders AS "
            "SELECT 5 AS total, '2025-01-01 00:00:00+00:00' AS placed_at"
        )
        yield shop.execute(query).fetchall() == [(None,)]
    yield [run.state for run in real.runs("sales_export")] == ["success"]
