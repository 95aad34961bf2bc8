"""The choice of a release in the site's header, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.book.books import Book
from tests.book.test_releases import FROM_3_1, ON_3_0, ONCE, SHOWN

pytestmark = pytest.mark.xdist_group("book-browser")

TABS = (
    "\n::::{tab-set}\n:::{tab-item} Airflow 3\nThe new way\n:::\n"
    ":::{tab-item} Airflow 2\nThe old way\n:::\n::::\n"
)
UNSQUEEZED_WIDTH = """picker => {
  const copy = document.body.appendChild(picker.cloneNode(true));
  const { fontSize, appearance } = getComputedStyle(picker);
  Object.assign(copy.style, { position: "fixed", fontSize, appearance });
  const { width } = copy.getBoundingClientRect();
  copy.remove();
  return width - 1;
}"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("picker"))
    assert book.chapter(ONCE + SHOWN + FROM_3_1 + ON_3_0 + TABS).build().failures == []
    return (book.site / "book").as_uri()


def test_the_choice_is_remembered_and_shows_which_passage_is_the_readers(browser, pages):
    with browser.new_page(viewport={"width": 320, "height": 600}) as page:
        page.goto(f"{pages}/index.html")
        picker = page.get_by_label("Your Airflow release")
        expect(picker).to_have_value("")
        expect(picker).to_be_in_viewport(ratio=1)
        shown = picker.bounding_box()["width"]
        assert shown >= picker.evaluate(UNSQUEEZED_WIDTH), "it cuts off the release's number"
        picker.select_option("3.0")
        assert page.evaluate("localStorage.getItem('dagclock-release')") == "3.0"

        page.goto(f"{pages}/one.html")
        labels, output = page.locator(".release-label"), page.locator(".release-output")
        expect(picker).to_have_value("3.0")
        expect(labels).to_have_text(["From 3.1 (not your 3.0)", "On 3.0 (your 3.0)"])
        expect(output.get_by_text("No runs.")).to_be_visible()

        picker.select_option("3.4")
        expect(labels).to_have_text(["From 3.1 (your 3.4)", "On 3.0 (not your 3.4)"])
        expect(output).to_be_hidden()
        expect(page.get_by_text("The new way")).to_be_visible()

        picker.select_option("2.10")
        expect(labels).to_have_text(["From 3.1", "On 3.0"])
        expect(page.get_by_text("The old way")).to_be_visible()

        picker.select_option("")
        expect(output).to_be_visible()
        assert page.evaluate("localStorage.getItem('dagclock-release')") is None


def test_an_unknown_stored_release_is_no_choice(browser, pages):
    with browser.new_page() as page:
        page.add_init_script("localStorage.setItem('dagclock-release', '1.10')")
        page.goto(f"{pages}/one.html")
        expect(page.get_by_label("Your Airflow release")).to_have_value("")


@pytest.mark.parametrize("media", ["screen", "print"])
def test_marks_show_without_javascript(browser, pages, media):
    with browser.new_page(java_script_enabled=False) as page:
        page.emulate_media(media=media)
        page.goto(f"{pages}/one.html")
        for words in ("From 3.1", "On 3.0", "That was Airflow 3.4. On 3.0, the output differs"):
            expect(page.get_by_text(words, exact=True)).to_be_visible()
