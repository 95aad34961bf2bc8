import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from sunset import Sunset

with DAG(
    dag_id="yard_lights",
    schedule=Sunset(40.71, -74.01, "America/New_York"),
    start_date=pendulum.datetime(2025, 3, 6, tz="America/New_York"),
    catchup=False,
):
    BashOperator(task_id="switch_on", bash_command="echo Lights on")
