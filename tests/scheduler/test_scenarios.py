"""Scenario files, through `dagclock simulate`."""

import json

import pytest
from click.testing import CliRunner

from dagclock.cli import main
from dagclock.scenario import play, read_scenario
from tests.scheduler.stories import running, source

AT = "2024-12-31T09:00:00Z"
DEPLOY = {"at": AT, "do": "deploy", "source": source()}
UNPAUSE = {"at": AT, "do": "unpause", "dag_id": "sales"}


def scenario(*events, **keys):
    return json.dumps({"airflow": 2, "until": "2025-01-02T00:00:00Z", "events": events} | keys)


def deploying(**dag):
    return scenario(DEPLOY | {"source": source(**dag)})


@pytest.fixture
def simulate(tmp_path):
    def run(*contents, options=("--json",)):
        paths = [tmp_path / f"{index}.json" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            if content is not None:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, ["simulate", *map(str, paths), *options])

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scenario_as_any_editor_saves_it(simulate, encoding):
    result = simulate(scenario(DEPLOY, UNPAUSE).encode(encoding))
    (run,) = json.loads(result.stdout)["runs"]
    assert (result.exit_code, run["started_at"]) == (0, "2025-01-02T00:00:00+00:00")


BAD = [
    ("{", "it is not valid JSON"),
    (b"\xff\x00\xfe", "it is not valid JSON"),
    ("[" * 100_000, "it is not valid JSON"),
    ("[]", "expected an object"),
    (None, "cannot read it: No such file"),
    (" " * 2_000_001, "over the limit of 2 MB"),
    ('{"airflow": 2, "airflow": 3}', "'airflow' is given twice"),
    (scenario(airflow=4), "airflow: there is no Airflow release 4; choose"),
    (scenario(confg={}), "unknown field 'confg'"),
    (scenario(config={"catchup": True}), "config: unknown setting 'catchup'"),
    (scenario(config={"default_timezone": "Berlin"}), "did you mean 'Europe/Berlin'"),
    (scenario(DEPLOY, UNPAUSE | {"do": "resume"}), "event 2: do: must be one of deploy,"),
    (scenario(DEPLOY, UNPAUSE | {"do": ["pause"]}), "event 2: do: must be one of deploy,"),
    (scenario(DEPLOY, UNPAUSE | {"dag_id": "sale"}), "event 2: dag_id: no DAG 'sale'"),
    (
        scenario(DEPLOY | {"at": "2024-12-31T09:00"}),
        "event 1: at: '2024-12-31T09:00' has no offset",
    ),
    (
        scenario(DEPLOY, UNPAUSE | {"at": "2024-12-30T09:00Z"}),
        "event 2: at: 2024-12-30T09:00Z is bef",
    ),
    (
        scenario(DEPLOY | {"at": "2026-01-01T00:00Z"}),
        "event 1: at: 2026-01-01T00:00Z is after until",
    ),
    (scenario(DEPLOY, UNPAUSE | {"do": "clear"}), "event 2: logical_date: this field is missing"),
    (scenario(DEPLOY, UNPAUSE | {"do": "runs_take", "seconds": -1}), "event 2: seconds: must be"),
    (deploying(schedule='"61 * * * *"'), "is not a valid cron"),
    (deploying(schedule="timedelta(0)"), "event 1: source: line 7"),
    (deploying(schedule="timedelta(days=-1)"), "longer than zero"),
    (deploying(start='pendulum.datetime(2025, 1, 1, tz="Mars")'), "unknown time zone 'Mars'"),
]


@pytest.mark.parametrize(("content", "words"), BAD, ids=[words for _, words in BAD])
def test_a_bad_file_is_named_and_does_not_stop_the_next(simulate, content, words):
    result = simulate(content, scenario(DEPLOY, UNPAUSE))
    bad, good = map(json.loads, result.stdout.splitlines())
    assert words in bad["error"]
    assert (result.exit_code, len(good["runs"])) == (2, 1)


def test_a_scenario_never_runs_its_source(simulate, tmp_path):
    marker = tmp_path / "ran"
    text = f"open({str(marker)!r}, 'w')\n{source()}"
    assert simulate(scenario(DEPLOY | {"source": text})).exit_code == 0
    assert not marker.exists()


def test_text_output_lists_runs_and_refusals(simulate):
    backfill = UNPAUSE | {"do": "backfill", "from": AT, "to": AT}
    output = simulate(scenario(DEPLOY, UNPAUSE, backfill), options=()).stdout
    assert "Thu Jan 2, 00:00  Wed Jan 1, 00:00 → Thu Jan 2, 00:00  2025-01-01" in output
    assert "event 3 (backfill) was refused: Airflow 2 has no API for backfills" in output


def test_an_installation_remembers_its_story():
    airflow = running(3)
    airflow.run_until("2025-01-02 09:00")
    airflow.trigger("sales")
    airflow.deploy(source(), schedule="0 6 * * *", catchup=True)
    airflow.run_until("2025-01-04")
    assert len(airflow.runs) == 5
    assert play(read_scenario(json.dumps(airflow.scenario))).runs == airflow.runs
