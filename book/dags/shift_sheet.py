import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="shift_sheet",
    schedule="0 6 * * *",
    start_date=pendulum.datetime(2025, 3, 7, tz="America/New_York"),
    catchup=False,
):
    BashOperator(task_id="print", bash_command="echo Who packs what")
