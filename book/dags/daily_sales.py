import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="daily_sales",
    schedule="@daily",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
):
    BashOperator(task_id="add_up", bash_command="echo Sales of {{ ds }}")
