import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import ShortCircuitOperator

ZONE = "America/New_York"
HOLIDAYS = {"2025-01-01", "2025-01-20", "2025-02-17"}  # And so on.


def is_open(data_interval_end):
    return data_interval_end.in_tz(ZONE).to_date_string() not in HOLIDAYS


with DAG(
    dag_id="courier_booking",
    schedule="0 9 * * 1-5",
    start_date=pendulum.datetime(2025, 1, 16, tz=ZONE),
    catchup=False,
):
    gate = ShortCircuitOperator(task_id="gate", python_callable=is_open)
    gate >> BashOperator(task_id="book", bash_command="echo Booking a van")
