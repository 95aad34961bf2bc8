"""What the explorer's Python makes of each control."""

import ast
import json
import re

import pytest
from bs4 import BeautifulSoup

from dagclock import Airflow
from dagclock.book.recording import recording
from dagclock.explorer.events import CONTROLS, as_state
from dagclock.explorer.link import read_link, write_link
from dagclock.explorer.render.form import form
from dagclock.explorer.story import play_story
from dagclock.model.release import RELEASES
from tests.airflow import real
from tests.book.books import DAG, ROOT
from tests.explorer.asking import (
    BROWSER,
    MARKUP,
    ask,
    by_release,
    columns,
    shown,
    story_on,
    texts,
    times,
)

BERLIN = """\
from __future__ import annotations
import pendulum
from airflow import DAG
from airflow.operators.empty import EmptyOperator

shared = {"start_date": pendulum.datetime(2025, 1, 3, tz="Europe/Berlin")}
with DAG("early", schedule="0 6 * * *", default_args=shared, catchup=False):
    EmptyOperator(task_id="load")
with DAG("late", schedule="0 22 * * *", default_args=shared, catchup=False):
    EmptyOperator(task_id="load")
"""


def story(*events, **state):
    deploy = {"at": "2025-01-01 09:00", "do": "deploy", "source": DAG}
    rows = [deploy | event if "source" in event else event for event in events]
    return {"mode": "story", "events": json.dumps(rows), "until": "2025-01-03 12:00", **state}


DEPLOY = {"source": DAG}
UNPAUSE = {"at": "2025-01-01 10:00", "do": "unpause", "dag_id": "daily_sales"}


@pytest.mark.parametrize(
    "typed", [" 0 9 * * * ", '"0 9 * * *"', "`0 9 * * *`", "schedule_interval = '0 9 * * *',"]
)
def test_a_cron_copied_from_code_reads_as_the_cron(typed):
    assert shown(schedule=typed) == shown(schedule="0 9 * * *")


def test_start_date_and_catchup_decide_the_backlog():
    settings = {"schedule": "@daily", "start": "2025-01-01"}
    assert times(shown(**settings), 3)[0] == "01-04 00:00"
    assert times(shown(**settings, catchup="on"), 3)[0] == "01-01 00:00"
    unset = shown(**settings, catchup="unset")
    assert (times(unset, 2)[0], times(unset, 3)[0]) == ("01-02 00:00", "01-04 00:00")


def test_slow_runs_wait_for_max_active_runs():
    page = shown(
        schedule="@daily", start="2025-01-01", catchup="on", runs_take="2h", max_active_runs="2"
    )
    assert times(page, 3, "started_at")[:4] == ["01-04 12:00"] * 2 + ["01-04 14:00"] * 2
    assert "running" in page.figcaption.get_text()


def test_a_later_unpausing_is_drawn_and_is_the_reason():
    page = shown(schedule="@daily", unpaused="2025-01-07 09:00", version="3.4", why="2025-01-06")
    assert times(page, 3, "started_at")[:2] == ["01-07 09:00", "01-08 00:00"]
    assert "Paused from Sat 2025-01-04 12:00 UTC to Tue" in page.figure.svg["aria-label"]
    assert texts(page, ".x-card .x-badge") == ["paused"]


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ({"schedule": "timedelta(hours=10)", "unpaused": "2025-01-03 01:00"}, "01-04 17:00"),
        ({"schedule": "*/7 * * * *", "unpaused": "2015-01-01"}, "01-04 12:00"),
        (
            {"schedule": "5 * * * *", "unpaused": "2025-01-01", "start": "2001-01-01"},
            "01-04 12:05",
        ),
    ],
)
def test_a_dag_that_was_unpaused_earlier_lists_its_runs_from_the_present(settings, first):
    listed = times(shown(**settings, catchup="on"), 3)
    assert (listed[0], len(listed)) == (first, 8)


def test_clock_changes_count_from_the_present():
    page = shown(schedule="@daily", zone="Europe/Berlin", unpaused="2023-01-01")
    assert [text[:14] for text in texts(page, ".x-change")] == ["Sun 2025-03-30", "Sun 2025-10-26"]


def test_a_start_in_a_repeated_hour_is_the_instant_that_was_meant():
    page = shown(schedule="timedelta(hours=6)", dag_zone="europe/berlin", now="2025-10-26T00:30Z")
    assert times(page, 2, "data_interval_start")[0] == "10-26 00:30"


def test_why_before_the_present_takes_the_file_to_have_been_there():
    page = shown(mode="file", source=DAG, why="2025-01-01, 00:00:00 UTC")
    assert texts(page, ".x-card .x-badge")[-2:] == ["interval-open", "ran"]
    assert "Only the live installation can tell" in page.get_text()


def test_settings_change_each_dag_of_a_file_and_keep_its_zone():
    page = shown(mode="file", source=BERLIN, dag="late", start="2025-01-01", catchup="on")
    assert times(page, 3)[:2] == ["01-01 21:00", "01-02 21:00"]
    changed = page.select_one("#x-source").get_text()
    assert changed.startswith("from __future__")
    assert columns(shown(mode="file", source=changed, dag="late")) == columns(page)


def test_a_new_start_date_keeps_a_fixed_offset():
    source = BERLIN.replace('"Europe/Berlin"', "pendulum.FixedTimezone(7200)")
    assert times(shown(mode="file", source=source, start="2025-01-09"), 3)[0] == "01-09 04:00"


def test_a_finding_quotes_its_line_and_links_to_its_chapter():
    page = shown(mode="file", source=DAG.replace("@daily", "0 9 13 * FRI"))
    card = page.select_one(".x-card.x-warning")
    assert card.select_one(".x-place").get_text().startswith(' line 6: with DAG("daily_sales"')
    assert card.a["href"] == "05-cron.html"


@pytest.mark.xdist_group("book on Airflow")
def test_the_code_to_copy_makes_the_listed_runs_on_real_airflow():
    settings = {"dag_zone": "Asia/Tokyo", "start": "2025-01-02 06:00", "catchup": "on"}
    cases = [
        ("0 9 * * *", "", "2.11"),
        ("0 9 * * *", "", "3.4"),
        ("timedelta(hours=6)", "3.4", "3.4"),
    ]
    with recording() as simulations:
        for schedule, version, release in cases:
            page = shown(schedule=schedule, version=version, **settings)
            due = [run["run_after"] for run in by_release(page)[release]]
            airflow = Airflow(release, BROWSER["now"])
            airflow.deploy(page.select_one("#x-source").get_text(), unpause=True)
            airflow.run_until(max(due[-1], BROWSER["now"]))
            assert [run.run_after.isoformat() for run in airflow.runs[: len(due)]] == due
    played = [simulation.as_json() for simulation in simulations]
    assert list(map(real.differences, played, real.replay(played))) == [[]] * len(cases)


def test_a_story_is_played_in_time_order_on_each_version():
    page = shown(**story(UNPAUSE, DEPLOY, why="2025-01-02 00:00"))
    assert texts(story_on(page, "2.11"), "td:last-child") == ["2025-01-01", "2025-01-02"]
    assert texts(story_on(page, "3.4"), "td:last-child") == [
        "2025-01-01",
        "2025-01-02",
        "2025-01-03",
    ]
    assert texts(page, ".x-badge") == ["ran", "ran"]


def test_a_story_shows_what_one_version_refuses_or_cannot_import():
    trigger = UNPAUSE | {"do": "trigger", "logical_date": "2025-01-01"}
    old = {"source": DAG.replace("schedule=", "schedule_interval=")}
    page = shown(**story(old, UNPAUSE, trigger, trigger))
    assert texts(story_on(page, "2.11"), ".x-badge") == ["refused"]
    assert "schedule_interval" in texts(story_on(page, "3.4"), ".x-card")[0]


def test_a_story_begins_with_the_runs_that_were_on_show():
    state = {"schedule": "@daily", "version": "3.4", "runs_take": "90m", "unpaused": "2025-01-06"}
    page = shown(mode="story", version="3.4", **ask(begin_story=state)["fill"])
    listed = by_release(shown(**state))["3.4"]
    assert texts(page, "td:nth-child(3)") == [run["ds"] for run in listed]


@pytest.mark.parametrize(
    ("state", "field", "message"),
    [
        ({"schedule": "0 9 * *"}, "schedule", "The day of week field is missing."),
        ({"schedule": "0 9 1-"}, "schedule", "The day of month field is '1-', and takes 1 to 31"),
        ({"schedule": "0 24 * * *"}, "schedule", "The hour field is '24', and takes 0 to 23."),
        ({"schedule": "@dai"}, "schedule", "the presets are @hourly"),
        ({"schedule": "timedelta(hours=0)"}, "schedule", "must be longer than zero"),
        ({"schedule": "timedelta(exit())"}, "schedule", "Write a timedelta like"),
        ({"schedule": "1," * 2000}, "schedule", "limit of 2,000 characters"),
        ({"dag_zone": "Berlin"}, "dag_zone", "did you mean 'Europe/Berlin'?"),
        ({"start": "2025-13"}, "start", "is not a date and time"),
        ({"schedule": "Daily"}, "schedule", "Did you mean @daily?"),
        ({"schedule": "annually"}, "schedule", "Did you mean @yearly?"),
        ({"schedule": "Midnight"}, "schedule", "Did you mean @daily?"),
        ({"config": "catchup_by_default = maybe"}, "config", "catchup_by_default must be"),
        ({"schedule": "none"}, "schedule", "Did you mean None?"),
        ({"config": "[core]\ndefault_timezone = system"}, "config", "as in default_timezone="),
        ({"config": "[core]\nmax_active_runs_per_dag = many"}, "config", "must be a whole number"),
        ({"mode": "file", "source": DAG, "variables": "stage"}, "variables", "NAME=VALUE"),
        ({"mode": "file", "source": "import airflow", "catchup": "on"}, "catchup", "edit the file"),
        ({"runs_take": "90"}, "runs_take", "write it like 90m"),
        ({"runs_take": "5 ms"}, "runs_take", "write it like 90m"),
        ({"max_active_runs": "-1"}, "max_active_runs", "whole number from 1 to 1,000"),
        (
            {"schedule": "@continuous", "runs_take": "1s", "unpaused": "2025-01-01"},
            "unpaused",
            'limit of 10,000; move "Unpaused at"',
        ),
        ({"mode": "file", "source": DAG + "    )"}, "source", "Line 8: syntax error"),
        ({"mode": "file", "source": "#" * 2_000_001}, "source", "limit of 2,000,000"),
        (story(DEPLOY, config="catchup = True"), "config", "Unknown setting 'catchup'"),
        (story(DEPLOY, until=""), "until", "Say when the story ends."),
        (
            story({"source": DAG.replace("@daily", "* * * * *")}, UNPAUSE, until="2030-01-01"),
            "until",
            "limit of 10,000; end the story sooner",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_its_control_and_replaces_no_result(state, field, message):
    reply = ask(show={"schedule": "@daily"} | state)
    assert reply["problem"]["field"] == field
    assert message in reply["problem"]["message"]
    assert set(reply["slots"]) <= {"fields"}


@pytest.mark.parametrize(
    ("events", "row", "field", "message"),
    [
        ([UNPAUSE | {"dag_id": "sails"}, DEPLOY], 0, "dag_id", "No DAG 'sails'"),
        ([DEPLOY, UNPAUSE | {"at": "noon"}], 1, "at", "is not a date"),
        ([DEPLOY, UNPAUSE | {"at": "2026-01-01"}], 1, "at", "after the end of the story"),
        ([DEPLOY, UNPAUSE | {"do": "clear", "logical_date": ""}], 1, "logical_date", "Fill"),
        (
            [DEPLOY, {"at": "2025-01-02", "do": "pool", "name": "p", "slots": "x"}],
            1,
            "slots",
            "whole",
        ),
        (
            [DEPLOY, UNPAUSE | {"do": "task_takes", "task_id": "lod", "seconds": "1h"}],
            1,
            "task_id",
            "lod",
        ),
        ([{"source": DAG + ")"}, UNPAUSE], 0, "source", "line 8: syntax error"),
        ([{"source": DAG.replace('"@daily"', "input()")}], 0, "source", "Only running the file"),
    ],
)
def test_a_bad_event_names_its_row(events, row, field, message):
    problem = ask(show=story(*events))["problem"]
    assert (problem["event"], problem["field"]) == (row, field)
    assert message in problem["message"]


def test_a_bad_why_leaves_the_other_results():
    reply = ask(show={"schedule": "@daily", "why": "soon"})
    assert (reply["problem"]["field"], reply["slots"]["why"]) == ("why", "")
    assert "Next runs" in reply["slots"]["results"]


@pytest.mark.parametrize(
    "state",
    [
        {"mode": "file", "source": BERLIN.replace("late", MARKUP), "dag": MARKUP, "catchup": "on"},
        {"mode": "file", "source": DAG.replace("@daily", f"0 0 * {MARKUP}")},
        {"mode": "file", "source": DAG.replace('"@daily"', f"f('{MARKUP}')")},
        story({"source": DAG.replace("daily_sales", MARKUP)}),
        story(DEPLOY, {"at": "2025-01-02", "do": "asset_event", "uri": MARKUP}),
    ],
)
def test_markup_stays_text(state):
    page = shown(**state, why="2025-01-02")
    assert MARKUP in page.get_text()
    assert page.select("img, [onerror]") == []


def test_a_pasted_file_is_never_run(tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')\n{DAG}"
    assert columns(shown(mode="file", source=source))
    ask(show=story({"source": source}))
    assert list(tmp_path.iterdir()) == []


def test_typed_text_reaches_the_code_to_copy_only_as_a_string():
    typed = "0\t9 * * *"
    (call, *_) = (
        node
        for node in ast.walk(ast.parse(shown(schedule=typed).select_one("#x-source").get_text()))
        if isinstance(node, ast.keyword) and node.arg == "schedule"
    )
    assert ast.literal_eval(call.value) == typed


@pytest.mark.parametrize("unpaused", ["", "2025-01-02"])
def test_a_long_list_is_whole_and_its_first_runs_are_drawn(unpaused):
    page = shown(
        schedule="@daily", count="128", version="3.4", start="2025-01-01", unpaused=unpaused
    )
    assert len(times(page, 3)) == 128
    assert ("32 to come" if unpaused else "next 32 runs") in page.get_text(" ")


def test_releases_that_are_alike_are_shown_once():
    every = ",".join(RELEASES)
    labels = ["Airflow 2.10 and 2.11", "Airflow 3.0 to 3.4"]
    assert list(columns(shown(schedule="@daily", version=every))) == labels
    page = shown(**story(DEPLOY, UNPAUSE, version=every))
    assert texts(page, "h2")[1:] == [f"Runs on {label}" for label in labels]
    assert all(f"{label} · daily_sales" in page.svg["aria-label"] for label in labels)


@pytest.mark.parametrize(
    "source", ["import airflow", DAG.replace('"@daily"', "input()"), DAG + "1/0"]
)
def test_an_answer_without_runs_names_its_release_too(source):
    assert "Airflow 3.1" in shown(mode="file", source=source, version="3.1").get_text()


@pytest.mark.parametrize(
    ("schedule", "why", "code"),
    [
        ("0 9 * * 1-5", "2024-12-28 09:00", "not-due"),
        ("0 9 * * 2", "last Tuesday 9:00", "ran"),
        ("0 9 * * 2", "last wed 9am", "not-due"),
        ("0 9 * * 1-5", "2019-12-27 09:00", "ran"),
        ("@yearly", "2021-01-01", "ran"),
        ("timedelta(hours=10)", "2025-01-03 16:00", "ran"),
        ("timedelta(hours=10)", "2025-01-03 17:00", "not-due"),
    ],
)
def test_a_question_about_the_past_does_not_blame_a_start_date_that_nobody_gave(
    schedule, why, code
):
    page = shown(schedule=schedule, why=why, version="3.4", catchup="on")
    assert texts(page, ".x-card .x-badge")[-1] == code
    assert "No start_date is given" in page.get_text()


@pytest.mark.parametrize("mode", [{"schedule": "@daily"}, {"mode": "file", "source": DAG}])
def test_a_question_about_the_past_heeds_how_long_runs_take(mode):
    slow = {"runs_take": "30h", "max_active_runs": "1", "start": "2025-01-01", "version": "3.4"}
    page = shown(**mode, **slow, why="2025-01-02")
    assert texts(page, ".x-card .x-badge")[-1] == "max-active-runs"
    assert "each run took 1 day and 6 hours" in page.get_text()


@pytest.mark.parametrize("name", ["start", "now", "unpaused"])
def test_a_skipped_time_is_taken_as_airflow_takes_it_and_that_is_said(name):
    zones = {"zone": "Europe/Berlin", "dag_zone": "Europe/Berlin"}
    page = shown(schedule="@daily", **zones, **{name: "2025-03-30 02:30"})
    assert "02:30, so it is taken as Sun 2025-03-30 03:30 CEST." in page.get_text()


COMMON = DAG.replace(
    "with DAG", 'COMMON = {"catchup": False, "max_active_runs": 3}\nwith DAG'
).replace("1)):", "1), **COMMON):")


@pytest.mark.parametrize(
    "source",
    [
        COMMON,
        COMMON.replace("**COMMON", '**{"tags": []}, **COMMON'),
        COMMON.replace("start_date=datetime(2025, 1, 1), ", "").replace(
            '{"catchup"', '{"default_args": {"start_date": datetime(2025, 1, 3)}, "catchup"'
        ),
    ],
)
def test_settings_override_those_that_a_dag_gets_from_a_dict(source):
    settings = {"catchup": "on", "max_active_runs": "1", "start": "2024-12-30", "runs_take": "1h"}
    page = shown(mode="file", source=source, **settings)
    assert times(page, 3)[:2] == ["12-30 00:00", "12-31 00:00"]
    assert times(page, 3, "started_at")[:2] == ["01-04 12:00", "01-04 13:00"]


def importing(defaults):
    given = DAG.replace("1)):", f"1), default_args={defaults}):")
    return f"import shop\nfrom shop.defaults import ARGS\nMINE = dict(ARGS, owner='me')\n{given}"


@pytest.mark.parametrize(
    "defaults",
    ["ARGS", "MINE", "shop.defaults('me')", "{**ARGS, 'retries': 1}", "ARGS.copy() | {}"],
)
def test_imported_default_args_are_answered_under_a_stated_assumption(defaults):
    page = shown(mode="file", source=importing(defaults))
    assert columns(page) == columns(shown(mode="file", source=DAG))
    assert "assumes that nothing there bears on scheduling" in texts(page, ".x-card")[0]


def test_what_is_written_beside_imported_default_args_still_counts():
    page = shown(mode="file", source=importing("{**ARGS, 'end_date': datetime(2025, 1, 5)}"))
    assert times(page, 3) == ["01-04 00:00", "01-05 00:00"]


def test_a_start_date_that_may_be_imported_is_assumed_and_is_no_error():
    source = importing("ARGS").replace("start_date=datetime(2025, 1, 1), ", "")
    page = shown(mode="file", source=source)
    assert "taken to be Sat 2025-01-04 12:00 UTC" in texts(page, ".x-card")[0]
    assert page.select(".x-error") == []
    assert times(shown(mode="file", source=source, start="2025-01-09"), 3)[0] == "01-09 00:00"


def test_a_schedule_that_may_be_imported_is_not_assumed_away():
    source = "from shop import COMMON\n" + DAG.replace('schedule="@daily", ', "").replace(
        "1)):", "1), **COMMON):"
    )
    page = shown(mode="file", source=source)
    assert (columns(page), texts(page, ".x-card .x-badge")[0]) == ({}, "unknown")


def test_partition_keys_are_listed():
    source = "from airflow.sdk import CronPartitionTimetable\n" + DAG.replace(
        '"@daily"', 'CronPartitionTimetable("0 0 * * *", timezone="UTC")'
    )
    runs = by_release(shown(mode="file", source=source, version="3.4"))["3.4"]
    assert runs[1]["partition_key"] == "2025-01-05T00:00:00"


def test_a_story_names_what_is_not_simulated():
    source = DAG.replace(
        'EmptyOperator(task_id="load")', 'EmptyOperator.partial(task_id="a").expand(doc=["a"])'
    )
    page = shown(**story({"source": source}, version="3.4"))
    assert texts(page, ".x-badge") == ["not simulated"]
    assert "daily_sales, line 7" in texts(page, ".x-card")[0]


def test_the_form_has_a_control_for_each_field_of_each_event():
    page = BeautifulSoup(form({}).replace("template", "div"), "html.parser")
    held = {
        (action, holder.select_one("[data-key]")["data-key"])
        for holder in page.select("[data-actions]")
        for action in holder["data-actions"].split()
    }
    assert held == {(action, key) for action, keys in CONTROLS.items() for key in keys}
    assert {each["value"] for each in page.select("[data-key=do] option")} == set(CONTROLS)


@pytest.mark.parametrize("name", ["label_reprint", "picking_datasets", "daily_sales"])
def test_no_message_names_an_option_of_the_command_line(name):
    source = (ROOT / "book" / "dags" / f"{name}.py").read_text()
    for variant in (
        source,
        "import os\n" + source.replace("schedule=", "schedule=os.getenv('A') or "),
    ):
        text = shown(mode="file", source=variant, why="2025-01-02").get_text()
        assert not re.search(r"--(airflow|config|var|env|tz|now|at|dag)\b", text)


def test_a_scenario_keeps_its_variables_and_the_modules_of_a_folder(tmp_path):
    (tmp_path / "shop.py").write_text(
        "from airflow.models import Variable\nWHEN = Variable.get('when')\n"
    )
    (tmp_path / "sales.py").write_text("from shop import WHEN\n" + DAG.replace('"@daily"', "WHEN"))
    airflow = Airflow("3.1", "2025-01-01", variables={"when": "0 6 * * *"})
    airflow.deploy(tmp_path, unpause=True)
    airflow.run_until("2025-01-03")
    state = read_link(write_link(as_state(airflow.scenario)))
    assert play_story(state)["3.1"].runs == airflow.runs != []
    problem = ask(show=vars(state) | {"variables": ""})["problem"]
    assert "give when a value under Variables" in problem["message"]
