from datetime import timedelta

import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import ShortCircuitOperator
from airflow.timetables.trigger import CronTriggerTimetable

ZONE = pendulum.timezone("America/New_York")
HOLIDAYS = {"2025-11-27", "2025-11-28", "2025-12-25"}  # And so on.


def is_last_working_day(dag_run):
    when = dag_run.logical_date or dag_run.run_after
    day = when.astimezone(ZONE).date()
    last = pendulum.date(day.year, day.month, 1).end_of("month")
    while last.weekday() >= 5 or last.isoformat() in HOLIDAYS:
        last -= timedelta(days=1)
    return day == last


with DAG(
    dag_id="pay_growers",
    schedule=CronTriggerTimetable("0 15 * * 1-5", timezone=ZONE),
    start_date=pendulum.datetime(2025, 11, 25, tz=ZONE),
    catchup=False,
):
    gate = ShortCircuitOperator(
        task_id="gate", python_callable=is_last_working_day
    )
    gate >> BashOperator(task_id="pay", bash_command="echo Paying growers")
