import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="card_payments",
    schedule="0 6 * * *",  # Every day at 06:00.
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="fetch", bash_command="echo Statement of {{ ds }}")
