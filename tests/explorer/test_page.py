"""The page in Chromium, with every other host blocked. Python loads once for most of these."""

import json
import re
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from dagclock.book.explorer import runtime
from dagclock.cli import main
from dagclock.explorer.link import read_link, write_link
from dagclock.explorer.state import FormState
from tests.book.books import DAG, ROOT
from tests.explorer.asking import MARKUP, by_release, columns, texts
from tests.explorer.browsing import (
    DAILY,
    NOW,
    answers,
    choose,
    control,
    copied,
    enter,
    follow,
    guarded,
    paste,
    soup,
)
from tests.explorer.serving import explorer_book, serving, settle
from tests.explorer.test_answers import BERLIN
from tests.explorer.test_links import FILE, SCHEDULE, STORY
from tests.site.test_pages import serious_violations

pytestmark = pytest.mark.xdist_group("explorer")
VALUES = "(controls) => controls.map((each) => each.value)"
CONFIG = "[core]\nfernet_key = hush\nmax_active_runs_per_dag = 2"


def assert_shows_what_the_command_prints(page, what, zone):
    arguments = ["explain", what, "--tz", zone, "--now", NOW, "--json"]
    arguments += ["--airflow", "2.11", "--airflow", "3.4"]
    printed = json.loads(CliRunner().invoke(main, arguments).stdout)["dags"]
    for index, dag in enumerate(printed):
        if len(printed) > 1:
            page.click(f"#x-dag-{index}")
            settle(page)
        shown = soup(page)
        assert texts(shown, ".x-words")[0].startswith(dag["description"])
        assert texts(shown, "fieldset:not([hidden]) .x-fields span, .x-named + ul span") == [
            field["meaning"] for field in dag["fields"]
        ]
        runs = {name: runs for name, runs in dag["runs"].items() if runs}
        assert_same_runs(by_release(shown), runs)
        assert_same_runs(columns(shown, "timetables"), dag["timetables"])
        assert texts(shown, ".x-message") == [finding["message"] for finding in dag["findings"]]
        assert [link["href"] for link in shown.select("#x-findings a")] == [
            f"{finding['page']}.html" for finding in dag["findings"]
        ]
        assert len(shown.select("#x-unknown .x-card")) == len(dag["unknown"])
        assert set(texts(shown, "#x-runs .x-said span")) == {
            unpause["message"] for unpause in dag["unpause"].values() if unpause
        }
        if dag["fields"] and runs:
            changes = dag["clock_changes"]
            assert texts(shown, ".x-change") == [change["message"] for change in changes]
            assert set(texts(shown, "#x-clocks .x-said span")) == {
                effect["message"] for change in changes for effect in change["effects"].values()
            }


def assert_same_runs(shown, printed):
    assert shown.keys() == printed.keys()
    for heading, runs in shown.items():
        for run, expected in zip(runs, printed[heading], strict=True):
            assert {key: expected.get(key, value) for key, value in run.items()} == run


@pytest.mark.parametrize(
    ("schedule", "zone"),
    [
        ("@daily", "UTC"),
        ("@once", "UTC"),
        ("@continuous", "UTC"),
        ("30 2 * * *", "America/New_York"),
        ("15 2 * * SUN", "Australia/Lord_Howe"),
        ("0 0 * * *", "America/Santiago"),
        ("*/7 9-17 * * 1-5", "Europe/Berlin"),
        ("0 9 13 * FRI", "Asia/Kathmandu"),
        ("0 6 L * *", "Australia/Sydney"),
        ("0 13 * * 5#2", "America/Havana"),
        ("0 0 30 2 *", "UTC"),
        ("* * * * * */20", "UTC"),
    ],
)
def test_a_schedule_gives_what_dagclock_explain_gives(page, schedule, zone):
    enter(page, schedule=schedule, dag_zone=zone, zone=zone)
    assert_shows_what_the_command_prints(page, schedule, zone)


def test_what_python_imports_only_when_a_file_needs_it_is_there(page):
    source = """import pendulum
from datetime import datetime
from airflow import DAG
start = datetime.strptime("2024-03-01", "%Y-%m-%d")
dag = DAG(pendulum.instance(start).format("MMMM"), schedule="@daily", start_date=start)
"""
    choose(page, "DAG file")
    enter(page, source=source, config=CONFIG)
    expect(page.locator(".x-named b")).to_have_text("March")


def test_dag_files_of_the_book_give_what_dagclock_explain_gives(page):
    page.get_by_label("DAG file", exact=True).check()
    enter(page, zone="Europe/London")
    files = sorted((ROOT / "book" / "dags").glob("*.py"))[::4]
    assert files
    for file in files:
        enter(page, source=file.read_text())
        assert_shows_what_the_command_prints(page, str(file), "Europe/London")


def test_it_starts_from_the_browsers_zone_and_clock_and_pins_them_in_the_link(page):
    before = datetime.now(UTC).replace(second=0, microsecond=0)
    enter(page, zone="", now="")
    state = read_link(page.url.partition("#")[2])
    assert state.zone == "Asia/Tokyo"
    assert before <= datetime.fromisoformat(state.now) <= datetime.now(UTC)
    expect(page.locator("#x-runs tbody th").first).to_contain_text("09:00 JST")


@pytest.mark.parametrize("link", [SCHEDULE, FILE, STORY], ids=["schedule", "file", "story"])
def test_links_round_trip(page, link):
    follow(page, link)
    enter(page, why="2025-01-04 00:00", zone="Asia/Dubai")
    expected, address = answers(page), page.url
    page.get_by_role("button", name="Copy link").click()
    assert copied(page) == address
    changed = {"why": "2025-01-04 00:00", "zone": "Asia/Dubai"}
    assert vars(read_link(address.partition("#")[2])) == vars(read_link(link)) | changed
    follow(page, DAILY)
    assert answers(page) != expected
    follow(page, address.partition("#")[2])
    assert answers(page) == expected


def test_a_damaged_link_gives_a_message_and_leaves_the_form_alone(page):
    enter(page, schedule="5 4 * * *", runs_take="1h")
    before = answers(page)
    follow(page, FILE[:-40])
    expect(page.get_by_role("alert")).to_contain_text("This link cannot be opened")
    expect(control(page, "schedule")).to_have_value("5 4 * * *")
    assert answers(page) == before


def test_a_half_typed_cron_names_its_field_and_keeps_the_last_result(page):
    good = columns(soup(page))
    enter(page, schedule="0 9 1- * *")
    expect(page.get_by_role("alert")).to_contain_text("The day of month field is '1-'")
    expect(control(page, "schedule")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_text("the last good result")).to_be_visible()
    assert columns(soup(page)) == good
    enter(page, schedule="0 9 1-5 * *")
    expect(page.locator("#x-problem")).to_be_hidden()
    expect(page.get_by_text("the last good result")).to_be_hidden()


def test_markup_stays_text(page):
    source = BERLIN.replace("late", MARKUP)
    follow(page, write_link(FormState(mode="file", source=source, dag=MARKUP, why="2025-01-02")))
    expect(page.locator(".x-named b")).to_have_text(MARKUP)
    enter(page, start=MARKUP)
    expect(page.get_by_role("alert")).to_contain_text(MARKUP)
    expect(page.locator("#explorer img")).to_have_count(0)


def test_it_works_by_keyboard(page):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            settle(page)

    page.get_by_role("button", name="Copy link").focus()
    tab_to("[value='@weekly']")
    press("Enter")
    expect(page.locator(".x-words")).to_contain_text("Sunday")
    tab_to("[name=version]")
    press("Space")
    tab_to("#x-more")
    press("Enter", "Enter")
    assert len(by_release(soup(page))["2.10"]) == 128
    tab_to("[name=why]")
    page.keyboard.type("2025-01-05\n")
    expect(page.locator("#x-why .x-badge")).to_have_text(["interval-open", "ran"])
    tab_to("#x-copy-code")
    press("Space")
    assert 'schedule="@weekly"' in copied(page)


def test_going_to_the_findings_keeps_the_link(page):
    page.click("#x-verdict")
    expect(page.locator("#x-findings")).to_be_in_viewport()
    expect(page).to_have_url(re.compile(f"#{DAILY}$"))


def test_a_file_pasted_in_place_of_a_schedule_is_read_as_a_file(page):
    paste(page, "schedule", DAG)
    expect(page.locator(".x-named b")).to_have_text("daily_sales")


def test_a_schedule_becomes_a_story_whose_events_can_be_changed(page):
    page.get_by_label("Story", exact=True).check()
    settle(page)
    runs = page.locator("#x-runs-1 tbody tr")
    expect(runs).to_have_count(9)
    page.get_by_role("button", name="Add an event").click()
    added = page.locator("#x-events > li").last
    added.get_by_label("What happens").select_option("Pause")
    added.get_by_label("When").fill("2025-01-06 12:00")
    expect(runs).to_have_count(2)
    added.get_by_label("DAG", exact=True).fill("other")
    expect(added.get_by_role("alert")).to_contain_text("No DAG 'other'")
    added.get_by_label("Remove event").click()
    expect(runs).to_have_count(9)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#" * 2_000_001, "over the limit"),
        ("x = " + "-" * 100_000 + "1", "nested too deeply"),
    ],
    ids=["long", "deep"],
)
def test_a_huge_file_is_refused(page, source, message):
    page.get_by_label("DAG file", exact=True).check()
    enter(page, source="")
    paste(page, "source", source)
    expect(page.get_by_role("alert")).to_contain_text(message)
    enter(page, source=DAG)
    expect(page.locator(".x-named b")).to_have_text("daily_sales")


def test_work_that_never_ends_is_stopped_and_the_page_lives_on(page):
    (worker,) = page.workers
    worker.evaluate("void (self.postMessage = () => { for (;;); })")
    enter(page, schedule="@hourly")
    expect(page.get_by_role("alert")).to_contain_text("stopped after 10 seconds")
    enter(page, schedule="@yearly")
    expect(page.locator(".x-words")).to_contain_text("January")


@pytest.mark.parametrize("link", [SCHEDULE, FILE, STORY], ids=["schedule", "file", "story"])
@pytest.mark.parametrize(("theme", "width"), [("light", 320), ("dark", 1280)])
def test_each_view_is_accessible_and_fits(page, link, theme, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("(theme) => { document.documentElement.dataset.theme = theme; }", theme)
    follow(page, link)
    enter(page, why="2025-01-04")
    enter(page, zone="Nowhere")
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    clipped = "(tables) => tables.filter((t) => t.scrollWidth > t.clientWidth + 1).length"
    assert page.eval_on_selector_all(".x-table", clipped) == 0


def test_the_download_is_small_and_nothing_typed_is_sent(page, server):
    asked = len(server.requests)
    enter(page, schedule="1 2 3 4 5")
    control(page, "schedule").press("Enter")
    settle(page)
    assert server.requests[asked:] == []
    assert any(file.suffix == ".wasm" for file in server.files)
    assert server.compressed_bytes() < 7_690_000


def test_a_chapters_link_opens_around_what_is_typed_and_a_reload_loses_nothing(browser, server):
    with guarded(browser, server) as page:
        asked, held = len(server.requests), []
        page.goto(server.url("one"), wait_until="networkidle")
        assert [path for path in server.requests[asked:] if "explorer" in path] == []
        in_the_book = page.locator(".dagclock-runs td:last-child").all_inner_texts()
        page.get_by_label("Your Airflow release").select_option("3.1")
        page.context.route("**/packages.zlib*", lambda route: held.append(route), times=1)
        page.get_by_role("link", name="Change this example").click()
        expect(page.locator("#explorer")).to_have_attribute("aria-busy", "true")
        expect(page.get_by_role("status")).to_contain_text("Loading Python")
        control(page, "why").fill("2025-01-01")
        page.get_by_role("button", name="Copy link").click()
        while not held:
            page.wait_for_timeout(50)
        held[0].continue_()
        settle(page)
        assert page.locator("#x-runs-0 td:last-child").all_inner_texts() == in_the_book
        assert texts(soup(page), "h2")[1:3] == ["Runs on Airflow 2.11", "Runs on Airflow 3.1"]
        assert texts(soup(page), "#x-why .x-badge") == ["interval-open", "ran"]
        state = read_link(copied(page).partition("#")[2])
        assert (state.mode, state.version, state.why) == ("story", "2.11,3.1", "2025-01-01")

        events = page.locator("#x-events input:visible").evaluate_all(VALUES)
        choose(page, "DAG file")
        enter(page, source=BERLIN, max_active_runs="3")
        choose(page, "Schedule")
        enter(page, schedule="5 4 * * *", config=CONFIG)
        page.reload()
        settle(page)
        expect(page.locator(".x-words")).to_contain_text("04:05")
        expect(control(page, "config")).to_have_value(CONFIG)
        expect(control(page, "max_active_runs")).to_have_value("")
        choose(page, "DAG file")
        expect(control(page, "source")).to_have_value(BERLIN)
        expect(control(page, "max_active_runs")).to_have_value("3")
        choose(page, "Story")
        assert page.locator("#x-events input:visible").evaluate_all(VALUES) == events


def test_without_npm_the_page_loads_the_same_pyodide_from_the_cdn(
    browser, small_book, tmp_path, monkeypatch, capsys
):
    (copy,) = (small_book.site / "_static" / "explorer").glob("pyodide-*")
    served = runtime.user_cache_path("dagclock") / copy.name  # With its own standard library.
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(runtime, "user_cache_path", lambda *_, **__: tmp_path)
    bare = explorer_book(tmp_path / "book")
    monkeypatch.undo()
    assert capsys.readouterr().err == (
        "npm was not found, so the explorer will load Pyodide from its CDN.\n"
    )
    cdn = f"https://cdn.jsdelivr.net/pyodide/v{served.name.removeprefix('pyodide-')}/full/"

    def stand_in(route):
        file = served / route.request.url.removeprefix(cdn)
        route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})

    with serving(bare.site) as server, guarded(browser, server) as page:
        page.context.route(f"{cdn}*", stand_in)
        page.add_init_script("localStorage.setItem('dagclock-release', '3.1')")
        page.goto(server.url())
        # This is typed long before Python is there.
        enter(page, schedule="@yearly")
        expect(page.locator(".x-words")).to_contain_text("January")
        assert list(columns(soup(page))) == ["Airflow 3.1"]


def test_if_python_cannot_load_the_page_says_so_and_keeps_its_first_view(browser, server):
    with guarded(browser, server) as page:
        page.context.route("**/pyodide.mjs", lambda route: route.abort())
        page.goto(server.url())
        settle(page)
        expect(page.get_by_role("status")).to_contain_text("Python could not be loaded")
        assert len(by_release(soup(page))["3.4"]) == 8


def test_from_a_file_the_first_view_is_there_and_the_page_says_to_run_make_serve(
    browser, small_book
):
    with browser.new_page() as page:
        page.goto((small_book.site / "book" / "explorer.html").as_uri())
        expect(page.get_by_role("status")).to_contain_text("make serve")
        expect(page.locator(".x-words")).to_have_text("At 09:00 on Monday to Friday (UTC).")
        expect(page.locator("figure > svg")).to_be_visible()
