from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import (
    DAG,
    Asset,
    DayWindow,
    PartitionedAssetTimetable,
    RollupMapper,
    StartOfDayMapper,
)

with DAG(
    dag_id="whole_day",
    schedule=PartitionedAssetTimetable(
        Asset("s3://leaf-kettle/tills"),
        default_partition_mapper=RollupMapper(
            upstream_mapper=StartOfDayMapper(), window=DayWindow()
        ),
    ),
):
    BashOperator(task_id="close", bash_command="echo Final takings")
