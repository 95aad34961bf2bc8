import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.trigger import MultipleCronTriggerTimetable

with DAG(
    dag_id="van_booking",
    schedule=MultipleCronTriggerTimetable(
        "0 9 * * Mon", "30 13 * * Wed", timezone="UTC"
    ),
    start_date=pendulum.datetime(2025, 1, 5, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="book", bash_command="echo Van booked")
