"""Variables, environment variables and settings that the caller gives."""

import pytest

from dagclock.dagfile import Need, Outside, read_source
from dagclock.model.instants import instant
from dagclock.model.release import RELEASES
from tests.dagfile.sources import NOW, PRELUDE, schedule

RELEASE = RELEASES["3.3"]
CRON = "0 6 * * *"
IMPORTS = "import json\nfrom airflow import sdk\nfrom airflow.configuration import conf\n"
VARIABLE, ENVIRONMENT = Need("variable", "when"), Need("environment", "WHEN")
# The schedule, what it needs, and the value of that which makes it CRON.
WAYS = [
    ('Variable.get("when")', VARIABLE, CRON),
    ('Variable.get(key="when", default_var="@once")', VARIABLE, CRON),
    ('sdk.Variable.get("when", default="@once")', VARIABLE, CRON),
    (f'Variable.get("when", "{CRON}")', VARIABLE, None),
    ('Variable.get("when", deserialize_json=True)["at"][0]', VARIABLE, f'{{"at": ["{CRON}"]}}'),
    ('json.loads(Variable.get("when")).get("at")', VARIABLE, f'{{"at": "{CRON}"}}'),
    ("f\"0 {int(Variable.get('when')) + 1} * * *\"", VARIABLE, "5"),
    ('os.environ["WHEN"]', ENVIRONMENT, CRON),
    ('os.environ.get("WHEN", "@once").strip()', ENVIRONMENT, f" {CRON} "),
    (f'os.environ.setdefault("WHEN", "{CRON}") and os.environ["WHEN"]', ENVIRONMENT, None),
    (f'"{CRON}" if os.getenv("WHEN") == "prod" else None', ENVIRONMENT, "prod"),
    (f'None if "WHEN" in os.environ else "{CRON}"', ENVIRONMENT, None),
    (f'{{"prod": "{CRON}", "test": None}}[os.getenv("WHEN")]', ENVIRONMENT, "prod"),
    ('conf.get("shop", "when", fallback="@once")', Need("setting", "shop.when"), CRON),
]


def read(code, outside=None, before="", release=RELEASE):
    source = PRELUDE + schedule(code, IMPORTS + before)
    (dag,) = read_source(source, [release], instant(NOW), outside).dags
    return dag, dag.by_release[release.name]


@pytest.mark.parametrize(("code", "need", "value"), WAYS)
def test_an_unknown_names_the_value_that_settles_it(code, need, value, monkeypatch):
    monkeypatch.setenv("WHEN", "@hourly")
    monkeypatch.setenv("AIRFLOW_VAR_WHEN", "@hourly")
    assert [unknown.needs for unknown in read(code)[1].unknowns] == [(need,)]
    table = {"variable": "variables", "setting": "settings"}.get(need.kind, need.kind)
    outside = Outside(**{table: {need.name: value, "other": "secret"}})
    dag, parsed = read(code, outside)
    assert (dag.schedule_text, parsed.unknowns, outside.used) == (CRON, (), {need})


def test_every_value_that_goes_in_is_named():
    (unknown,) = read('Variable.get("when") + os.environ["WHEN"]')[1].unknowns
    assert unknown.needs == (VARIABLE, ENVIRONMENT)


def test_the_environment_comes_first():
    environment = {"AIRFLOW_VAR_WHEN": "0 6", "AIRFLOW__SHOP__DAYS": " * * *"}
    outside = Outside({"when": "1 1"}, environment, {"shop.days": " 1 1 1"})
    assert read('Variable.get("when") + conf.get("shop", "days")', outside)[0].schedule_text == CRON


def test_a_setting_that_is_simulated_comes_from_the_release():
    code = "f\"0 {conf.getint('core', 'max_active_runs_per_dag')} * * *\""
    release = RELEASE.configured({"max_active_runs_per_dag": 6})
    assert read(code, release=release)[0].schedule_text == CRON


def test_the_file_may_change_its_environment():
    outside = Outside(environment={"WHEN": "@once"})
    written, _ = read('os.getenv("WHEN")', outside, f'os.environ["WHEN"] = "{CRON}"')
    assert written.schedule_text == CRON
    _, updated = read('os.getenv("WHEN")', outside, "os.environ.update(json.load(open('x')))")
    assert updated.unknowns


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('Variable.get("unset")', "'unset' is not set"),
        ('os.environ["UNSET"]', "is not set"),
        ('Variable.get("password", deserialize_json=True)', "is not JSON"),
        ('sdk.Variable.get("when", default_var=None)', "write default"),
    ],
)
def test_a_failure_does_not_quote_the_value(code, words):
    outside = Outside({"unset": None, "password": "hunter2"}, {"UNSET": None})
    reason = read(code, outside)[1].rejection.reason
    assert words in reason
    assert "hunter2" not in reason
