# For Airflow 2 only: Airflow 3 cannot import this file.
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="refund_digest",
    schedule_interval="@daily",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
):
    BashOperator(
        task_id="write",
        bash_command="echo {{ execution_date | ds }} to {{ next_ds }}",
    )
