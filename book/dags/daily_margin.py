import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import (
    DAG,
    Asset,
    CronPartitionTimetable,
    PartitionedAssetTimetable,
)

ORDERS = Asset("s3://leaf-kettle/orders")
PRICES = Asset("s3://leaf-kettle/prices")
START = pendulum.datetime(2025, 1, 6, tz="UTC")


def daily(cron):
    return CronPartitionTimetable(cron, timezone="UTC", key_format="%Y-%m-%d")


with DAG("day_orders", schedule=daily("0 5 * * *"), start_date=START):
    BashOperator(task_id="fetch", bash_command="echo", outlets=[ORDERS])

with DAG("day_prices", schedule=daily("0 12 * * *"), start_date=START):
    BashOperator(task_id="fetch", bash_command="echo", outlets=[PRICES])

with DAG("margin", schedule=PartitionedAssetTimetable(ORDERS & PRICES)):
    BashOperator(
        task_id="work_out", bash_command="echo {{ dag_run.partition_key }}"
    )
