"""`dagclock explain` and `dagclock why`, as they are typed."""

import json
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from dagclock import Airflow
from tests.diagnosis.asking import (
    BERLIN,
    NEW_YORK,
    NOW,
    THREE,
    TWO,
    as_json,
    dagclock,
    date,
    explain,
    source,
    write,
)

ROOT = Path(__file__).parents[2]
ESCAPE = "\x1b["


def why(file, at, *arguments):
    return json.loads(dagclock("why", file, "--at", at, "--json", *arguments).stdout)


def on_a_terminal(*arguments, columns=80, **env):
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": str(columns)}
    return explain(*arguments, **terminal | env).stdout


def test_the_json_of_a_dag_file():
    (dag,) = as_json(write("sales.py", source('"@daily"', tz=BERLIN)), "-n", 2)["dags"]
    assert {key: dag[key] for key in list(dag)[:6]} == {
        "dag_id": "job",
        "file": "sales.py",
        "line": 8,
        "schedule": "@daily",
        "description": "At 00:00 every day",
        "timezone": BERLIN,
    }
    assert {major: [run["ds"] for run in runs] for major, runs in dag["runs"].items()} == {
        "2": ["2026-12-30", "2026-12-31"],
        "3": ["2026-12-31", "2027-01-01"],
    }
    first = {
        "dag_id": "job",
        "run_type": "scheduled",
        "logical_date": "2026-12-30T23:00:00+00:00",
        "data_interval_start": "2026-12-30T23:00:00+00:00",
        "data_interval_end": "2026-12-31T23:00:00+00:00",
        "created_at": NOW,
        "started_at": NOW,
        "state": "success",
    }
    assert dag["runs"]["2"][0].items() >= first.items()
    finding = {"code": "ds-other-day", "severity": "warning", "line": 10, "chapter": 2}
    assert dag["findings"][0].items() >= finding.items()
    assert dag["unknown"] == []


def test_runs_are_null_where_the_dag_is_rejected_or_unknown():
    write("dags/a.py", source().replace("schedule=", "schedule_interval="))
    write("dags/b.py", source('Variable.get("when")', dag_id="b"))
    old, hidden = as_json("dags")["dags"]
    assert (len(old["runs"]["2"]), old["runs"]["3"]) == (8, None)
    assert hidden["runs"] == {"2": None, "3": None}
    what = 'schedule depends on Variable.get("when")'
    assert hidden["unknown"] == [{"line": 10, "what": what, "options": ["--var when=VALUE"]}]


def test_a_timetable_in_a_variable_keeps_its_zone_though_the_dags_is_unknown():
    held = f'when = trigger.CronTriggerTimetable("0 9 * * *", timezone={BERLIN!r})\nwith DAG'
    text = source("when", start='Variable.get("start")').replace("with DAG", held)
    (dag,) = as_json(write("job.py", text))["dags"]
    assert (dag["schedule"], dag["timezone"]) == ("0 9 * * *", BERLIN)


def test_an_error_that_only_quotes_a_bad_cron_is_not_one():
    text = "raise ValueError(\"'x' is not a valid cron\")\n" + source()
    found = as_json(write("job.py", text))
    codes = {each["code"] for holder in (found, *found["dags"]) for each in holder["findings"]}
    assert codes == {"import-error"}


def test_a_bare_cron_is_read_in_the_zone_given_on_the_version_given():
    (dag,) = as_json("0 9 * * FRI", "--tz", BERLIN, "--airflow", 3, "-n", 1)["dags"]
    assert (dag["dag_id"], dag["file"], dag["line"], list(dag["runs"])) == (None, None, None, ["3"])
    assert [run["run_after"] for run in dag["runs"]["3"]] == ["2027-01-08T08:00:00+00:00"]


def test_the_manual_names_every_json_key():
    def keys(value):
        if isinstance(value, dict):
            yield from value
            value = list(value.values())
        for inner in value if isinstance(value, list) else ():
            yield from keys(inner)

    write("dags/a.py", source('"@daily"', tz=BERLIN))
    write("dags/b.py", source('Variable.get("when")'))
    write("dags/c.py", "from airflow import DAG, (")
    printed = {*keys(as_json("dags")), *keys(why("dags/a.py", "2027-01-01T23:00Z"))} - {"2", "3"}
    manual = (ROOT / "docs" / "command-line.md").read_text()
    assert printed <= set(re.findall(r"`(\w+)`", manual))


@pytest.mark.parametrize(
    ("what", "status"),
    [("0 6 * * *", 0), ("0 6 1 * 1", 0), ("0 6 30 2 *", 1), ("61 * * * *", 1), ("@dayly", 1)],
)
@pytest.mark.parametrize("form", [[], ["--json"], ["--brief"]])
def test_only_an_error_fails(what, status, form):
    assert explain(what, *form).exit_code == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("explain gone.py", "gone.py: no such file or folder"),
        ("explain daily", "did you mean the preset @daily?"),
        ("explain 0 6 1 1 1", "put it in quotes"),
        ("explain story.json", "a scenario goes to `simulate` or `why`"),
        ("explain @daily --tz Europe/Berln", "did you mean 'Europe/Berlin'?"),
        ("explain @daily --now soon", "--now: 'soon' is not a date and time"),
        ("explain @daily --now 2027-03-28T02:30 --tz Europe/Berlin", "add an offset"),
        ("why gone.py --at 2027-01-01", "gone.py: no such file"),
        ("why job.py --at noon", "--at: 'noon' is not a date and time"),
        ("why job.py --at 2027-01-01 --dag other", "has no DAG 'other'; it has job"),
        ("why empty.py --at 2027-01-01", "there is no DAG in it"),
        ("why story.json --at 2027-01-01", "story.json: "),
    ],
)
def test_refused_input_gets_one_line_with_the_cause(arguments, cause):
    write("job.py", source())
    write("empty.py", "import airflow")
    write("story.json", "{")
    result = dagclock(*arguments.split())
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("from airflow import DAG\ndef (", "line 2: syntax error"),
        (bytes(range(256)), "it is binary"),
        (source("timedelta(9**9**9)"), "too costly"),
        (source("[" * 1000 + "]" * 1000), "nested"),
        (source() + "#" * 2_000_000, "over the limit of 2 MB"),
    ],
    ids=["syntax", "binary", "power", "nesting", "size"],
)
def test_a_bad_file_gets_one_line_and_the_rest_are_explained(content, cause):
    write("dags/bad.py", content)
    write("dags/good.py", source())
    result = explain("dags", "--json")
    assert result.exit_code == 2
    assert re.fullmatch(f"dags/bad.py: .*{cause}.*\n", result.stderr)
    assert [dag["file"] for dag in json.loads(result.stdout)["dags"]] == ["dags/good.py"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("#", "# coding: latin-1", 1).encode("latin-1"),
    ],
    ids=["bom", "crlf", "coding"],
)
def test_a_file_gives_the_same_answer_however_it_was_saved(saved):
    text = "#\n" + source(dag_id="café")
    clean = as_json(write("job.py", text))
    assert clean["dags"][0]["dag_id"] == "café"
    assert as_json(write("job.py", saved(text))) == clean


def test_a_file_is_never_run():
    write("job.py", "open('ran', 'w')\n" + source())
    assert explain("job.py").exit_code == dagclock("why", "job.py", "--at", NOW).exit_code == 0
    assert not Path("ran").exists()


def test_a_folder_has_each_dags_next_run_and_then_the_findings_with_the_most_serious_first():
    write("dags/a.py", source(dag_id="sound"))
    write("dags/more/b.py", source(dag_id="behind", catchup=True))
    write("dags/more/c.py", source('"0 0 30 2 *"', dag_id="never"))
    write("dags/once.py", source('"@once"', dag_id="once"))
    lines = [" ".join(line.split()) for line in explain("dags").stdout.splitlines()]
    assert lines[:12] == [
        "Each DAG's next run, in UTC",
        f"DAG Airflow {TWO} and {THREE} Schedule",
        "sound 2027-01-02 06:00 0 6 * * *",
        "once no more @once",
        "behind 2027-01-02 06:00 0 6 * * *",
        "never never 0 0 30 2 *",
        "",
        "Findings",
        "dags/more/c.py:10: error never-fires (never)",
        "No date to come matches '0 0 30 2 *', so it makes no new run. Airflow imports the DAG and "
        "shows no error.",
        "Remedy: Check the day against the month. L stands for any month's last day.",
        "Chapter 5: Cron",
    ]
    assert lines[-1].startswith("4 DAGs: 1 error, 0 warnings, ")
    assert "dags/more/b.py:12: note large-backlog (behind)" in lines
    assert "warning large-backlog" in explain("dags/more/b.py", "--brief").stdout


def test_a_folded_upgrade_note_singles_out_the_dags_that_use_their_dates():
    for name in "abcd":
        write(f"dags/{name}.py", source(dag_id=name))
    write("dags/e.py", source(dag_id="e").replace('"true"', '"load {{ ds }}"'))
    text = explain("dags", "--airflow", 2, "--airflow", 3.3).stdout
    assert re.findall(r"note upgrade-changes-dates \((.)\)", text) == ["e"]
    assert "5 notes. In those above, a task uses its dates." in text


def test_what_is_not_simulated_is_named_in_each_answer_that_it_could_change():
    branch = "BranchPythonOperator(task_id='pick', python_callable=print) >> BashOperator("
    head = "from airflow.operators.python import BranchPythonOperator; "
    producer = source(outlets='Dataset("a")', more="default_args={'pool': 'db'}")
    write("dags/a.py", head + producer.replace("BashOperator(", branch))
    write("dags/b.py", source('[Dataset("a")]', dag_id="b", outlets='Dataset("b")'))
    write("dags/c.py", source('[Dataset("b")]', dag_id="c"))
    write("dags/d.py", source('[Dataset("other")]', dag_id="d"))
    *reached, apart = as_json("dags", "--airflow", 2)["dags"]
    for dag in reached:
        assert [(each["file"], each["line"]) for each in dag["unmodelled"]] == [("dags/a.py", 15)]
        assert "Not simulated" in dag["assumptions"][-1]
    assert "Each pool (db) exists, and has room." in reached[0]["assumptions"]
    assert apart["unmodelled"] == []


def test_a_finding_that_many_dags_share_is_worded_once():
    for name in "ab":
        write(f"dags/{name}.py", source('"0 0 30 2 *"', dag_id=name))
    text = explain("dags").stdout
    assert re.findall(r"dags/(.)\.py:10: error never-fires", text) == ["a", "b"]
    assert text.count("No date to come") == 1


def test_a_folder_leaves_out_what_airflow_ignores_and_reads_nothing_twice():
    for name in ("kept", "old/job", "draft_1", ".hidden/job", "env/lib/job"):
        write(f"dags/{name}.py", source(dag_id="job"))
    write("dags/.airflowignore", "old  # retired\ndraft_*\n")
    write("dags/env/pyvenv.cfg", "")
    Path("dags/loop").symlink_to(".")
    for major in (2, 3):
        dags = as_json("dags", "dags/kept.py", "--airflow", major)["dags"]
        assert [dag["file"] for dag in dags] == ["dags/kept.py"]


def test_the_runs_of_both_versions_stand_side_by_side_in_both_zones():
    text = explain(write("job.py", source(tz=BERLIN)), "--tz", "America/Los_Angeles").stdout
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "Europe/Berlin Los Angeles data from ds data from ds" in lines
    assert "Sat 2027-01-02 06:00 Fri 21:00 Fri 06:00 2027-01-01 (empty) 2027-01-02" in lines


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_a_terminal_gets_lines_that_fit_and_whole_dates(columns):
    write("job.py", source('"0 6 1 * *"', tz="America/Indiana/Indianapolis"))
    text = re.sub(r"\x1b\[[\d;]*m", "", on_a_terminal("job.py", columns=columns))
    assert max(map(len, text.splitlines())) <= columns
    assert re.search(r"Mon 2027-02-01 06:00 .* 2027-01-01", text)


def test_colour_is_for_terminals_that_want_it():
    red = re.compile(r"\x1b\[[\d;]*31m")
    assert red.search(on_a_terminal("0 0 30 2 *"))
    assert not red.search(on_a_terminal("0 0 30 2 *", NO_COLOR="1"))
    assert ESCAPE not in explain("0 0 30 2 *").stdout


def test_text_from_a_file_stays_text():
    write("[red]\x1b[2J.py", source(r'[Dataset("[bold]:smile:")]'))
    text = explain(".").stdout
    assert ESCAPE not in text
    assert "[bold]:smile:" in text
    assert r"[red]\x1b[2J.py" in text


def test_many_files_show_progress_on_a_terminal_only():
    for number in range(50):
        write(f"dags/{number}.py", source("None", dag_id=f"job_{number}"))
    assert explain("dags").stderr == ""
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("dagclock"), "explain", "dags"]
    env, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=env):
        os.close(theirs)
        with suppress(OSError):  # The end of a terminal's output.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"Reading" in shown


def test_the_hook_fails_on_an_error_and_passes_the_other_files_of_a_dags_folder():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, *entry = shlex.split(hook["entry"])
    assert program == "dagclock"
    assert re.search(hook["files"], "airflow/dags/a.py")
    assert not re.search(hook["files"], "tests/test_dags/a.py")
    files = write("dags/a.py", source()), write("dags/common.py", "OWNER = 'data'")
    assert dagclock(*entry, *files).exit_code == 0
    assert dagclock(*entry, *files, write("dags/b.py", source('"0 24 * * *"'))).exit_code == 1


def test_why_for_a_file_answers_for_each_version_and_says_what_it_cannot_know():
    result = dagclock("why", write("job.py", source('"@daily"')), "--at", "2025-01-01T00:00Z")
    assert result.exit_code == 0
    for words in (
        "job on Airflow 2.11: interval-open",
        "Next run: Thu 2025-01-02 00:00 UTC.",
        "Chapter 2: A run's dates",
        "should have been made at that instant",
        "The file was deployed and unpaused before its start_date",
        "Was the DAG paused?",
        "Was the scheduler down?",
    ):
        assert words in result.stdout


@pytest.mark.parametrize(
    ("text", "code", "previous_at", "next_at"),
    [
        (source(), "ran", "2026-12-31T06:00:00+00:00", "2027-01-02T06:00:00+00:00"),
        (source(tz=BERLIN), "wrong-zone", "2027-01-01T05:00:00+00:00", "2027-01-02T05:00:00+00:00"),
        (source(start=date("2028-01-01")), "start-date-future", None, "2028-01-01T06:00:00+00:00"),
        (source("None"), "no-schedule", None, None),
        (source('"0 24 * * *"'), "import-error", None, None),
        (source('Variable.get("when")'), "unknown", None, None),
        (
            source('Variable.get("when")', dag_id="producer", outlets='Dataset("a")')
            + source('[Dataset("a")]'),
            "unknown",
            None,
            None,
        ),
    ],
    ids=["ran", "zone", "start", "manual", "import", "unknown", "unknown producer"],
)
def test_why_as_json(text, code, previous_at, next_at):
    result = why(write("job.py", text), "2027-01-01T06:00Z", "--airflow", 3, "--dag", "job")
    (answer,) = result["answers"]
    assert (answer["code"], answer["previous_at"], answer["next_at"]) == (
        code,
        previous_at,
        next_at,
    )


@pytest.mark.parametrize(
    ("at", "code"),
    [
        ("2024-01-01T06:00Z", "not-deployed"),
        ("2027-01-02T06:00Z", "paused"),
        ("2099-01-01T06:00Z", "ran"),
    ],
)
def test_why_for_a_scenario(at, code):
    airflow = Airflow(3, NOW)
    airflow.deploy(source())
    airflow.run_until("2027-01-05")
    airflow.unpause("job")
    result = why(write("story.json", json.dumps(airflow.scenario)), at)
    assert [answer["code"] for answer in result["answers"]] == [code]
    assert result["live_only"] == []


@pytest.mark.parametrize(
    ("at", "next_at"),
    [
        ("2027-03-28 02:30", "2027-03-28T01:30:00+00:00"),
        ("2027-10-31 02:30", "2027-10-31T01:30:00+00:00"),
    ],
)
def test_why_at_a_time_that_the_clocks_skip_or_repeat(at, next_at):
    file = write("job.py", source('"30 2 * * *"', tz=BERLIN))
    result = why(file, at, "--tz", BERLIN, "--airflow", 3)
    assert [(each["code"], each["next_at"]) for each in result["answers"]] == [
        ("clock-change", next_at)
    ]
    assert f"The clocks skip or repeat {at}" in result["assumptions"][-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (source("timedelta(days=1)"), {"code": "not-due", "chapter": 6}),
        (source(f"events.EventsTimetable([{date('2028-01-01')}])"), {"chapter": 9}),
        (
            source('"@continuous"', more="max_active_runs=1"),
            {"previous_at": None, "next_at": None, "next_is_known": False},
        ),
        (
            source('"0 25 * * *"'),
            {
                "message": "The file fails to import (line 10: '0 25 * * *' is not a valid cron: "
                "its hour field is '25', and takes 0 to 23)."
            },
        ),
    ],
)
def test_why_fits_its_answer_to_the_schedule(text, expected):
    (answer,) = why(write("job.py", text), "2027-01-01T05:00Z", "--airflow", 3)["answers"]
    assert {key: answer[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("text", "is_lost"),
    [
        (source('"30 2 * * *"', tz=BERLIN), True),
        (source('"30 2 * * *"', tz=BERLIN, catchup=True), False),
        (source(), False),
    ],
)
def test_why_says_when_the_planned_run_never_comes(text, is_lost):
    (answer,) = why(write("job.py", text), "2027-03-27T12:00Z", "--airflow", 2)["answers"]
    assert answer["message"].endswith("But no run is made then.") == is_lost


def test_why_promises_no_run_when_the_start_date_moves():
    file = write("job.py", source(start="datetime.now()"))
    (answer,) = why(file, "2027-03-27T12:00Z", "--airflow", 2)["answers"]
    assert "each parse moves it" in answer["message"]
    assert "due" not in answer["message"]
    assert answer["next_at"] is None


def test_why_gives_one_answer_for_a_file_that_fails_and_hides_its_dag():
    file = write("job.py", "from airflow.sdk import dag\n@dag()\ndef job(): pass")
    codes = [answer["code"] for answer in why(file, NOW)["answers"]]
    assert codes == ["import-error", "not-deployed"]


def test_airflow_2_cannot_store_a_pendulum_duration():
    # The DagBag loads it, and the write to the database then fails.
    (dag,) = as_json(write("job.py", source("pendulum.duration(hours=2)")))["dags"]
    assert dag["runs"]["2"] is None
    assert dag["runs"]["3"][1]["run_after"] == "2027-01-01T12:00:00+00:00"
    assert "use a timedelta" in dag["findings"][0]["message"]


def test_a_helper_of_a_provider_that_takes_a_task_id_is_no_second_task():
    head = "from airflow.providers.google.cloud.hooks.dataproc import DataProcJobBuilder\n"
    text = f"{head}{source()}    DataProcJobBuilder(task_id='work')\n"
    assert explain(write("job.py", text)).exit_code == 0


def test_a_fault_on_both_versions_is_told_once():
    (dag,) = as_json(write("job.py", source(more="catch_up=False")))["dags"]
    (finding,) = dag["findings"]
    assert finding["message"].startswith(f"Airflow {TWO} and {THREE} fail to import")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (source('"None"'), "write schedule=None, without quotes"),
        (source("pendulum.duration(hours=2)"), "pendulum.duration(hours=2)"),
        (
            source("awaited").replace("with DAG", 'awaited = [Dataset("x")]\nwith DAG'),
            "When x is updated",
        ),
        (source('"0 * * * 1-5"', tz=NEW_YORK), "for: Sun 2027-11-07 23:00 EST (2 runs)."),
    ],
)
def test_the_brief_form_speaks_in_the_readers_terms(text, words):
    assert words in explain(write("job.py", text), "--brief").stdout


def test_a_folder_shared_among_cores_gives_what_its_files_give_alone():
    crons = [f'"{minute} 6 * * *"' for minute in range(120)]  # The later ones are not valid.
    names = [write(f"dags/{n:03}.py", source(c, dag_id=f"job_{n}")) for n, c in enumerate(crons)]
    together = explain("dags", "--json")
    assert together.exit_code == 1
    assert json.loads(together.stdout)["dags"][::40] == as_json(*names[::40])["dags"]
    in_brief = explain("dags")
    assert in_brief.exit_code == 1
    assert "120 DAGs: 60 errors" in in_brief.stdout
