import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="parcel_tracking",
    schedule="@hourly",
    start_date=pendulum.datetime(2025, 1, 6, 9, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="ask", bash_command="echo Asking the courier")
