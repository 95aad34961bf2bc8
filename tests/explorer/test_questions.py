"""What readers come to ask, in Chromium. test_answers.py has the other cases of each kind."""

import pytest
from playwright.sync_api import expect

from dagclock.explorer.link import read_link
from tests.book.books import DAG
from tests.explorer.asking import columns, texts, times
from tests.explorer.browsing import choose, control, enter, follow, soup
from tests.explorer.serving import settle
from tests.explorer.test_answers import COMMON, importing
from tests.explorer.test_links import SCHEDULE

pytestmark = pytest.mark.xdist_group("explorer")


def reasons(page):
    return texts(soup(page), "#x-why .x-badge")


def add_event(page, action, **values):
    page.get_by_role("button", name="Add an event").click()
    row = page.locator("#x-events > li").last
    row.get_by_label("What happens").select_option(action)
    for key, value in values.items():
        box = row.locator(f"[data-key={key}]:visible")
        box.select_option(value) if key == "state" else box.fill(value)
    settle(page)
    expect(page.locator("#x-problem")).to_be_hidden()


def test_the_headers_release_is_followed_but_does_not_change_a_shared_link(page):
    picker = page.get_by_label("Your Airflow release")
    picker.select_option("3.1")
    settle(page)
    assert list(columns(soup(page))) == ["Airflow 3.1"]
    page.get_by_label("3.2", exact=True).check()
    settle(page)
    assert list(columns(soup(page))) == ["Airflow 3.1 and 3.2"]
    assert read_link(page.url.partition("#")[2]).version == "3.1,3.2"
    follow(page, SCHEDULE)
    assert list(columns(soup(page))) == ["Airflow 3.3"]
    picker.select_option("")
    settle(page)
    assert list(columns(soup(page))) == ["Airflow 2.11", "Airflow 3.4"]


def test_last_saturday_was_not_due_and_a_slow_run_was_in_the_way(page):
    enter(page, schedule="0 9 * * 1-5", why="last Saturday 9:00")
    expect(page.locator("#x-why")).to_contain_text("At Sat 2024-12-28 09:00")
    assert reasons(page) == ["interval-open", "not-due"]  # On 2.11, Friday's run comes on Monday.
    enter(page, runs_take="30h", max_active_runs="1", why="2025-01-02 09:00")
    assert set(reasons(page)) == {"max-active-runs"}


def test_a_day_leads_to_its_run(page):
    enter(page, schedule="0 9 * * 1-5", why="yesterday")
    expect(page.locator(".x-day")).to_contain_text("first run is expected at Fri 2025-01-03 09:00")
    page.get_by_role("button", name="Ask about Fri 2025-01-03 09:00 UTC").click()
    settle(page)
    assert reasons(page) == ["ran", "ran"]


def test_a_time_that_the_clocks_skip_is_answered(page):
    zones = {"zone": "Europe/Berlin", "dag_zone": "Europe/Berlin"}
    enter(page, schedule="30 2 * * *", why="2025-03-30 02:30", **zones)
    expect(page.locator("#x-why")).to_contain_text("At Sun 2025-03-30 03:30 CEST")
    assert "ran" in reasons(page)


def test_a_backlogs_start_has_its_year(page):
    control(page, "catchup").select_option("True")
    enter(page, start="2022-01-20")
    expect(page.locator(".x-late").first).to_have_text("starts 2025-01-04 12:00")


def test_a_preset_without_its_sign_is_suggested(page):
    enter(page, schedule="daily")
    expect(page.get_by_role("alert")).to_have_text("Did you mean @daily?")


def test_a_real_airflow_cfg_is_read_and_its_secrets_stay_out_of_the_address(page):
    comments = "# What this setting is for.\n" * 3000
    config = f"[core]\n{comments}fernet_key = hush\n[scheduler]\ncreate_cron_data_intervals = True"
    control(page, "config").evaluate("(box, text) => { box.value = text; }", config)
    enter(page, schedule="0 0 * * *")
    assert list(columns(soup(page))) == ["Airflow 2.11 and 3.4"]
    assert read_link(page.url.partition("#")[2]).config == "create_cron_data_intervals = True"


def test_catchup_can_be_set_on_a_dag_whose_arguments_come_from_a_dict(page):
    choose(page, "DAG file")
    control(page, "catchup").select_option("True")
    enter(page, source=COMMON)
    assert times(soup(page), 3)[0] == "01-01 00:00"


def test_what_a_file_gets_from_elsewhere_is_assumed_or_asked_for(page):
    choose(page, "DAG file")
    source = importing("ARGS").replace('"@daily"', 'Variable.get("when")')
    enter(page, source=f"from airflow.models import Variable\n{source}")
    expect(page.locator(".x-card").first).to_contain_text("This file gets ARGS from another")
    page.get_by_role("button", name="Give when a value").click()
    page.keyboard.type("0 6 * * *")
    settle(page)
    assert times(soup(page), 3)[0] == "01-04 06:00"


def test_a_syntax_errors_line_can_be_found_in_the_box(page):
    choose(page, "DAG file")
    enter(page, source="\n" * 200 + DAG + "    )")
    expect(page.get_by_role("alert")).to_contain_text("Line 208")
    control(page, "source").evaluate("(box) => { box.scrollTop = box.scrollHeight; }")
    page.wait_for_function(
        "document.querySelector('.x-numbers').dataset.lines.endsWith('207\\n208')"
    )
    expect(page.locator(".x-numbers:visible")).to_have_count(1)
    numbers = page.locator(".x-numbers:visible").bounding_box()
    assert numbers["height"] > 100
    assert numbers["y"] + numbers["height"] <= page.get_by_role("alert").bounding_box()["y"]


def test_the_story_follows_the_schedule_until_it_is_edited_and_then_asks(page):
    def reschedule(schedule):
        choose(page, "Schedule")
        enter(page, schedule=schedule)
        choose(page, "Story")

    said, restart = page.locator("#x-runs-0 .x-said"), page.locator("#x-restart")
    choose(page, "Story")
    reschedule("5 4 * * *")
    expect(said).to_contain_text("04:05")
    expect(restart).to_be_hidden()
    add_event(page, "trigger")
    reschedule("6 4 * * *")
    expect(said).to_contain_text("04:05")
    restart.click()
    settle(page)
    expect(said).to_contain_text("04:06")
    expect(restart).to_be_hidden()


def test_a_story_about_tasks_opens_its_runs(page):
    follow(page, "schedule=@daily&now=2025-01-04T12:00Z&zone=UTC&version=3.4&v=1")
    choose(page, "Story")
    figure, states = page.locator("#x-timeline svg").first, page.locator("#x-runs-0 td:last-child")
    assert "Task work" not in figure.get_attribute("aria-label")
    add_event(page, "task_takes", task_id="work", seconds="2h", state="fail")
    assert "Task work: failed" in figure.get_attribute("aria-label")
    add_event(page, "mark", at="2025-01-05 09:00", logical_date="2025-01-05", task_id="work")
    assert "Task work: success, at Sun 2025-01-05" in figure.get_attribute("aria-label")
    run_id = page.locator("#x-names-run_id option").nth(1).get_attribute("value")
    add_event(page, "pool", at="2025-01-06 09:00", name="default_pool", slots="0")
    add_event(page, "clear", run_id=run_id, task_id="work")
    assert "waits for a larger pool default_pool" in figure.get_attribute("aria-label")
    add_event(page, "drain")
    expect(states).to_have_text(["failed", "running"])
