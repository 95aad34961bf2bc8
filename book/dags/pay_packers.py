import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import ShortCircuitOperator
from airflow.timetables.trigger import CronTriggerTimetable

ZONE = pendulum.timezone("America/New_York")
ANY_PAYDAY = pendulum.date(2025, 2, 28)


def is_payday(dag_run):
    when = dag_run.logical_date or dag_run.run_after
    day = when.astimezone(ZONE).date()
    if day.weekday() != ANY_PAYDAY.weekday():
        raise ValueError(f"This run is for {day:%A, %b %d} in {ZONE.name}")
    return (day.toordinal() - ANY_PAYDAY.toordinal()) % 14 == 0


with DAG(
    dag_id="pay_packers",
    schedule=CronTriggerTimetable("0 9 * * 5", timezone=ZONE),
    start_date=pendulum.datetime(2025, 2, 21, tz=ZONE),
    catchup=False,
):
    gate = ShortCircuitOperator(task_id="gate", python_callable=is_payday)
    gate >> BashOperator(task_id="pay", bash_command="echo Paying wages")
