# MISTAKE, do not copy: schedule and catchup belong to the DAG itself.
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="loyalty_points",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    default_args={"schedule": "0 6 * * *", "catchup": True},
):
    BashOperator(task_id="award", bash_command="echo Points for {{ ds }}")
