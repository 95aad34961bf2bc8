import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import ShortCircuitOperator

ZONE = "America/New_York"
ANY_PAYDAY = pendulum.date(2025, 2, 28)


def is_payday(data_interval_end):
    today = data_interval_end.in_tz(ZONE).date()
    return (today - ANY_PAYDAY).days % 14 == 0


with DAG(
    dag_id="pay_packers",
    schedule="0 9 * * 5",
    start_date=pendulum.datetime(2025, 2, 21, tz=ZONE),
    catchup=False,
):
    gate = ShortCircuitOperator(task_id="gate", python_callable=is_payday)
    gate >> BashOperator(task_id="pay", bash_command="echo Paying wages")
