from datetime import timedelta
from pathlib import Path

import pendulum
from airflow import DAG
from airflow.exceptions import AirflowFailException
from airflow.operators.bash import BashOperator
from airflow.sensors.python import PythonSensor
from airflow.timetables.trigger import CronTriggerTimetable

ZONE = "America/New_York"
INBOX = "/inbox"


def has_come(dag_run):
    when = dag_run.logical_date or dag_run.run_after
    deadline = pendulum.instance(when).in_tz(ZONE).at(9)
    file = Path(INBOX, f"statement-{deadline.date()}.csv")
    if file.exists():
        return True
    if pendulum.now() >= deadline:
        raise AirflowFailException(f"No {file} by {deadline}")
    return False


with DAG(
    dag_id="bank_statement",
    schedule=CronTriggerTimetable("0 7 * * *", timezone=ZONE),
    start_date=pendulum.datetime(2025, 1, 6, tz=ZONE),
    catchup=False,
):
    wait = PythonSensor(
        task_id="wait",
        python_callable=has_come,
        mode="reschedule",
        poke_interval=timedelta(minutes=30),
    )
    wait >> BashOperator(task_id="read", bash_command="echo Reading it")
