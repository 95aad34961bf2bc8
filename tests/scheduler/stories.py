"""Short ways to set up an installation, and to write down what it did."""

from dagclock import Airflow

JAN_1 = "pendulum.datetime(2025, 1, 1)"


def source(schedule='"@daily"', dag_id="sales", start=JAN_1, outlets="", more=""):
    return f"""\
from datetime import timedelta; import pendulum; from airflow import DAG
try: from airflow.sdk import Asset as Dataset
except ImportError: from airflow import Dataset
from airflow.operators.bash import BashOperator
from airflow.timetables.events import EventsTimetable

with DAG({dag_id!r}, schedule={schedule}, start_date={start}, {more}):
    BashOperator(task_id="work", bash_command="true", outlets=[{outlets}])
"""


def running(version, now="2024-12-31 09:00", config=None, **dag):
    airflow = Airflow(version, now, config=config)
    airflow.deploy(source(**dag), unpause=True)
    return airflow


def times(runs, attribute="started_at"):
    return [value and f"{value:%m-%d %H:%M}" for value in runs.each(attribute)]
