from datetime import timedelta

import pendulum
from airflow.decorators import dag, task


@dag(
    schedule=timedelta(days=4),
    start_date=pendulum.datetime(2025, 1, 1, 9, 0, tz="UTC"),
    catchup=False,
)
def packaging_order():
    @task
    def order():
        print("Order more boxes")

    order()


packaging_order()
