"""Our markup in Chromium, on the chapter that the writing guide's examples make."""

import pytest
from playwright.sync_api import expect

from tests.book.books import Book, cell, guide_examples

pytestmark = pytest.mark.xdist_group("book-browser")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("guide"))
    book.page("one", guide_examples() + cell("print('shown')", "hide-input"))
    assert book.build().failures == []
    return (book.site / "book").as_uri()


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


def test_a_claims_expression_shows_only_on_hover(browser, pages):
    page = browser.new_page()
    page.goto(f"{pages}/one.html")
    claim = page.locator(".claim").first
    note = "claim => getComputedStyle(claim, '::after').content"
    assert claim.evaluate(note) == "none"
    claim.hover()
    assert "first.started_at is Thu 2025-01-02" in claim.evaluate(note)
