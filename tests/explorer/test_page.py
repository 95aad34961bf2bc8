"""The page in Chromium, with every other host blocked. Python loads once for most of these."""

import json
import re
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from playwright.sync_api import expect

from dagclock.book.explorer import runtime
from dagclock.cli import main
from dagclock.explorer.link import read_link, write_link
from dagclock.explorer.state import State
from dagclock.model.release import STORED
from tests.book.books import DAG, ROOT
from tests.explorer.asking import MARKUP, columns, texts
from tests.explorer.serving import explorer_book, serving, settle
from tests.explorer.test_answers import BERLIN
from tests.explorer.test_links import FILE, SCHEDULE, STORY
from tests.site.test_pages import serious_violations

pytestmark = pytest.mark.xdist_group("explorer")

NOW = "2025-01-04T12:00Z"
DAILY = write_link(State(schedule="@daily", now=NOW, zone="UTC"))


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return explorer_book(tmp_path_factory.mktemp("explorer"))


@pytest.fixture(scope="module")
def server(book):
    with serving(book.site) as server:
        yield server


@contextmanager
def guarded(browser, server):
    """A page that must neither raise an error, show a dialog nor ask anything of another host."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    clipboard = ["clipboard-read", "clipboard-write"]
    with browser.new_context(timezone_id="Asia/Tokyo", permissions=clipboard) as context:
        context.route(re.compile(f"^(?!{re.escape(server.origin)}/)"), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert faults == []


@pytest.fixture(scope="module")
def loaded(browser, server):
    with guarded(browser, server) as page:
        page.goto(server.url())
        settle(page)
        yield page


@pytest.fixture
def page(loaded):
    loaded.set_viewport_size({"width": 1280, "height": 800})
    follow(loaded, DAILY)
    return loaded


def follow(page, link):
    page.evaluate(
        """(link) => new Promise((done) => {
            history.replaceState(null, "", "#");
            addEventListener("hashchange", done, { once: true });
            location.hash = link;
        })""",
        link,
    )
    settle(page)


def control(page, name):
    return page.locator(f"[name={name}]:enabled")


def enter(page, **values):
    for name, value in values.items():
        control(page, name).fill(value)
    settle(page)


def paste(page, name, text):
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    control(page, name).press("ControlOrMeta+V")
    settle(page)


def soup(page):
    return BeautifulSoup(page.inner_html(".x-columns"), "html.parser")


def answers(page):
    return page.locator("[data-slot]:visible").all_inner_texts()


def assert_shows_what_the_command_prints(page, what, zone):
    arguments = ["explain", what, "--tz", zone, "--now", NOW, "--json"]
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
        runs = {str(STORED[int(major)]): runs for major, runs in dag["runs"].items() if runs}
        assert_same_runs(columns(shown), runs)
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
    assert list(shown) == list(printed)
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
    assert page.evaluate("navigator.clipboard.readText()") == address
    changed = {"why": "2025-01-04 00:00", "zone": "Asia/Dubai"}
    assert vars(read_link(address.partition("#")[2])) == vars(read_link(link)) | changed
    follow(page, DAILY)
    assert answers(page) != expected
    follow(page, address.partition("#")[2])
    assert answers(page) == expected


def test_a_damaged_link_gives_a_message(page):
    follow(page, FILE[:-40])
    expect(page.get_by_role("alert")).to_contain_text("This link cannot be opened")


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
    follow(page, write_link(State(mode="file", source=source, dag=MARKUP, why="2025-01-02")))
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
    press("ArrowRight", "ArrowRight")
    tab_to("#x-more")
    press("Enter", "Enter")
    assert {name: len(runs) for name, runs in columns(soup(page)).items()} == {str(STORED[3]): 128}
    tab_to("[name=why]")
    page.keyboard.type("2025-01-05\n")
    expect(page.locator("#x-why .x-badge")).to_have_text("ran", timeout=30_000)
    tab_to("#x-copy-code")
    press("Space")
    assert 'schedule="@weekly"' in page.evaluate("navigator.clipboard.readText()")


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
    runs = page.locator("#x-airflow-3 tbody tr")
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
@pytest.mark.parametrize(("theme", "width"), [("light", 375), ("dark", 1280)])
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


def test_the_download_is_under_8_mb_and_nothing_typed_is_sent(page, server):
    asked = len(server.requests)
    enter(page, schedule="1 2 3 4 5")
    control(page, "schedule").press("Enter")
    settle(page)
    assert server.requests[asked:] == []
    assert any(file.suffix == ".wasm" for file in server.files)
    assert server.compressed_bytes() < 8_000_000


def test_a_chapter_loads_none_of_it_and_its_link_opens_around_what_is_typed(browser, server):
    with guarded(browser, server) as page:
        asked, held = len(server.requests), []
        page.goto(server.url("one"), wait_until="networkidle")
        assert [path for path in server.requests[asked:] if "explorer" in path] == []
        in_the_book = page.locator(".dagclock-runs td:last-child").all_inner_texts()
        page.context.route("**/packages.zip*", lambda route: held.append(route))
        page.get_by_role("link", name="Change this example").click()
        expect(page.get_by_role("status")).to_contain_text("Loading Python")
        control(page, "why").fill("2025-01-01")
        while not held:
            page.wait_for_timeout(50)
        held[0].continue_()
        settle(page)
        assert page.locator(".dagclock-runs td:last-child").all_inner_texts() == in_the_book
        expect(page.locator("#x-why .x-badge")).to_have_text("interval-open")


def test_without_npm_the_page_loads_the_same_pyodide_from_the_cdn(
    browser, book, tmp_path, monkeypatch, capsys
):
    (served,) = (book.site / "_static" / "explorer").glob("pyodide-*")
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
        page.goto(server.url())
        # This is typed long before Python is there.
        enter(page, schedule="@yearly")
        expect(page.locator(".x-words")).to_contain_text("January")


def test_if_python_cannot_load_the_page_says_so_and_keeps_its_first_view(browser, server):
    with guarded(browser, server) as page:
        page.context.route("**/pyodide.mjs", lambda route: route.abort())
        page.goto(server.url())
        settle(page)
        expect(page.get_by_role("status")).to_contain_text("Python could not be loaded")
        assert len(columns(soup(page))[str(STORED[3])]) == 8


def test_from_a_file_the_first_view_is_there_and_the_page_says_to_run_make_serve(browser, book):
    with browser.new_page() as page:
        page.goto((book.site / "book" / "explorer.html").as_uri())
        expect(page.get_by_role("status")).to_contain_text("make serve")
        expect(page.locator(".x-words")).to_have_text("At 09:00 on Monday to Friday (UTC).")
        expect(page.locator("figure > svg")).to_be_visible()
