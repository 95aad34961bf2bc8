"""Everything that the book runs or shows, on the newest real Airflow of each line."""

import pytest

from dagclock import Airflow
from dagclock.book import check_book
from dagclock.book.recording import recording
from dagclock.errors import InvalidSchedule
from dagclock.model.release import NEWEST, RELEASES
from tests.airflow import real, record
from tests.airflow.environments import ROOT
from tests.airflow.replay import describe, judge

pytestmark = pytest.mark.xdist_group("book on Airflow")

DAG_FILES = sorted((ROOT / "book" / "dags").rglob("*.py"))
PLUGIN_FILES = sorted((ROOT / "book" / "plugins").glob("*.py"))


@pytest.fixture(scope="module")
def report():
    return check_book(ROOT)


@pytest.mark.parametrize("release", NEWEST.values(), ids=str)
def test_airflow_reproduces_every_simulation(report, deployments, release):
    simulations = [each for each in report.simulations if each.release == release.name]
    assert simulations
    found = "\n".join(describe(report, judge(simulations)))
    assert not found, found


@pytest.mark.parametrize("name", RELEASES)
def test_the_record_says_that_each_release_reproduced_every_simulation(report, name):
    expected = record.entry(report, RELEASES[name])
    assert expected["simulations"]
    assert record.recorded().get(name) == expected, f"run `make replay AIRFLOW={name}`"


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
def deployments(report):
    played = {(path, major): deployment(path, major) for path in DAG_FILES for major in NEWEST}
    # Asked together with the book's own, since each start of Airflow takes seconds.
    newest = [each.data for each in report.simulations if RELEASES[each.release] in NEWEST.values()]
    answers = real.replay([*played.values(), *newest])[: len(played)]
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
