import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG(
    dag_id="label_batch",
    schedule="0 5 * * *",
    start_date=pendulum.datetime(2025, 1, 6, tz="UTC"),
    catchup=False,
):
    labels = BashOperator(task_id="print", bash_command="echo Labels")
    tidy = BashOperator(
        task_id="tidy", bash_command="echo Tidy", trigger_rule="all_done"
    )
    labels >> tidy
