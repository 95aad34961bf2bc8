import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.timetables.interval import CronDataIntervalTimetable

DAILY = CronDataIntervalTimetable("@daily", timezone="UTC")
START = pendulum.datetime(2025, 1, 6, tz="UTC")

with DAG(dag_id="day_end", schedule=DAILY, start_date=START, catchup=True):
    TriggerDagRunOperator(
        task_id="start_audit",
        trigger_dag_id="audit",
        logical_date="{{ logical_date }}",
    )

with DAG(dag_id="audit", schedule=None, start_date=START):
    BashOperator(task_id="check", bash_command="echo Audit of {{ ds }}")
