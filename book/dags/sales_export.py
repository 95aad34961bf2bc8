import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable

QUERY = """
    SELECT sum(total) FROM orders
    WHERE placed_at >= '{{ data_interval_start }}'
      AND placed_at <  '{{ data_interval_end }}'
"""

with DAG(
    dag_id="sales_export",
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
):
    BashOperator(task_id="export", bash_command=f'echo "{QUERY}"')
