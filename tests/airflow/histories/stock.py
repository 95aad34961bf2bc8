import pendulum
from airflow import DAG
from airflow.models.baseoperator import BaseOperator

with DAG(
    "stock",
    schedule="0 6 * * *",
    start_date=pendulum.datetime(2025, 1, 1, tz="Europe/Berlin"),
    catchup=False,
    max_active_runs=1,
):
    BaseOperator(task_id="count")
