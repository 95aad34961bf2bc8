import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

try:
    from airflow.sdk import Asset
except ImportError:  # Airflow 2
    from airflow.datasets import Dataset as Asset

with DAG(
    dag_id="label_reprint",
    schedule=[Asset("s3://leaf-and-kettle/prices.csv")],
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
):
    BashOperator(task_id="print", bash_command="echo Printing labels")
