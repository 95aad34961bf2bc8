"""Everything that the book runs or shows, on real Airflow."""

import json

import pytest

from dagclock import Airflow
from dagclock.book import check_book
from dagclock.book.recording import recording
from dagclock.errors import InvalidSchedule
from dagclock.model.release import NEWEST
from tests.airflow import real
from tests.airflow.environments import ROOT
from tests.airflow.replay import RECORD, describe, find_differences, record

pytestmark = pytest.mark.xdist_group("book on Airflow")

DAG_FILES = sorted((ROOT / "book" / "dags").rglob("*.py"))
PLUGIN_FILES = sorted((ROOT / "book" / "plugins").glob("*.py"))


@pytest.fixture(scope="module")
def report():
    return check_book(ROOT)


@pytest.fixture(scope="module")
def differing(report):
    return find_differences(report.simulations)


def test_airflow_reproduces_every_simulation(report, differing):
    assert report.simulations
    assert not differing, describe(report, differing)


def test_the_record_is_up_to_date(report, differing):
    assert json.loads(RECORD.read_text()) == record(report, differing), "run `make replay`"


def deployment(path, major):
    """A simulation of deploying the file, and no more."""
    with recording() as simulations:
        airflow = Airflow(major, "2025-01-01")
    for plugin in PLUGIN_FILES:
        airflow.install_plugin(plugin)
    airflow.scheduler_down()
    try:
        airflow.deploy(path)
    except InvalidSchedule:
        airflow.deploy(path, broken=True)
    return simulations[0].as_json()


@pytest.fixture(scope="module")
def deployments():
    played = {(path, major): deployment(path, major) for path in DAG_FILES for major in NEWEST}
    answers = real.replay(list(played.values()))
    return dict(zip(played, zip(played.values(), answers, strict=True), strict=True))


@pytest.mark.parametrize("major", NEWEST)
@pytest.mark.parametrize("path", DAG_FILES, ids=lambda path: path.name)
def test_the_real_dagbag_finds_the_same_dags_or_fails_as_we_say(deployments, path, major):
    assert real.differences(*deployments[path, major]) == []


@pytest.mark.parametrize("path", DAG_FILES, ids=lambda path: path.name)
def test_a_dag_file_loads_somewhere_or_is_shown_as_broken(report, deployments, path):
    loads = any(deployments[path, major][1]["checkpoints"][-1]["paused"] for major in NEWEST)
    shown_broken = any(
        event.get("broken") and event["source"] == path.read_text(encoding="utf-8")
        for simulation in report.simulations
        for event in simulation.data["scenario"]["events"]
    )
    assert loads or shown_broken
