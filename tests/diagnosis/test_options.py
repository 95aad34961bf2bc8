"""Releases, settings, and the findings to leave out: as options, and in pyproject.toml."""

import pytest

from tests.diagnosis.asking import NEW, as_json, explain, source, write

TWO_DAY_FIELDS = source('"0 0 31 * 1"')


def codes(*arguments):
    return [
        f["code"] for dag in as_json(*arguments, "--airflow", NEW)["dags"] for f in dag["findings"]
    ]


def first_run(*arguments):
    (dag,) = as_json(write("job.py", source(catchup=None)), "--airflow", NEW, *arguments)["dags"]
    return dag["runs"][NEW][0]["data_interval_start"][:10], dag["unpause"][NEW]["backlog"]


def test_json_is_keyed_by_what_was_asked_and_a_patch_is_told_its_minor():
    arguments = "@daily", "--airflow", "3.1.3", "--airflow", "2", "--airflow", "3.1"
    answer = as_json(*arguments)
    assert answer["airflow"] == {"3.1.3": "3.1.8", "2": "2.11.2", "3.1": "3.1.8"}
    assert list(answer["dags"][0]["runs"]) == ["3.1.3", "2", "3.1"]
    told = "The answer for 3.1.3 is that for Airflow 3.1, as checked on 3.1.8.\n"
    assert explain(*arguments).stderr == told


def test_releases_that_agree_are_shown_once():
    text = explain("@daily", *(f"--airflow=3.{minor}" for minor in range(5)), "--airflow=2").stdout
    assert text.count("data from ") == 2
    assert "Airflow 3.0 to 3.4" in text


@pytest.mark.parametrize(
    "arguments",
    [
        "--config airflow.cfg",
        "--config catchup_by_default=True --config scheduler.create_cron_data_intervals=t",
        "--config catchup_by_default=0 --config create_cron_data_intervals=1 "
        "--env AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT=true",
    ],
)
def test_settings_change_the_runs(arguments):
    text = "[scheduler]\r\ncatchup_by_default = True # as in 2\r\ncreate_cron_data_intervals=True"
    write(
        "airflow.cfg",
        f"[core]\r\nfernet_key = 100%secret\r\ndefault_task_execution_timeout = \r\n{text}".encode(
            "utf-8-sig"
        ),
    )
    assert first_run() == ("2027-01-01", 1)
    assert first_run(*arguments.split()) == ("2025-01-01", 730)
    said = explain("job.py", "--airflow", NEW, *arguments.split()).output
    assert "with catchup_by_default = True and create_cron_data_intervals = True." in said


def test_a_setting_in_the_wrong_section_or_the_real_environment_does_nothing(monkeypatch):
    monkeypatch.setenv("AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT", "True")
    assert first_run("--config", write("a.cfg", "[core]\ncatchup_by_default = True"))[1] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--airflow 3.9", 'choose "2.10", "2.11", "3.0"'),
        ("--config gone.cfg", "gone.cfg: cannot read it"),
        ("--config bad.cfg", "bad.cfg: line 2 is not as in an airflow.cfg"),
        ("--config fernet_key=secret", "unknown setting 'fernet_key'"),
        ("--config catchup_by_default=yes", "must be True or False"),
        ("--config default_timezone=system", "name it"),
        ("--var secret", "--var: write it as NAME=VALUE"),
        ("--ignore large-backlogs", "did you mean 'large-backlog'?"),
    ],
)
def test_a_bad_option_is_refused_and_no_secret_is_shown(arguments, cause):
    write("bad.cfg", "[core]\nsecret\n")
    result = explain("@daily", *arguments.split())
    assert result.exit_code == 2
    assert cause in result.stderr
    assert "secret" not in result.output


@pytest.mark.parametrize(
    ("code", "option", "arguments"),
    [
        ('Variable.get("a b")', "--var 'a b=VALUE'", ["--var", "a b=0 7 * * *"]),
        ('os.environ["WHEN"]', "--env WHEN=VALUE", ["--env", "WHEN=0 7 * * *"]),
        ('conf.get("team", "when")', "--env AIRFLOW__TEAM__WHEN=VALUE", ["--config", "a.cfg"]),
    ],
)
def test_an_unknown_names_the_option_that_settles_it(code, option, arguments):
    write("a.cfg", "[team]\nwhen = 0 7 * * *\ntoken = secret")
    write("job.py", "import os\nfrom airflow.configuration import conf\n" + source(code))
    assert f"To settle it: {option}\n" in explain("job.py").stdout
    settled = explain("job.py", *arguments, "--var", "token=secret").output
    assert "At 07:00 every day" in settled
    assert "secret" not in settled


def test_strict_fails_on_a_warning_unless_it_is_ignored():
    write("job.py", TWO_DAY_FIELDS)
    assert explain("job.py").exit_code == 0
    assert explain("job.py", "--strict").exit_code == 1
    assert explain("job.py", "--strict", "--ignore", "day-or-weekday").exit_code == 0


@pytest.mark.parametrize(
    ("line", "comment", "is_ignored"),
    [
        ('* 1",', "# dagclock: ignore uneven-step, day-or-weekday", True),
        ('* 1",', "# dagclock: ignore uneven-step", False),
        ("import pendulum", "# dagclock: ignore day-or-weekday", False),
        ("import pendulum", "\n# dagclock: ignore day-or-weekday", True),
    ],
)
def test_a_comment_ignores_a_code_on_its_line_or_in_its_file(line, comment, is_ignored):
    write("job.py", TWO_DAY_FIELDS.replace(line, f"{line}  {comment}"))
    assert ("day-or-weekday" not in codes("job.py")) == is_ignored


def test_the_project_table_stands_for_the_options():
    write("repo/conf/airflow.cfg", "[core]\ndefault_timezone = Asia/Tokyo")
    table = 'airflow = "3.1"\nconfig = "conf/airflow.cfg"\nstrict = true\nignore = ["ds-other-day"]'
    write("repo/pyproject.toml", f"[tool.dagclock]\n{table}")
    file = write("repo/dags/job.py", source(start="datetime(2025, 1, 1)"))
    (dag,) = as_json(file)["dags"]
    assert (list(dag["runs"]), dag["timezone"], dag["findings"]) == (["3.1"], "Asia/Tokyo", [])
    assert list(as_json(file, "--airflow", 2)["airflow"]) == ["2"]
    assert explain(write(file, TWO_DAY_FIELDS)).exit_code == 1


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("airflow = 2.10", "write the release as text"),
        ("ignored = []", "has no key 'ignored'"),
        ('strict = "yes"', "true or false"),
        ("var = { days = 3 }", "a table of text"),
        ("airflow =", "not valid TOML"),
    ],
)
def test_a_bad_project_table_is_refused(table, cause):
    write("pyproject.toml", f"[tool.dagclock]\n{table}\n")
    result = explain("@daily")
    assert result.exit_code == 2
    assert cause in result.stderr
