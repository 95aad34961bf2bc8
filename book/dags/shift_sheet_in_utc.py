import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.trigger import CronTriggerTimetable

with DAG(
    dag_id="shift_sheet_in_utc",
    # A mistake: the timetable and start_date name different zones.
    schedule=CronTriggerTimetable("0 6 * * *", timezone="UTC"),
    start_date=pendulum.datetime(2025, 3, 7, tz="America/New_York"),
    catchup=False,
):
    BashOperator(task_id="print", bash_command="echo Who packs what")
