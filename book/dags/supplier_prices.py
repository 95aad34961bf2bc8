import pendulum
from airflow.sdk import dag, task


@dag(
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
)
def supplier_prices():
    @task
    def download():
        return {"Assam": 4.20, "Sencha": 6.80}

    @task
    def load(prices):
        print("Loading", len(prices), "prices")

    @task
    def publish():
        print("The shop shows the new prices")

    load(download()) >> publish()


supplier_prices()
