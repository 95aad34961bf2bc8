"""Short ways to write a DAG file, and to ask about it."""

import json
from datetime import UTC
from pathlib import Path

from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from dagclock.cli import main
from dagclock.diagnosis import Question, explain_source, findings_about
from dagclock.model.instants import instant
from dagclock.model.release import NEWEST, RELEASES
from dagclock.views.finding_words import worded

# A Friday. In 2027 New York's clocks change on Mar 14 and Nov 7, and Berlin's on Mar 28 and Oct 31.
NOW = "2027-01-01T10:00:00+00:00"
NEW_YORK, BERLIN = "America/New_York", "Europe/Berlin"
# What `asked` asks about, and what the command line does.
OLD, NEW = "2.11", "3.4"
TWO, THREE = NEWEST[2].name, NEWEST[3].name
# Where `source` puts each argument.
LINES = {"dag": 8, "schedule": 10, "start_date": 11, "catchup": 12, "more": 13, "task": 15}


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def date(text, tz="UTC"):
    """Code for a time on the clocks of `tz`."""
    return f"pendulum.parse({text!r}, tz={tz!r})"


def source(
    schedule='"0 6 * * *"', *, tz="UTC", start="", catchup=False, more="", dag_id="job", outlets=""
):
    """By default a sound DAG. An argument that is None is left out."""
    start = date("2025-01-01", tz) if start == "" else start
    given = {"schedule": schedule, "start_date": start, "catchup": catchup}
    lines = "\n".join("" if v is None else f"    {name}={v}," for name, v in given.items())
    return f"""\
from datetime import datetime, timedelta; import pendulum
from airflow import DAG; from airflow.models import Variable
try: from airflow.sdk import Asset as Dataset
except ImportError: from airflow import Dataset
from airflow.operators.bash import BashOperator
from airflow.timetables import events, interval, trigger
from dateutil.relativedelta import relativedelta
with DAG(
    {dag_id!r},
{lines}
    {more}
):
    BashOperator(task_id="work", bash_command="true", outlets=[{outlets}])
"""


def on_intervals(cron, tz):
    return f"interval.CronDataIntervalTimetable({cron!r}, timezone={tz!r})"


def asked(now=NOW, releases=(OLD, NEW), reader_zone=UTC, **more):
    return Question(instant(now), tuple(RELEASES[name] for name in releases), reader_zone, **more)


def explained(text, *question, **more):
    (dag,) = explain_source(text, asked(*question, **more)).dags
    return dag


def findings(dag):
    return [worded(finding) for finding in findings_about(dag)]


def dagclock(*arguments, **env):
    """Runs the command in this process. An exception in it fails the test."""
    return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def explain(*arguments, **env):
    return dagclock("explain", "--now", NOW, "--tz", "UTC", *arguments, **env)


def as_json(*arguments):
    return json.loads(explain(*arguments, "--json").stdout)
