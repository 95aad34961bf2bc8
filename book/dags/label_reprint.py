import pendulum
from airflow import DAG, Dataset
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="label_reprint",
    schedule=[Dataset("s3://leaf-and-kettle/prices.csv")],
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
):
    BashOperator(task_id="print", bash_command="echo Printing labels")
