from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.sensors.filesystem import FileSensor
from airflow.sdk import DAG

with DAG(
    dag_id="delivery_notes",
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
):
    wait = FileSensor(
        task_id="wait",
        filepath="/inbox/notes-{{ ds }}.csv",
        poke_interval=timedelta(minutes=20),
        pool="database",
        priority_weight=10,
    )
    wait >> BashOperator(task_id="read", bash_command="echo Notes")
    BashOperator(task_id="backup", bash_command="echo Copy", pool="database")
