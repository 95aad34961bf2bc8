import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.events import EventsTimetable

HOLIDAYS = [
    (1, 1), (1, 20), (2, 17), (5, 26), (6, 19), (7, 4),
    (9, 1), (10, 13), (11, 11), (11, 27), (12, 25),
]  # fmt: skip
EVENTS = [
    pendulum.datetime(2025, month, day, tz="America/New_York")
    for month, day in HOLIDAYS
]

with DAG(
    dag_id="holiday_notice",
    schedule=EventsTimetable(EVENTS, restrict_to_events=True),
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=True,
):
    BashOperator(task_id="post", bash_command="echo No parcels today")
