from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset
from airflow.timetables.assets import AssetOrTimeSchedule
from airflow.timetables.trigger import CronTriggerTimetable

START = pendulum.datetime(2025, 1, 1, tz="UTC")
ORDERS = Asset("s3://leaf-kettle/orders.csv")
CANDIDATES = {
    "cron": "0 6 * * *",
    "timedelta": timedelta(hours=4),
    "asset": [ORDERS],
    "timetable": AssetOrTimeSchedule(
        assets=ORDERS,
        timetable=CronTriggerTimetable("0 12 * * *", timezone="UTC"),
    ),
}

for kind, schedule in CANDIDATES.items():
    with DAG(
        dag_id=f"labels_by_{kind}",
        schedule=schedule,
        start_date=START,
        catchup=True,
    ):
        BashOperator(task_id="print", bash_command="echo Labels")
