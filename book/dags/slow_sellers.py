from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.utils.dates import days_ago

with DAG(
    dag_id="slow_sellers",
    schedule="0 6 * * 1",  # Mondays at 06:00.
    start_date=days_ago(1),  # A MISTAKE: this date moves. Do not copy it.
    catchup=False,
):
    BashOperator(task_id="rank", bash_command="echo Teas that did not sell")
