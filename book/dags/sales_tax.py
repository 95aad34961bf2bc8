import pendulum
from airflow.decorators import dag, task
from airflow.timetables.trigger import CronTriggerTimetable


def last_month(dag_run):
    when = dag_run.logical_date or dag_run.run_after
    end = pendulum.instance(when).in_tz("UTC").start_of("month")
    return end.subtract(months=1), end


@dag(
    schedule=CronTriggerTimetable("@monthly", timezone="UTC"),
    start_date=pendulum.datetime(2025, 2, 1, tz="UTC"),
    catchup=True,
)
def sales_tax():
    @task
    def add_up(dag_run=None):
        start, end = last_month(dag_run)
        return f"Sales from {start.date()} until {end.date()}"

    add_up()


sales_tax()
