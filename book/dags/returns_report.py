from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.trigger import CronTriggerTimetable

# A deliberate mistake: these intervals do not join up.
with DAG(
    dag_id="returns_report",
    schedule=CronTriggerTimetable(
        "0 6 * * 1-5", timezone="UTC", interval=timedelta(days=1)
    ),
    start_date=pendulum.datetime(2025, 1, 9, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="count", bash_command="echo Returns")
