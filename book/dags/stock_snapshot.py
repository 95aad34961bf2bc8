import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="stock_snapshot",
    schedule="0 6 * * *",  # Every day at 06:00.
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
):
    BashOperator(task_id="save", bash_command="echo Stock on {{ ds }}")
