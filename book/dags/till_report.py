import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.trigger import CronTriggerTimetable

ZONE = "Australia/Sydney"
DAY = (
    "{% set when = dag_run.logical_date or dag_run.run_after %}"
    "{{ when.astimezone(dag.timezone).date() - macros.timedelta(days=1) }}"
)

with DAG(
    dag_id="till_report",
    schedule=CronTriggerTimetable("0 4 * * *", timezone=ZONE),
    start_date=pendulum.datetime(2025, 1, 9, tz=ZONE),
    catchup=False,
):
    BashOperator(task_id="add_up", bash_command=f"echo Takings of {DAY}")
