from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset
from airflow.timetables.trigger import CronTriggerTimetable

START = pendulum.datetime(2025, 3, 6, 9, tz="America/New_York")
CANDIDATES = {
    "cron": "0 9 * * 1-5",
    "timedelta": timedelta(days=1),
    "asset": [Asset("s3://leaf-kettle/orders.csv")],
    "timetable": CronTriggerTimetable(
        "0 9 * * 1-5", timezone="America/New_York"
    ),
}

for kind, schedule in CANDIDATES.items():
    with DAG(
        dag_id=f"rota_by_{kind}",
        schedule=schedule,
        start_date=START,
        catchup=True,
    ):
        BashOperator(task_id="send", bash_command="echo Who does what today")
