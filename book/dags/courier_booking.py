import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import ShortCircuitOperator
from airflow.timetables.trigger import CronTriggerTimetable

ZONE = pendulum.timezone("America/New_York")
HOLIDAYS = {"2025-01-01", "2025-01-20", "2025-02-17"}  # And so on.


def is_open(dag_run):
    when = dag_run.logical_date or dag_run.run_after
    day = when.astimezone(ZONE).date()
    return day.weekday() < 5 and day.isoformat() not in HOLIDAYS


with DAG(
    dag_id="courier_booking",
    schedule=CronTriggerTimetable("0 9 * * 1-5", timezone=ZONE),
    start_date=pendulum.datetime(2025, 1, 16, tz=ZONE),
    catchup=False,
):
    gate = ShortCircuitOperator(task_id="gate", python_callable=is_open)
    gate >> BashOperator(task_id="book", bash_command="echo Booking a van")
