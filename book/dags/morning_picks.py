import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset, AssetAndTimeSchedule, CronTriggerTimetable

with DAG(
    dag_id="morning_picks",
    schedule=AssetAndTimeSchedule(
        timetable=CronTriggerTimetable("0 7 * * *", timezone="UTC"),
        assets=[Asset("s3://leaf-kettle/orders.csv")],
    ),
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="print", bash_command="echo Picks for {{ ds }}")
