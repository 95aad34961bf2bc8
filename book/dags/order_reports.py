import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset
from airflow.timetables.assets import AssetOrTimeSchedule
from airflow.timetables.trigger import CronTriggerTimetable

ORDERS = Asset("s3://leaf-kettle/orders.csv")
PRICES = Asset("s3://leaf-kettle/prices.csv")

with DAG(dag_id="margins", schedule=ORDERS & PRICES):
    BashOperator(task_id="work_out", bash_command="echo Margins")

with DAG(dag_id="shop_front", schedule=ORDERS | PRICES):
    BashOperator(task_id="refresh", bash_command="echo Shop front")

with DAG(
    dag_id="dispatch_board",
    schedule=AssetOrTimeSchedule(
        assets=ORDERS,
        timetable=CronTriggerTimetable("0 18 * * *", timezone="UTC"),
    ),
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="refresh", bash_command="echo Dispatch board")
