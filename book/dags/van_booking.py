import pendulum
from airflow.sdk import dag, task
from airflow.timetables.trigger import MultipleCronTriggerTimetable


@dag(
    schedule=MultipleCronTriggerTimetable(
        "0 9 * * Mon", "30 13 * * Wed", timezone="UTC"
    ),
    start_date=pendulum.datetime(2025, 1, 5, tz="UTC"),
    catchup=False,
)
def van_booking():
    @task
    def book():
        print("Van booked")

    book()


van_booking()
