import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.interval import CronDataIntervalTimetable

with DAG(
    dag_id="courier_invoice",
    # At midnight, Monday to Friday.
    schedule=CronDataIntervalTimetable("0 0 * * 1-5", timezone="UTC"),
    start_date=pendulum.datetime(2025, 1, 8, tz="UTC"),
):
    BashOperator(task_id="bill", bash_command="echo Parcels of {{ ds }}")
