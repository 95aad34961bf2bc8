from datetime import timedelta

from dagclock import Airflow


def running_since(now):
    airflow = Airflow(version=3, now=now)
    airflow.deploy("dags/stock_count.py", unpause=True)
    return airflow


def test_it_keeps_its_hour_when_the_clocks_go_forward():
    airflow = running_since("2025-03-29T06:00+01:00")
    airflow.run_until("2025-03-31T12:00+02:00")
    starts = airflow.runs.in_zone("Europe/Berlin").each("started_at")
    assert [start.hour for start in starts] == [6, 6, 6]


def test_a_slow_run_is_never_joined_by_the_next():
    airflow = running_since("2025-01-06T12:00Z")
    airflow.runs_take("stock", timedelta(hours=30))
    airflow.run_until("2025-01-08T09:00Z")
    assert len(airflow.runs.where(state="running")) == 1
