import pendulum
from airflow.sdk import dag, task


@dag(
    schedule="0 6 * * *",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
)
def pick_list():
    @task
    def fetch_orders():
        return ["Assam", "Sencha", "Rooibos"]

    @task
    def print_list(teas):
        print("To pick:", ", ".join(teas))

    print_list(fetch_orders())


pick_list()
