from airflow.sdk import asset


@asset(schedule="0 4 * * *")
def tea_list():
    print("Fetching the list of teas")


@asset(schedule=tea_list)
def catalogue():
    print("Laying out the catalogue")
