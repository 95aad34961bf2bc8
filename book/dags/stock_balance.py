import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.trigger import CronTriggerTimetable

with DAG(
    dag_id="stock_balance",
    schedule=CronTriggerTimetable("0 6 * * *", timezone="UTC"),
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=True,
    max_active_runs=2,
):
    add_up = BashOperator(
        task_id="add_up",
        bash_command="echo Last balance, plus {{ ds }}",
        depends_on_past=True,
    )
    add_up >> BashOperator(task_id="report", bash_command="echo Report")
