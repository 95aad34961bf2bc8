import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.interval import CronDataIntervalTimetable

with DAG(
    dag_id="scanner_log",
    # A mistake: before 3.4, with catchup off, this loses a run each spring.
    schedule=CronDataIntervalTimetable(
        "30 2 * * *", timezone="America/New_York"
    ),
    start_date=pendulum.datetime(2025, 3, 7, tz="America/New_York"),
    catchup=False,
):
    BashOperator(
        task_id="archive",
        bash_command="echo Scans since {{ data_interval_start }}",
    )
