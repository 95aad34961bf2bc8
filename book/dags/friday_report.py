import pendulum
from airflow.decorators import dag, task


@dag(
    schedule="0 9 * * 5",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
)
def friday_report():
    @task
    def send():
        print("Best-selling teas")

    send()


friday_report()
