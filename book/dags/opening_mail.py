from datetime import time

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.sensors.time import TimeSensor
from airflow.sdk import DAG

with DAG(
    dag_id="opening_mail",
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
):
    write = BashOperator(task_id="write", bash_command="echo Offers")
    opening = TimeSensor(
        task_id="opening", target_time=time(9, 0), deferrable=True
    )
    write >> opening >> BashOperator(task_id="send", bash_command="echo Sent")
