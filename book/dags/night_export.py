import pendulum
from airflow.sdk import CronPartitionTimetable, dag, task


@dag(
    schedule=CronPartitionTimetable(
        "0 2 * * *", timezone="UTC", run_offset=-1, key_format="%Y-%m-%d"
    ),
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
)
def night_export():
    @task
    def export(dag_run=None):
        print("Exporting the sales of", dag_run.partition_key)

    export()


night_export()
