from datetime import timedelta

import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="packaging_order",
    schedule=timedelta(days=4),
    start_date=pendulum.datetime(2025, 1, 1, 9, 0, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="order", bash_command="echo Order more boxes")
