import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.latest_only import LatestOnlyOperator

with DAG(
    dag_id="sales_mail",
    schedule="0 6 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=True,
):
    save = BashOperator(task_id="save", bash_command="echo Save {{ ds }}")
    mail = BashOperator(task_id="mail", bash_command="echo Mail {{ ds }}")
    save >> LatestOnlyOperator(task_id="latest") >> mail
