from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.sensors.external_task import (
    ExternalTaskSensor,
)
from airflow.sdk import DAG

with DAG(
    dag_id="order_receipts",
    schedule="0 7 * * *",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    wait = ExternalTaskSensor(
        task_id="wait_for_orders",
        external_dag_id="orders_import",
        external_task_id="fetch",
        mode="reschedule",
        timeout=timedelta(hours=6),
    )
    wait >> BashOperator(task_id="send", bash_command="echo Receipts")
