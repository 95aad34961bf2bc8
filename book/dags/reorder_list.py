from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG(
    dag_id="reorder_list",
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
    dagrun_timeout=timedelta(hours=1),
):
    BashOperator(task_id="write", bash_command="echo Teas to reorder")
