import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import (
    DAG,
    Asset,
    CronPartitionTimetable,
    PartitionedAssetTimetable,
    StartOfDayMapper,
)

TILLS = Asset("s3://leaf-kettle/tills")

with DAG(
    dag_id="till_hours",
    schedule=CronPartitionTimetable("@hourly", timezone="UTC"),
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
):
    BashOperator(task_id="collect", bash_command="echo", outlets=[TILLS])

with DAG(
    dag_id="day_so_far",
    schedule=PartitionedAssetTimetable(
        TILLS, default_partition_mapper=StartOfDayMapper()
    ),
):
    BashOperator(task_id="add_up", bash_command="echo Takings so far")
