"""What the reader or the file leaves unsaid is assumed aloud, or asked for."""

import pytest

from dagclock.explorer import options
from tests.book.books import DAG
from tests.explorer.asking import ask, columns, shown, texts, times
from tests.explorer.test_answers import DEPLOY, UNPAUSE, story

WEEKDAYS = 'schedule="0 9 * * 1-5"'
START = "start_date=datetime(2024, 12, 1)"
IN_LOCAL_TZ = "datetime(2024, 12, 1, tzinfo=LOCAL_TZ)"
PASTE = "paste the definition in place of its import"


def file(imports, *dags):
    """Each of `dags` is the arguments of one."""
    head = "from airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"
    bodies = (
        f'with DAG("dag_{index}", {arguments}, catchup=False):\n'
        '    BashOperator(task_id="a", bash_command="echo")\n'
        for index, arguments in enumerate(dags)
    )
    source = f"{head}import pendulum\nfrom datetime import datetime\n{imports}\n{''.join(bodies)}"
    return {"mode": "file", "source": source}


def codes(page):
    return texts(page, ".x-card .x-badge")


@pytest.mark.parametrize("imported", ["default_args", "*"])
@pytest.mark.parametrize(("why", "code"), [("last Saturday", "not-due"), ("yesterday 9:00", "ran")])
def test_a_start_date_that_may_be_imported_is_never_the_reason(imported, why, code):
    state = file(f"from common import {imported}", f"{WEEKDAYS}, default_args=default_args")
    page = shown(**state, why=why, version="3.4")
    assert (codes(page)[0], codes(page)[-1]) == ("assumed", code)
    assert "No start_date is given" in page.get_text()


def test_a_start_date_that_is_given_is_the_reason():
    state = file("from common import *", f"{WEEKDAYS}, {START}, default_args=default_args")
    page = shown(**state, why="2024-11-01 09:00", version="3.4")
    assert codes(page) == ["assumed", "start-date-future"]


def test_a_star_is_not_taken_to_bring_what_the_file_defines():
    imports = "from common import *\nargs = {'end_date': datetime(2025, 1, 7), **SHARED}"
    page = shown(**file(imports, f"{WEEKDAYS}, {START}, default_args=args"))
    assert "This file gets SHARED from another" in page.get_text()
    assert times(page, 3)[-1] == "01-06 09:00"


def test_leaving_out_default_args_makes_no_import_error():
    dags = f"{WEEKDAYS}, default_args=ARGS", f"{WEEKDAYS}, {START}"
    page = shown(**file("from common import ARGS", *dags))
    assert set(codes(page)) == {"unknown"}
    assert PASTE in page.get_text()


@pytest.mark.parametrize(
    "state",
    [
        file("from common import SCHEDULE", f"schedule=SCHEDULE, {START}"),
        file("from common import *", f"schedule=SCHEDULE, {START}"),
        file("import common", f"{WEEKDAYS}, start_date=common.start()"),
        file("from common import ALL", "**ALL"),
    ],
)
def test_what_cannot_be_assumed_has_a_next_step(state):
    page = shown(**state, why="yesterday")
    assert columns(page) == {}
    assert all(PASTE in card for card in texts(page, "#x-unknown .x-card"))
    assert PASTE in texts(page, ".x-advice")[-1]
    assert "cannot be told" in page.select_one(".x-day").get_text()
    assert PASTE in ask(show=story({"source": state["source"]}))["problem"]["message"]


def test_a_dag_that_imported_code_makes_has_a_next_step():
    assert PASTE in shown(**file("from common import make\nmake('a')")).get_text()


@pytest.mark.parametrize(
    "arguments",
    [
        f"start_date={IN_LOCAL_TZ}",
        f"default_args={{**ARGS, 'start_date': {IN_LOCAL_TZ}}}",
        "start_date=START",
    ],
)
def test_an_unknown_zone_is_asked_for(arguments):
    state = file("from utils import ARGS, LOCAL_TZ, START", f"{WEEKDAYS}, {arguments}")
    for start in "2025-01-09", "2025-01-09 09:00 CET":
        problem = ask(show=state | {"start": start})["problem"]
        assert problem["field"] == "start"
        assert "does not tell the DAG's zone; type it" in problem["message"]
    page = shown(**state, start="2025-01-09 asia/tokyo")
    assert times(page, 3)[0] == "01-09 00:00"
    assert "tz='Asia/Tokyo'" in page.select_one("#x-source").get_text()


def test_one_dags_zone_is_not_lent_to_another():
    known = f"{WEEKDAYS}, start_date=pendulum.datetime(2024, 12, 1, tz='Asia/Tokyo')"
    state = file("from utils import LOCAL_TZ", known, f"{WEEKDAYS}, start_date={IN_LOCAL_TZ}")
    assert "does not tell" in ask(show=state | {"start": "2025-01-09"})["problem"]["message"]
    assert times(shown(**state, start="2025-01-09 Asia/Tokyo"), 3)[0] == "01-09 00:00"


@pytest.mark.parametrize(
    ("arguments", "zone"),
    [
        (f"{WEEKDAYS}, default_args=ARGS", "UTC"),
        ("schedule=SCHEDULE, default_args=ARGS", "UTC"),
        (f"{WEEKDAYS}, start_date='soon'", "UTC"),
        (
            f"{WEEKDAYS}, default_args="
            "{'start_date': pendulum.datetime(2024, 1, 1, tz='Asia/Tokyo'), **ARGS}",
            "Asia/Tokyo",
        ),
    ],
)
def test_a_zone_that_is_assumed_is_said(arguments, zone):
    page = shown(**file("from common import ARGS, SCHEDULE", arguments), start="2025-01-09")
    assert f"zone, so it is taken to be {zone}. For another" in page.get_text()


@pytest.mark.parametrize(
    ("state", "said"),
    [
        ({"why": "2024-12-27"}, "first run is expected at Fri 2024-12-27 09:00 UTC."),
        ({"why": "last Saturday"}, "No run is expected on that day."),
        ({"why": "2025-01-07"}, "first run is at Tue 2025-01-07 09:00 UTC."),
        ({"why": "2025-01-06", "unpaused": "2025-01-08"}, "That day has no run."),
        ({"why": "yesterday", "schedule": "@daily"}, "expected at Fri 2025-01-03 00:00 UTC."),
        (
            {"why": "2024-12-26", "zone": "Pacific/Honolulu"},
            "Thu 2024-12-26 23:00 HST, which is Fri 2024-12-27 09:00 UTC.",
        ),
        (
            story({"source": DAG.replace("@daily", "0 9 * * *")}, UNPAUSE, why="2025-01-02"),
            "first run is at Thu 2025-01-02 09:00 UTC.",
        ),
    ],
)
def test_a_day_without_a_time_is_answered_as_a_whole(state, said):
    (words,) = texts(shown(**{"schedule": "0 9 * * 1-5"} | state), ".x-day .x-said")
    assert said in words


def test_a_day_keeps_the_answer_for_its_midnight():
    day, midnight = (
        shown(**story(DEPLOY, UNPAUSE, why=why)) for why in ("2025-01-02", "2025-01-02 00:00")
    )
    assert "about midnight only" in day.select_one(".x-day").extract().get_text()
    assert day == midnight


def test_too_many_runs_come_with_a_way_out_that_works(monkeypatch):
    monkeypatch.setattr(options, "MOST_SIMULATED", 100)
    state = {"schedule": "*/5 * * * *", "max_active_runs": "1", "why": "2024-12-20 19:00"}
    page = shown(**state, start="2020-01-01", runs_take="7m")
    assert texts(page, ".x-advice") == [
        'For an answer, move the start_date closer to that time, or shorten "Each run takes".'
    ]
    assert "unknown" not in codes(shown(**state, start="2024-12-20 15:00", runs_take="7m"))
    assert "unknown" not in codes(shown(**state, start="2020-01-01", runs_take="2m"))


SLOW = {"max_active_runs": "1", "version": "3.4"}


@pytest.mark.parametrize("hour", ["15", "19", "20"])
@pytest.mark.parametrize("runs_take", ["5h", "3h", "90m"])
@pytest.mark.parametrize("schedule", ["0 * * * *", "timedelta(hours=1)"])
def test_a_past_that_hangs_on_an_assumed_start_date_is_not_told(schedule, runs_take, hour):
    state = SLOW | {"schedule": schedule, "runs_take": runs_take, "why": f"2024-12-31 {hour}:00"}
    problem = ask(show=state)["problem"]
    assert problem["field"] == "why"
    assert "depend on when the first began" in problem["message"]
    assert codes(shown(**state, start="2024-12-30"))


@pytest.mark.parametrize(
    ("schedule", "runs_take", "code"),
    [("0 * * * *", "50m", "ran"), ("0 9-12 * * *", "90m", "max-active-runs")],
)
def test_slow_runs_that_catch_up_need_no_start_date(schedule, runs_take, code):
    page = shown(**SLOW, schedule=schedule, runs_take=runs_take, why="2024-12-31 10:00")
    assert codes(page)[-1] == code


def test_a_cron_that_never_ticks_gets_the_same_answer_however_long_runs_take():
    state = {"schedule": "0 0 30 2 *", "why": "2024-12-31 10:00"}
    assert codes(shown(**state, runs_take="1h")) == codes(shown(**state))


def test_a_day_that_begins_with_a_run_offers_no_later_one():
    page = shown(schedule="0 */5 * * *", why="2024-12-27", version="3.4")
    assert "2024-12-27 00:00 UTC" in page.select_one(".x-day").get_text()
    assert not page.select(".x-day button")


@pytest.mark.parametrize(("why", "is_said"), [("today", True), ("yesterday", False)])
def test_today_is_told_apart_from_the_runs_that_unpausing_makes(why, is_said):
    page = shown(schedule="@once", why=why, now="2025-01-01 06:00")
    assert ("first unpaused at the present gets a run at once" in page.get_text()) is is_said


@pytest.mark.parametrize("why", ["2025-10-26", "2025-10-26 CEST"])
def test_the_day_on_which_the_clocks_go_back_has_its_last_hour(why):
    zones = {"zone": "Europe/Berlin", "dag_zone": "Europe/Berlin"}
    page = shown(schedule="30 23 26 10 *", why=why, version="3.4", **zones)
    assert "first run is at Sun 2025-10-26 23:30 CET" in page.select_one(".x-day").get_text()


def test_the_example_of_a_time_is_in_the_readers_zone():
    problem = ask(show={"schedule": "@daily", "why": "soon"})["problem"]
    assert problem["message"].endswith("write it like 2025-01-31 09:00.")
