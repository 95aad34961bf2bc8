from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.trigger import CronTriggerTimetable

with DAG(
    dag_id="tea_of_the_day",
    schedule=CronTriggerTimetable(
        "0 9 * * *", timezone="UTC", run_immediately=False
    ),
):
    BashOperator(task_id="send", bash_command="echo Try our oolong")
