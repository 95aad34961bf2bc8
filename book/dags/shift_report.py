import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from opening_hours import OpeningHours

with DAG(
    dag_id="shift_report",
    schedule=OpeningHours(),
    start_date=pendulum.datetime(2025, 1, 9, tz="UTC"),
    catchup=True,
):
    BashOperator(task_id="count", bash_command="echo Parcels packed")
