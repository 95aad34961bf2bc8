import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

DAY = "{{ data_interval_end.in_tz(dag.timezone).subtract(days=1).date() }}"

with DAG(
    dag_id="till_report",
    schedule="0 4 * * *",
    start_date=pendulum.datetime(2025, 1, 9, tz="Australia/Sydney"),
    catchup=False,
):
    BashOperator(task_id="add_up", bash_command=f"echo Takings of {DAY}")
