"""Our markup in Chromium, on the chapter that the writing guide's examples make."""

import pytest
from playwright.sync_api import expect

from tests.book.books import OPENING, Book, cell, guide_examples

pytestmark = pytest.mark.xdist_group("book-browser")

SPOILER = "It is patient"
SECOND_SPOILER = "It looks backwards"
VEILED = f"""\
## The question

:::{{quiz}} first.started_at
When?

- [x] Jan 2
  Yes.
- [ ] Jan 3
  No.
:::

### The reason

{SPOILER}.

## Another matter

Unrelated words.

:::{{quiz}} first.ds
For which day?

- [x] 2025-01-01
  Yes.
- [ ] 2025-01-05
  No.
:::

{SECOND_SPOILER}.

It runs
{{claim}}`each day <"each day" if "@daily" in airflow.events[0]["source"] else "rarely">`, and
{{claim}}`waits <"waits" if first.started_at > first.logical_date else "hurries">`.
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("guide"))
    book.page("one", guide_examples() + cell("print('shown')", "hide-input"))
    book.page("two", OPENING + VEILED)
    book.page("ledger", "# Ledger\n\n```{ledger} claims\n```\n")
    assert book.build().failures == []
    return (book.site / "book").as_uri()


@pytest.fixture(autouse=True)
def closed_pages(browser):
    """Pages that are left open slow down the later tests."""
    yield
    for context in browser.contexts:
        context.close()


def test_a_quiz_works_by_keyboard(browser, pages):
    page = browser.new_page()
    page.goto(f"{pages}/one.html")
    reply = page.locator(".quiz").get_by_role("status")
    page.get_by_role("button", name="Dec 31").focus()
    page.keyboard.press("Enter")
    expect(reply).to_contain_text("Not A.")
    expect(reply).to_contain_text("Unpausing does not start a run")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(reply).to_contain_text("B is right.")


def test_without_javascript_the_answer_and_the_solution_are_behind_folds(browser, pages):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{pages}/one.html")
    for fold, text in ("Show the answer", "B is right."), ("Show the solution", "With an earlier"):
        expect(page.get_by_text(text)).to_be_hidden()
        page.get_by_text(fold).press("Enter")
        expect(page.get_by_text(text)).to_be_visible()


def test_printing_opens_the_folds(browser, pages):
    page = browser.new_page()
    page.goto(f"{pages}/one.html")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.get_by_text("B is right.")).to_be_visible()


def test_the_note_is_that_of_the_words_last_pointed_at(browser, pages):
    page = browser.new_page()
    page.goto(f"{pages}/one.html")
    note = page.locator(".claim-note")
    page.locator(".claim").nth(1).click()
    expect(note).to_contain_text("the ds of the run is '2025-01-01'")
    page.locator(".claim").first.hover()
    expect(note).to_contain_text("the start of the run is Thu 2025-01-02 00:00 UTC")
    expect(note).to_contain_text("not yet been replayed on real Airflow 2.10 and 2.11")
    page.keyboard.press("Escape")
    expect(note).to_be_hidden()
    page.locator(".claim").first.click()
    note.get_by_role("link").click()
    expect(page.locator(":target")).to_contain_text("first.started_at")
    expect(page.locator(":target")).to_be_visible()


def test_without_javascript_a_note_shows_on_hover_and_nothing_is_veiled(browser, pages):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{pages}/one.html")
    claim = page.locator(".claim").first
    claim.hover()
    assert "2025-01-02" in claim.evaluate("claim => getComputedStyle(claim, '::after').content")
    page.goto(f"{pages}/two.html")
    expect(page.get_by_text(SPOILER)).to_be_visible()


@pytest.mark.parametrize("button", ["Jan 3", "Skip the question"])
def test_what_follows_a_question_is_veiled_until_the_reader_picks_or_skips(browser, pages, button):
    page = browser.new_page()
    page.goto(f"{pages}/two.html")
    expect(page.get_by_text(SPOILER)).to_be_hidden()
    expect(page.get_by_text("Unrelated words")).to_be_visible()
    expect(page.locator(".page-toc .veiled")).to_have_text("The reason")
    page.get_by_role("button", name=button).first.press("Enter")
    for _ in ("picked", "reloaded"):
        expect(page.get_by_text(SPOILER)).to_be_visible()
        expect(page.get_by_text(SECOND_SPOILER)).to_be_hidden()
        expect(page.locator(".veil-notice, .veiled")).to_have_count(1)
        expect(page.locator("button.wrong")).to_have_count(int(button == "Jan 3"))
        page.reload()


def test_a_quiz_works_in_a_browser_that_refuses_storage(browser, pages):
    page = browser.new_page()
    page.add_init_script("""Object.defineProperty(window, "sessionStorage", {
        get() { throw new DOMException("Refused", "SecurityError") } })""")
    page.goto(f"{pages}/two.html")
    expect(page.get_by_text(SPOILER)).to_be_hidden()
    page.get_by_role("button", name="Jan 3").click()
    expect(page.get_by_text(SPOILER)).to_be_visible()


def spoilers_in_view(page):
    return [text for text in (SPOILER, SECOND_SPOILER) if page.get_by_text(text).is_visible()]


def test_an_address_lifts_only_the_veil_that_holds_its_target(browser, pages):
    page = browser.new_page()
    for place, shown in ("#the-reason", [SPOILER]), ("?after-quiz=9#%", []), ("#the-question", []):
        page.goto(f"{pages}/two.html{place}")
        assert spoilers_in_view(page) == shown, place


def test_a_search_hit_lifts_only_the_veil_over_what_it_matched(browser, pages):
    page = browser.new_page()
    for words, shown in ("patient", [SPOILER]), ("backwards", [SECOND_SPOILER]), ("unrelated", []):
        page.goto(f"{pages}/../search.html?q={words}")
        page.locator("ul.search a[href*='two.html']").first.click()
        page.wait_for_url("**/two.html*")
        assert spoilers_in_view(page) == shown, words


def test_the_note_of_words_that_a_condition_yields_tells_what_it_looks_at(browser, pages):
    page = browser.new_page()
    page.goto(f"{pages}/two.html?after-quiz=2")
    for words, told in (
        ("each day", "by looking for “@daily” in the text of the DAG file."),
        ("waits", "by a test that looks at when runs start and logical dates."),
    ):
        page.locator(".claim", has_text=words).click()
        expect(page.locator(".claim-note")).to_contain_text(told)


def test_the_veil_gives_way_to_the_contents_and_to_print(browser, pages):
    page = browser.new_page(viewport={"width": 1400, "height": 800})
    page.goto(f"{pages}/two.html")
    page.emulate_media(media="print")
    expect(page.get_by_text(SPOILER)).to_be_visible()
    expect(page.get_by_text("Skip the question").first).to_be_hidden()
    page.emulate_media(media="screen")
    page.locator(".page-toc .veiled").dispatch_event("click")
    expect(page.get_by_text(SPOILER)).to_be_visible()
