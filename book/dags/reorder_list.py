from datetime import timedelta

import pendulum
from airflow.sdk import dag, task


@dag(
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
    dagrun_timeout=timedelta(hours=1),
)
def reorder_list():
    @task
    def write():
        print("Teas to reorder")

    write()


reorder_list()
