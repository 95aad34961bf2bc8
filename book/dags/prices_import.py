import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

PRICES = Asset("s3://leaf-kettle/prices.csv")

with DAG(
    dag_id="prices_import",
    schedule="0 12 * * *",
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,
):
    BashOperator(task_id="fetch", bash_command="echo Done", outlets=[PRICES])
