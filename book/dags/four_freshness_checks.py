from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset
from airflow.timetables.events import EventsTimetable

START = pendulum.datetime(2025, 1, 1, tz="UTC")
CANDIDATES = {
    "cron": "0 0 */10 * *",
    "timedelta": timedelta(days=10),
    "asset": [Asset("s3://leaf-kettle/deliveries.csv")],
    "timetable": EventsTimetable([START.add(days=10 * n) for n in range(4)]),
}

for kind, schedule in CANDIDATES.items():
    with DAG(
        dag_id=f"freshness_by_{kind}",
        schedule=schedule,
        start_date=START,
        catchup=True,
    ):
        BashOperator(task_id="remind", bash_command="echo Taste the stock")
