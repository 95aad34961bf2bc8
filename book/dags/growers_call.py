import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from alternating_weeks import AlternatingWeeks

with DAG(
    dag_id="growers_call",
    schedule=AlternatingWeeks(),
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="remind", bash_command="echo The call is starting")
