import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="close_books",
    schedule="0 18 L * *",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="close", bash_command="echo Closing the books")
