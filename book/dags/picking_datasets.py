import pendulum
from airflow import DAG, Dataset
from airflow.operators.bash import BashOperator

ORDERS = Dataset("s3://leaf-kettle/orders.csv")
START = pendulum.datetime(2025, 1, 1, tz="UTC")

with DAG("orders_import", schedule="0 5 * * *", start_date=START):
    BashOperator(task_id="fetch", bash_command="echo Done", outlets=[ORDERS])

with DAG("picking_list", schedule=[ORDERS], start_date=START):
    BashOperator(task_id="print", bash_command="echo Picking list")
