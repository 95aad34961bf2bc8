import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

ORDERS = Asset("s3://leaf-kettle/orders.csv")

with DAG(
    dag_id="orders_import",
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="fetch", bash_command="echo Done", outlets=[ORDERS])
