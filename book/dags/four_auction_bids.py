from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset
from airflow.timetables.events import EventsTimetable

AUCTIONS = [
    pendulum.datetime(2025, 3, 4, 8, tz="UTC"),
    pendulum.datetime(2025, 4, 15, 8, tz="UTC"),
    pendulum.datetime(2025, 6, 24, 8, tz="UTC"),
]
START = AUCTIONS[0]
CANDIDATES = {
    "cron": "0 8 4,15,24 3,4,6 *",
    "timedelta": timedelta(weeks=6),
    "asset": [Asset("auction_opened")],
    "timetable": EventsTimetable(AUCTIONS),
}

for kind, schedule in CANDIDATES.items():
    with DAG(
        dag_id=f"bids_by_{kind}",
        schedule=schedule,
        start_date=START,
        catchup=True,
    ):
        BashOperator(task_id="send", bash_command="echo Bids")
