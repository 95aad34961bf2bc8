import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="friday_report",
    schedule="0 9 * * 5",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="send", bash_command="echo Best-selling teas")
