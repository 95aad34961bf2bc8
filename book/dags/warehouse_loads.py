import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="warehouse_loads",
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
    default_args={"pool": "database"},
):
    BashOperator(task_id="reviews", bash_command="echo", priority_weight=1)
    BashOperator(task_id="stock", bash_command="echo", priority_weight=5)
    BashOperator(task_id="orders", bash_command="echo", priority_weight=9)
