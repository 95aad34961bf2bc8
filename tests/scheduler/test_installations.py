"""Whole folders, outside values, and plugins that build on Airflow's timetables."""

import json
import shutil

import pytest

from dagclock import Airflow, DagclockError
from dagclock.dagfile.plugins import load_timetables
from dagclock.scenario import play, read_scenario
from tests.scheduler.installations import (
    FORGETFUL,
    HEAD,
    SUBCLASSES,
    VALUES,
    deploy_subclasses,
    write_folder,
)

NOW = "2025-01-03T12:00"


@pytest.fixture
def dags(tmp_path):
    return write_folder(tmp_path / "shop")


def played(folder):
    airflow = Airflow(3, NOW, **VALUES)
    airflow.deploy(folder, unpause=True)
    airflow.run_until("2025-01-04T12:00")
    return airflow


def due(airflow, dag_id):
    return [f"{run.run_after:%d %H}" for run in airflow.runs.of(dag_id)]


def test_a_folder_is_found_as_airflow_finds_it(dags):
    airflow = played(dags)
    assert due(airflow, "sales") == ["02 03", "03 03", "04 03"]
    assert due(airflow, "stock") == ["03 09", "04 09"]


def test_the_scenario_needs_no_disk_and_holds_nothing_unasked(dags):
    airflow = played(dags)
    stored = json.dumps(airflow.scenario)
    shutil.rmtree(dags.parent)
    assert list(play(read_scenario(stored)).runs) == list(airflow.runs)
    assert "hunter2" not in stored
    assert str(dags.parents[1]) not in stored


def test_a_scenario_cannot_import_from_the_disk(dags):
    scenario = played(dags).scenario
    event = scenario["events"][0]
    event |= {"path": str(dags / "sales.py").lstrip("/"), "modules": {}}
    with pytest.raises(DagclockError, match=r"common\.times"):
        play(scenario)


def test_a_zip_file_brings_its_own_modules(dags, tmp_path):
    shutil.rmtree(dags / "team")
    shutil.make_archive(tmp_path / "zipped" / "all", "zip", dags)
    assert due(played(tmp_path / "zipped"), "sales") == ["02 03", "03 03", "04 03"]


def test_an_unknown_says_what_to_give(dags):
    with pytest.raises(DagclockError, match=r"sales\.py: line .*give 'shop' in variables"):
        Airflow(3, NOW).deploy(dags)


def test_one_bad_file_deploys_nothing_unless_it_is_meant_to_fail(dags):
    (dags / ".airflowignore").unlink()
    airflow = Airflow(3, NOW, **VALUES)
    with pytest.raises(DagclockError, match=r"wrong\.py: line 4"):
        airflow.deploy(dags)
    assert airflow.events == []
    airflow.deploy(dags, broken=True)
    assert len(airflow.import_errors) == 1
    assert airflow.is_paused("sales")


def test_one_id_in_two_files_is_refused(dags):
    shutil.copy(dags / "team/stock.py", dags / "copy.py")
    with pytest.raises(DagclockError, match="both have the DAG 'stock'"):
        played(dags)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"variables": {"pin": 1234}}, "'pin' must be text"),
        ({"env": ["1234"]}, "an object of names"),
        ({"env": {"AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT": "1234"}}, "in config"),
    ],
)
def test_bad_values_are_refused_without_being_quoted(values, words):
    for make in (
        lambda: Airflow(3, NOW, **values),
        lambda: play({"airflow": "3.4", "until": f"{NOW}Z", "events": [], **values}),
    ):
        with pytest.raises(DagclockError, match=words) as raised:
            make()
        assert "1234" not in str(raised.value)


@pytest.mark.parametrize("version", [2, 3])
def test_a_plugin_may_build_on_a_timetable(version, tmp_path):
    airflow = Airflow(version, NOW)
    deploy_subclasses(airflow, tmp_path)
    airflow.run_until("2025-01-06")
    assert due(airflow, "open") == ["02 21", "03 21", "05 21"]
    assert due(airflow, "two_days") == ["03 06", "05 06"]
    again = play(airflow.scenario, load_timetables(tmp_path / "built_on.py", SUBCLASSES))
    assert list(again.runs) == list(airflow.runs)


def test_the_scheduler_knows_only_what_a_subclass_has_stored(tmp_path):
    deploy_subclasses(airflow := Airflow(3, NOW), tmp_path, FORGETFUL)
    assert due(airflow, "forgetful") == ["01 21", "02 21"]
    with pytest.raises(DagclockError, match="changes when it is serialized"):
        deploy_subclasses(Airflow(2, NOW), tmp_path, FORGETFUL)


def test_a_subclass_that_replaces_an_inner_method_is_refused(tmp_path):
    plugin = SUBCLASSES.replace("    pass", "    def _get_next(self, current): return current")
    airflow = Airflow(3, NOW, plugins=load_timetables(tmp_path / "built_on.py", plugin))
    with pytest.raises(DagclockError, match="its own _get_next"):
        airflow.deploy(
            f'{HEAD}from built_on import Plain\nx = DAG("a", schedule=Plain(timedelta(1)))'
        )


def test_a_file_that_safe_mode_skips_gives_no_import_error():
    airflow = Airflow(2, NOW)
    airflow.deploy("from airflow.sdk import asset\n", broken=True)
    assert airflow.import_errors == []


def test_a_file_that_safe_mode_skips_gives_no_dag():
    deploy = {"at": f"{NOW}Z", "do": "deploy", "path": "dags/job.py"}
    deploy |= {"source": "from common import DAG\nx = DAG('a', schedule=None)"}
    deploy |= {"modules": {"dags/common.py": "from airflow import DAG"}}
    scenario = {"airflow": "3.4", "until": f"{NOW}Z", "events": [deploy]}
    assert not play(scenario).simulation.dags
    assert "a" in play(scenario | {"config": {"dag_discovery_safe_mode": False}}).simulation.dags
