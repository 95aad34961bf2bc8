import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="order_sync",
    # A mistake: this cron goes wrong when the clocks change.
    schedule="0 * * * 1-5",
    start_date=pendulum.datetime(2025, 3, 7, 22, tz="America/New_York"),
    catchup=True,
):
    BashOperator(task_id="sync", bash_command="echo Send new orders")
