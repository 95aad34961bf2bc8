import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="sydney_takings",
    schedule="0 2 * * *",  # At 02:00, in the zone of start_date.
    start_date=pendulum.datetime(2025, 1, 9, tz="Australia/Sydney"),
):
    BashOperator(task_id="add_up", bash_command="echo Takings of {{ ds }}")
