"""`dagclock why --runs`, on what each release of real Airflow listed after one bad fortnight.

tests/airflow/histories/incident.py has the story. The DAG is due daily at 05:00 UTC.
"""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from dagclock import Airflow
from dagclock.cli import main
from dagclock.model.instants import instant
from dagclock.model.release import RELEASES
from tests.diagnosis.asking import dagclock, source

HISTORIES = Path(__file__).parents[1] / "airflow" / "histories"
STOCK, SAMPLES = HISTORIES / "stock.py", HISTORIES / "samples"
DAY = timedelta(days=1)


def asked(runs, at, *options, file=STOCK):
    return dagclock("why", file, "--runs", runs, "--at", f"2025-{at}Z", *options)


def answer(runs, at, *options, file=STOCK):
    (found,) = json.loads(asked(runs, at, "--json", *options, file=file).stdout)["answers"]
    return found


def missing(found):
    return [date[5:10] for gap in found["missing"] for date in gap["dates"]]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="runs.json"):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("form", ["cli", "api"])
@pytest.mark.parametrize("release", RELEASES)
def test_each_part_of_the_incident_is_told(release, form):
    def on(day):
        return answer(
            SAMPLES / f"{release}-{form}.json", f"01-{day:02}T05:00", "--airflow", release
        )

    lag = 1 if release.startswith("2") else 0  # Airflow 2 dates a run by the day before.
    assert (on(2)["code"], on(2)["run"]["ds"]) == ("ran", f"2025-01-{2 - lag:02}")
    assert on(4)["codes"] == ["unknown", "catchup-off"]  # It was paused.
    taken, stuck = on(8 + lag), on(16)
    assert (taken["code"], "manual__" in taken["message"]) == ("logical-date-taken", True)
    assert f"In the way: scheduled__2025-01-{10 - lag:02}T05" in on(11)["message"]
    assert (stuck["code"], stuck["next_is_known"]) == ("max-active-runs", False)
    assert missing(stuck) == [f"01-{day - lag:02}" for day in (4, 5, 11, 15, 16)]


@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: "café\n".encode("cp1252") + text.encode(),
        lambda text: text.replace('"state"', '\x1b[94m"state"\x1b[0m'),
        lambda text: '{"level": "info", "event": "starting"}\n' + text + "\nConnection closed.",
        lambda text: text + text,
        lambda text: "\n".join(map(json.dumps, json.loads(text.splitlines()[-1]))),
    ],
    ids=["PowerShell", "BOM", "cp1252", "colours", "more logs", "appended", "jq"],
)
def test_a_list_is_read_as_shells_save_it(resaved, saved):
    clean = SAMPLES / "2.11-cli.json"
    assert answer(saved(resaved(clean.read_text())), "01-11T05:00") == answer(clean, "01-11T05:00")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("dag_id | run_id | state\n======+=======\n", "there is no list of runs in it; save"),
        ("", "there is no list of runs in it"),
        ('log\n[{"dag_id": "stock", "run_', "cut off or broken at line 2"),
        ({"detail": "Not authenticated"}, "an error from the REST API: Not authenticated"),
        ([{"dag_id": "stock", "is_paused": "False"}], "run 1: it has no run_id"),
        (
            [{"dag_id": "stock", "run_id": "a", "state": "running", "run_after": "5/1/25"}],
            "run_after",
        ),
        (
            [
                {
                    "dag_id": "other",
                    "run_id": "a",
                    "state": "queued",
                    "run_after": "2025-01-01T00:00Z",
                }
            ],
            "no DAG 'other'; it has stock",
        ),
    ],
)
def test_what_is_no_history_of_this_dag_is_refused(content, cause, saved):
    result = asked(saved(content), "01-04T05:00")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_list_from_another_line_is_refused():
    result = asked(SAMPLES / "2.10-cli.json", "01-04T05:00", "--airflow", "3.1")
    assert "it is from Airflow 2, not from Airflow 3.1" in result.stderr


@pytest.mark.parametrize("release", RELEASES)
def test_one_page_says_nothing_of_the_others(release):
    found = answer(SAMPLES / f"{release}-page.json", "01-11T05:00", "--airflow", release)
    assert (found["code"], "only one page" in found["message"]) == ("unknown", True)
    assert "01-11" not in missing(found)


def test_pages_add_up(saved):
    whole = json.loads((SAMPLES / "3.1-api.json").read_text())
    pages = [
        json.dumps(whole | {"dag_runs": whole["dag_runs"][part]})
        for part in (slice(3), slice(3, None))
    ]
    assert answer(saved("".join(pages)), "01-16T05:00") == answer(
        saved(whole, "all"), "01-16T05:00"
    )


def test_other_settings_are_noticed():
    found = answer(
        SAMPLES / "3.1-cli.json", "01-11T05:00", "--config", "create_cron_data_intervals=True"
    )
    assert "create_cron_data_intervals" in found["message"]
    assert found["missing"] == []


def listed(day, state="success", kind="scheduled", started=None, **others):
    """As Airflow 3 lists a run of `job`, a little late as on a real clock."""
    due = instant(f"2025-01-{day:02}T06:00Z")
    start = instant(f"2025-{started}Z") if started else due + timedelta(seconds=1.3)
    return {
        "dag_id": "job",
        "run_id": f"{kind}__{due.isoformat()}",
        "state": state,
        "run_after": due.isoformat(),
        "logical_date": due.isoformat(),
        "start_date": "" if state == "queued" else start.isoformat(),
        "end_date": "" if state in ("queued", "running") else (start + DAY / 24).isoformat(),
        **others,
    }


ONE_AT_A_TIME = "max_active_runs=1"
DATED_AHEAD = {
    "dag_id": "job",
    "run_id": "early",
    "state": "queued",
    "execution_date": "2025-03-01T00:00Z",
}


@pytest.mark.parametrize(
    ("runs", "dag", "codes", "words"),
    [
        (
            [listed(2), listed(3, started="01-03T06:03")],
            {},
            ["ran"],
            "It started at Fri 2025-01-03 06:03",
        ),
        ([listed(3, started="01-09T10:00"), listed(4)], {}, ["ran"], "has been cleared since"),
        (
            [listed(1, started="01-09T10:00"), listed(2)],
            {"more": ONE_AT_A_TIME},
            ["unknown"],
            "no other run was in its way",
        ),
        (
            [listed(1, "failed"), listed(2, "running")],
            {"more": f"{ONE_AT_A_TIME}, default_args={{'depends_on_past': True}}"},
            ["max-active-runs", "depends-on-past"],
            "Before it, scheduled__2025-01-01T06:00:00+00:00 failed",
        ),
        (
            [listed(1, "failed"), listed(2, "failed")],
            {"more": "max_consecutive_failed_dag_runs=2"},
            ["paused-after-failures"],
            "",
        ),
        ([listed(1), listed(2, "queued", "manual")], {}, ["unknown"] * 2, "stayed queued"),
        ([DATED_AHEAD], {"more": ONE_AT_A_TIME}, ["unknown"] * 2, "when early was triggered"),
        (
            [listed(1), listed(5, kind="backfill", started="01-02T00:00")],
            {"catchup": True},
            ["hole"],
            "",
        ),
        (
            [listed(1, kind="asset_triggered")],
            {"schedule": "[Dataset('a')]"},
            ["unknown"],
            "assets",
        ),
        ([], {"schedule": None}, ["no-schedule"], ""),
    ],
)
def test_what_a_history_shows_of_january_3(runs, dag, codes, words, saved):
    options = () if runs else ("--airflow", 3)
    found = answer(saved(runs), "01-03T06:00", *options, file=saved(source(**dag), "job.py"))
    assert (found["codes"], words in found["message"]) == (codes, True)


def test_catchup_is_left_the_runs_that_it_will_make(saved):
    file = saved(source(catchup=True), "job.py")
    found = answer(saved([listed(1), listed(3)]), "01-05T06:00", file=file)
    assert [(gap["runs"], bool(gap["backfill"])) for gap in found["missing"]] == [
        (1, True),
        (2, False),
    ]


def test_an_overdue_timedelta_is_due_a_step_after_its_last_run(saved):
    file = saved(source("timedelta(hours=7)"), "job.py")
    found = answer(saved([listed(2)]), "01-02T15:00", file=file)
    assert "The run due at Thu 2025-01-02 13:00 UTC had not been made" in found["message"]


def test_a_list_may_be_piped_in():
    arguments = ["why", str(STOCK), "--runs", "-", "--at", "2025-01-11T05:00Z"]
    result = CliRunner().invoke(main, arguments, input=(SAMPLES / "3.2-cli.json").read_bytes())
    assert "max-active-runs" in result.stdout


def test_runs_of_a_dag_that_was_not_read_are_not_dropped_in_silence(saved):
    runs = saved([listed(2), listed(2, dag_id="other")])
    result = asked(runs, "01-02T06:00", file=saved(source(), "job.py"))
    assert "The runs of other are left out" in result.stdout


def test_a_long_gap_is_counted(saved):
    file = saved(source('"* * * * *"'), "job.py")
    (gap,) = answer(saved([listed(1)]), "12-31T06:00", file=file)["missing"]
    assert (gap["runs"], len(gap["dates"])) == (364 * 24 * 60, 100)


def test_a_run_id_stays_one_word_in_a_command(saved):
    runs = saved([listed(1, "running", run_id="x; rm -r ~")])
    result = asked(runs, "01-03T06:00", file=saved(source(more=ONE_AT_A_TIME), "job.py"))
    assert "states-for-dag-run job 'x; rm -r ~')" in result.stdout


def test_a_run_that_is_still_going_holds_up_the_future(saved):
    file = saved(source(more=ONE_AT_A_TIME), "job.py")
    result = dagclock(
        "why", file, "--runs", saved([listed(1, "running")]), "--at", "2999-01-01T06:00Z"
    )
    assert "max-active-runs" in result.stdout


@pytest.mark.parametrize("schedule", ['"0 */6 * * 1-5"', "timedelta(hours=7)"])
@pytest.mark.parametrize("release", ["2.11", "3.4"])
def test_the_history_of_a_story_gives_the_storys_reasons(release, schedule, saved):
    text = source(schedule, more=ONE_AT_A_TIME, tz="America/New_York")
    airflow = Airflow(release, "2025-03-05")
    airflow.deploy(text, unpause=True)
    airflow.runs_take("job", timedelta(hours=15))
    airflow.run_until("2025-03-12")
    names = {"start_date": "started_at", "end_date": "ended_at", "logical_date": "logical_date"}
    names |= {"run_after": "run_after"} if release == "3.4" else {}
    names |= {name: name for name in ("dag_id", "run_id", "state")}
    runs = saved([{new: run.as_json()[old] for new, old in names.items()} for run in airflow.runs])
    for at in ("03-06T05:00", "03-07T11:00", "03-08T12:00", "03-10T04:00", "03-10T16:00"):
        found = answer(runs, at, "--airflow", release, file=saved(text, "job.py"))
        assert tuple(found["codes"]) == airflow.why("job", f"2025-{at}Z").codes, at


def test_it_says_that_it_seeks_no_missing_runs_in_a_partitioned_dag(saved):
    keyed = source("CronPartitionTimetable('0 5 * * *', timezone='UTC')", dag_id="stock")
    file = saved(f"from airflow.sdk import CronPartitionTimetable\n{keyed}", "keyed.py")
    said = asked(SAMPLES / "3.4-cli.json", "01-04T05:00", "--airflow", "3.4", file=file).stdout
    assert "Missing runs are not looked for in a partitioned DAG." in said
    assert "Missing: " not in said
