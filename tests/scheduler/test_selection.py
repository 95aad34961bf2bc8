from datetime import date, datetime

import pytest

from dagclock import Airflow
from dagclock.errors import DagclockError
from tests.book.books import DAG


@pytest.fixture(scope="module")
def runs():
    airflow = Airflow(version=2, now="2024-12-31 09:00")
    airflow.deploy(DAG, unpause=True)
    airflow.deploy(DAG, dag_id="still_paused")
    airflow.run_until("2025-01-04")
    return airflow.runs


@pytest.mark.parametrize(
    "asked",
    [
        {"logical_date": "2025-01-02"},
        {"logical_date": "2025-01-01T19:00-05:00"},
        {"logical_date": datetime(2025, 1, 2)},
        {"ds": date(2025, 1, 2)},
        {"data_interval": ("2025-01-02", "2025-01-03")},
        {"started_at": "2025-01-03", "state": "success", "has_tasks": True, "updates": []},
    ],
)
def test_an_instant_is_read_as_everywhere_else(runs, asked):
    assert runs.where(**asked).each("ds") == ["2025-01-02"]
    assert runs.in_zone("Australia/Sydney").where(**asked).each("ds") == ["2025-01-02"]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"run_type": "schedule"}, "did you mean 'scheduled'"),
        ({"state": "green"}, "there are: queued, running"),
        ({"state": None}, "no run can have the state None"),
        ({"dag_id": "daily_sale"}, "did you mean 'daily_sales'"),
        ({"logical_day": "2025-01-02"}, "did you mean 'logical_date'"),
        ({"logical_date": "Jan 2"}, "not a date and time"),
        ({"logical_date": date(2025, 1, 2)}, "is a datetime"),
        ({"ds": "2025-1-2"}, "ds is a day"),
        ({"ds": datetime(2025, 1, 2)}, "ds is a day"),
        ({"has_tasks": "no"}, "is a bool"),
        ({"updates": "s3://orders"}, "is a tuple"),
    ],
)
def test_what_no_run_could_match_is_an_error_even_with_no_runs(runs, asked, message):
    with pytest.raises(DagclockError, match=message):
        runs[:0].where(**asked)


def test_a_deployed_dag_may_have_no_runs(runs):
    assert runs.where(state="failed").in_zone("UTC")[:1].of("still_paused") == []
    with pytest.raises(DagclockError, match="no attribute 'started'"):
        runs.of("still_paused").each("started")
