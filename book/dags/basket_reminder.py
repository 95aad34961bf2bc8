import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG(
    dag_id="basket_reminder",
    schedule="0 6 * * *",
    start_date=pendulum.now("UTC"),  # A MISTAKE: do not copy it.
    catchup=False,
):
    BashOperator(task_id="send", bash_command="echo Your tea is waiting")
