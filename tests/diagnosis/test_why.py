"""`dagclock why` on several releases, on folders, and where it cannot be sure."""

import json
from pathlib import Path

import pytest

from dagclock import Airflow
from dagclock.diagnosis.why import why_in_story
from dagclock.model.instants import instant
from tests.diagnosis.asking import dagclock, source

pytestmark = pytest.mark.usefixtures("in_a_folder")
AT = "2025-01-10T06:00Z"


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def answers(path, *options, at=AT):
    return json.loads(dagclock("why", path, "--at", at, "--json", *options).stdout)["answers"]


def test_releases_with_one_answer_are_shown_once():
    asked = [word for name in ("3.2", "2.10", "3.0", "3.1") for word in ("--airflow", name)]
    text = dagclock("why", write("job.py", source()), "--at", AT, *asked).stdout
    headings = [line for line in text.splitlines() if line.startswith("job on")]
    assert headings == ["job on Airflow 2.10: ran", "job on Airflow 3.0 to 3.2: ran"]


def test_json_has_an_answer_for_each_release_as_it_was_asked():
    found = answers(write("job.py", source()), "--airflow", 2, "--airflow", "3.1")
    assert [(each["airflow"], each["release"]) for each in found] == [(2, "2.11"), ("3.1", "3.1")]


def test_a_setting_changes_the_answer():
    options = "--airflow", "3.1", "--config", "create_cron_data_intervals=True"
    (answer,) = answers(write("job.py", source()), *options)
    assert answer["run"]["ds"] == "2025-01-09"


def test_a_stored_scenario_keeps_its_release_unless_others_are_asked_for():
    airflow = Airflow(3, "2025-01-01")
    airflow.deploy(source(), unpause=True)
    file = write("story.json", json.dumps(airflow.scenario | {"airflow": 3}))
    assert [(each["airflow"], each["release"]) for each in answers(file)] == [(3, "3.3")]
    found = answers(file, "--airflow", "2.10", "--airflow", "3.0")
    assert [each["run"]["ds"] for each in found] == ["2025-01-09", "2025-01-10"]


def test_asking_leaves_the_installation_as_it_was():
    airflow = Airflow(3, "2025-01-01")
    airflow.deploy(source(), unpause=True)
    (reason,) = why_in_story(airflow.simulation, instant(AT)).reasons
    assert (reason.code, airflow.now, len(airflow.runs)) == ("ran", instant("2025-01-01T00:00Z"), 0)


def test_the_dags_of_a_folder_update_each_others_assets():
    write("dags/load.py", source(dag_id="load", outlets='Dataset("orders")'))
    write("dags/report.py", source('[Dataset("orders")]', dag_id="report"))
    (answer,) = answers("dags", "--dag", "report", "--airflow", 2)
    assert (answer["code"], answer["file"]) == ("ran", "dags/report.py")


def test_a_file_that_cannot_be_read_does_not_stop_the_others():
    write("dags/job.py", source())
    write("dags/bad.py", "import airflow  # dag\ndef (")
    result = dagclock("why", "dags", "--at", AT, "--airflow", 2)
    assert "job on Airflow 2.11: ran" in result.stdout
    assert "bad.py" in result.output


def test_an_alias_elsewhere_may_bring_a_run():
    alias = source(dag_id="load", outlets='DatasetAlias("new")')
    write("dags/load.py", "from airflow.datasets import DatasetAlias\n" + alias)
    write("dags/report.py", source('[Dataset("orders")]', dag_id="report"))
    (answer,) = answers("dags", "--dag", "report", "--airflow", 2)
    assert (answer["code"], answer["next_is_known"]) == ("unknown", False)
    assert [(each["line"], each["place"]) for each in answer["unknown"]] == [(16, "dags/load.py")]


def test_a_watcher_is_named_with_its_triggerer():
    text = """from airflow.sdk import DAG, Asset, AssetWatcher, BaseOperator
from queues import Trigger
mail = Asset("mail", watchers=[AssetWatcher(name="inbox", trigger=Trigger())])
with DAG("reply", schedule=[mail]):
    BaseOperator(task_id="write")
"""
    (answer,) = answers(write("job.py", text), "--airflow", 3)
    assert (answer["code"], answer["next_is_known"]) == ("unknown", False)
    assert "line 3: an asset's watcher, which needs a running triggerer)" in answer["message"]


def test_an_unclear_abbreviation_is_read_as_the_dags():
    file = write("job.py", source(tz="Asia/Shanghai"))
    (answer,) = answers(file, "--airflow", 2, "--tz", "UTC", at="Fri 2025-01-10 06:00 CST")
    assert (answer["code"], answer["at"]) == ("ran", "2025-01-09T22:00:00+00:00")


def test_an_unknown_says_which_option_would_settle_it():
    file = write("job.py", source('Variable.get("cron")'))
    assert "To settle it: --var cron=VALUE" in dagclock("why", file, "--at", AT).stdout
    assert [each["code"] for each in answers(file, "--var", "cron=0 6 * * *")] == ["ran", "ran"]


def test_a_long_chain_played_once_gives_what_each_link_gives_alone():
    for n in range(24):
        schedule = f'[Dataset("t{n - 1}")]' if n else '"0 6 * * *"'
        write(f"dags/{n:02}.py", source(schedule, dag_id=f"step{n}", outlets=f'Dataset("t{n}")'))
    together = answers("dags", "--airflow", 2)
    assert {each["code"] for each in together} == {"ran"}
    assert together[22:23] == answers("dags", "--airflow", 2, "--dag", "step22")


def test_a_dag_that_cannot_be_simulated_does_not_stop_the_others():
    write("dags/job.py", source(outlets='Dataset("a")'))
    write("dags/loop.py", source('[Dataset("a")]', dag_id="loop", outlets='Dataset("a")'))
    assert [each["code"] for each in answers("dags", "--airflow", 2)] == ["ran", "unknown"]


@pytest.mark.parametrize(("release", "is_assumed"), [("2.11", True), ("3.4", False)])
def test_the_standard_provider_is_assumed_where_it_may_be_missing(release, is_assumed):
    text = source().replace("airflow.operators", "airflow.providers.standard.operators")
    said = dagclock("why", write("job.py", text), "--at", AT, "--airflow", release).stdout
    assert ("providers-standard" in said) is is_assumed
