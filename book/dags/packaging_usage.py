from datetime import timedelta

import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.interval import DeltaDataIntervalTimetable

with DAG(
    dag_id="packaging_usage",
    schedule=DeltaDataIntervalTimetable(timedelta(days=4)),
    start_date=pendulum.datetime(2025, 1, 1, 9, 0, tz="UTC"),
    catchup=True,
):
    BashOperator(
        task_id="count",
        bash_command="echo Boxes used since {{ data_interval_start }}",
    )
