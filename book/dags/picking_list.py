from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset

ORDERS = Asset("s3://leaf-kettle/orders.csv")

with DAG(dag_id="picking_list", schedule=[ORDERS]):
    BashOperator(task_id="print", bash_command="echo Picking list")
