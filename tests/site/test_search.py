"""Search, on the real book and from a folder."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("course")


@pytest.fixture(scope="module")
def page(browser):
    faults = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert faults == []


@pytest.fixture
def search(page, site):
    def hits(words):
        if "search.html" not in page.url:
            page.goto((site / "search.html").as_uri())
        field = page.locator(".bd-search-container input")
        field.fill(words)
        field.press("Enter")
        return page.locator("ul.search li")

    return hits


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("execution_date", "13-airflow-2-to-3"),
        ("did not run", "14-why-no-run"),
        ("backfill", "04-trigger-clear-backfill"),
        ("DST", "07-time-zones"),
        ("timezone", "07-time-zones"),
        ("cron", "05-cron"),
        ("catchup", "03-pause-and-catchup"),
        ("dataset", "08-assets"),
        ("max_active_runs", "11-slow-runs-and-outages"),
        ("ds", "02-run-dates"),
        ("fortnight", "recipes"),
        ("fortnightly", "recipes"),
        ("pdf", "index"),
        ("install", "library"),
        ("install dagclock", "library"),
    ],
)
def test_the_right_page_comes_first(search, words, place):
    assert search(words).first.locator("a").get_attribute("href").startswith(f"book/{place}.html")


def test_a_hit_lands_on_the_section_that_answers(search, page):
    search("Last day of month").first.locator("a").click()
    heading = page.locator("section:target > :is(h2, h3)").first
    expect(heading).to_contain_text("last day of", ignore_case=True)
    expect(heading).to_be_in_viewport()


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("max active runs", "one-at-a-time-max-active-runs"),
        ("depends on past", "depends-on-past-each-run-builds-on-the-last"),
        ("external task sensor", "waiting-for-another-dag"),
        ("externaltasksensor", "waiting-for-another-dag"),
        ("catchup", "catchup-all-the-missed-runs-or-the-latest"),
        ("how do I disable catch-up", "catchup-all-the-missed-runs-or-the-latest"),
        ("every 15 minutes", "the-five-fields"),
        ("every two hours", "the-five-fields"),
        ("*/15 * * * *", "the-five-fields"),
        ("@daily", "presets"),
        ("my DAG didn't run", "start-from-what-you-see"),
        ("schedule_interval", "names-that-are-gone"),
        ("fortni", "every-second-week"),
    ],
)
def test_the_right_section_comes_first(search, words, place):
    assert search(words).first.locator("a").get_attribute("href").endswith(f"#{place}")


def test_a_hit_on_a_heading_answers_no_quiz(search, page):
    search("catchup").first.locator("a").click()
    page.wait_for_url("**/03-pause-and-catchup.html*")
    expect(page.locator("section:target > h2")).to_be_in_viewport()
    assert page.locator(".veil[hidden]").count() == page.locator(".veil").count() > 0


@pytest.mark.parametrize("words", ["is right", "Show the answer", "Change this example", "Predict"])
def test_snippets_hold_no_furniture_and_no_key(search, words):
    snippets = " ".join(search(words).all_inner_texts())
    for unwanted in (
        "A is right",
        "B is right",
        "Show the answer",
        "Skip to main",
        "Show the code",
    ):
        assert unwanted not in snippets


@pytest.mark.parametrize("words", ["zzzz", "the", "<img src=x onerror=zzzz()> (", "* * *"])
def test_odd_words_get_an_answer(search, page, words):
    search(words)
    expect(page.locator("#search-results [role=status]")).not_to_be_empty()
    assert page.locator("#search-results img").count() == 0
