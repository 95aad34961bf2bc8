"""The simulation's own promises: results that stay put, snapshots, and the fast-forward."""

from dataclasses import FrozenInstanceError
from datetime import timedelta

import pytest

from dagclock import Airflow, DagclockError
from dagclock.model.instants import instant
from dagclock.scheduler.events import Pause, Unpause
from tests.scheduler.stories import running, source

NEW_YORK = 'pendulum.datetime(2025, 1, 1, tz="America/New_York")'


def test_a_run_that_was_read_cannot_be_changed_and_does_not_change():
    airflow = running(3)
    airflow.runs_take("sales", timedelta(hours=1))
    airflow.run_until("2025-01-01 00:30")
    (run,) = airflow.runs
    airflow.run_until("2025-01-01 02:00")
    assert (run.state, airflow.runs[0].state) == ("running", "success")
    with pytest.raises(FrozenInstanceError):
        run.state = "failed"


def test_runs_without_a_date_are_told_apart_by_number():
    airflow = running(3, schedule=None)
    for at in ("2025-01-01 09:00", "2025-01-01 10:00"):
        airflow.run_until(at)
        airflow.trigger("sales")
    assert [(run.number, run.logical_date) for run in airflow.runs] == [(0, None), (1, None)]


def test_a_copy_goes_on_as_the_original_would_and_apart_from_it():
    airflow = running(3)
    airflow.runs_take("sales", timedelta(hours=30))
    airflow.run_until("2025-01-02 01:00")
    kept, end = airflow.simulation.copy(), instant("2025-01-06T00:00Z")
    paused, untouched = kept.copy(), kept.copy()
    paused.apply(Pause("sales"))
    for each in (paused, untouched, airflow.simulation):
        each.run_until(end)
    assert list(untouched.runs) == airflow.runs
    assert (len(paused.runs), len(untouched.runs), len(kept.runs)) == (2, 6, 2)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("unpaused", ["2025-01-01T05:00Z", "2025-06-01T12:00Z"])
@pytest.mark.parametrize("schedule", ['"30 2 * * *"', '"15 */3 * * 1-5"', "timedelta(hours=7)"])
def test_a_fast_forward_ends_with_the_runs_that_making_them_all_gives(version, unpaused, schedule):
    airflow = Airflow(version, unpaused)
    airflow.deploy(source(schedule, start=NEW_YORK, more="catchup=True"))
    quick, end = airflow.simulation.copy(), instant("2026-03-09T12:00Z")
    assert quick.fast_forward(end, Unpause("sales"))
    airflow.unpause("sales")
    airflow.run_until(end)
    assert len(quick.runs) < 100 < len(airflow.runs)
    assert [run.as_json() for run in quick.runs[-10:]] == [r.as_json() for r in airflow.runs[-10:]]


def test_a_failed_import_belongs_to_the_dags_that_the_file_declares():
    airflow = running(3)
    airflow.deploy(source('"61 * * * *"', dag_id="daily_sales"), broken=True)
    assert airflow.why("daily_sales", airflow.now).code == "import-error"
    assert airflow.why("daily", airflow.now).code == "not-deployed"
    with pytest.raises(DagclockError, match="already deployed"):
        airflow.deploy(source('"61 * * * *"'), broken=True)
