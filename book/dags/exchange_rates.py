import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(  # No schedule: daily in Airflow 2, never in Airflow 3.
    dag_id="exchange_rates",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
):
    BashOperator(task_id="load", bash_command="echo Loading rates")
