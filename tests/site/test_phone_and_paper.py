"""The real book on a small screen, and printed."""

from io import BytesIO
from unicodedata import normalize

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pypdf import PdfReader

pytestmark = pytest.mark.xdist_group("course")

MISPLACED_LABELS = """() => [...document.querySelectorAll("figure > svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")]
        .map((text) => [text.textContent, text.getBoundingClientRect()])
        .filter(([, box]) => box.width);
    if (!labels.length) return ["a figure has no label in sight"];
    const overlap = (a, b) =>
        Math.min(a.right, b.right) > Math.max(a.left, b.left) &&
        Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 2;  // A line's box has leading.
    return labels.flatMap(([words, box], n) => [
        ...(box.left < frame.left - 1 || box.right > frame.right + 1 ? [`${words}: clipped`] : []),
        ...labels.slice(0, n).filter(([, b]) => overlap(box, b)).map(([w]) => `${words}: on ${w}`),
    ]);
})"""
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
UNVEIL = "document.querySelectorAll('.veil-notice button').forEach((skip) => skip.click())"


@pytest.fixture
def phone(browser):
    with browser.new_page(viewport={"width": 320, "height": 700}) as page:
        yield page


def visit(page, site, name):
    page.goto((site / "book" / f"{name}.html").as_uri())
    page.evaluate(UNVEIL)


def printed(page):
    return [one.extract_text() for one in PdfReader(BytesIO(page.pdf(format="Letter"))).pages]


def test_no_label_of_any_timeline_is_clipped_or_collides(phone, site):
    figures = [
        str(figure)
        for file in (site / "book").glob("*.html")
        if "dagclock-timeline" in (html := file.read_text())
        for figure in BeautifulSoup(html, "html.parser").select(".dagclock-timeline")
    ]
    assert len(figures) > 20
    visit(phone, site, "index")
    weight = "figcaption => getComputedStyle(figcaption).fontWeight"
    assert phone.locator(".dagclock-timeline figcaption").evaluate(weight) == "400"
    phone.locator("article").evaluate("(all, html) => all.innerHTML = html", "".join(figures))
    # From a figure in a box on the smallest phone, to either side of where the labels change.
    for width in (230, 272, 342, 560, 561, 760):
        phone.add_style_tag(content=f"figure.dagclock-timeline {{ width: {width}px }}")
        assert phone.evaluate(MISPLACED_LABELS) == [], width


def test_the_top_bar_shows_focus_and_its_contents_close_after_a_tap(phone, site):
    visit(phone, site, "01-first-run")
    phone.keyboard.press("Tab")
    for button in phone.locator(".bd-header-article button:visible").all():
        expect(button).to_be_in_viewport(ratio=1)
        button.focus()
        expect(button).to_have_css("outline-style", "solid")
    phone.locator(".bd-header-article .secondary-toggle").click()
    phone.locator("dialog[open] a.nav-link").last.click()
    expect(phone.locator("dialog[open]")).to_have_count(0)
    expect(phone.locator("section:target > h2")).to_be_in_viewport()


def test_a_table_that_outgrows_the_screen_after_it_is_drawn_turns_into_cards(phone, site):
    """As it does when the theme's borders or a font come late."""
    phone.set_viewport_size({"width": 700, "height": 700})
    visit(phone, site, "library")
    table = phone.locator("article table.table").first
    phone.evaluate(TWO_FRAMES)
    expect(table).to_have_css("display", "table")
    table.evaluate("table => table.style.fontSize = '5rem'")
    expect(table).to_have_css("display", "block")
    table.evaluate("table => table.style.fontSize = ''")
    phone.set_viewport_size({"width": 720, "height": 700})
    expect(table).to_have_css("display", "table")


def test_a_printed_chapter_is_whole_and_light(browser, site):
    def letters(text):
        return "".join(filter(str.isalnum, normalize("NFKC", text).replace("cited", "")))

    pages = {file.stem: file.read_text() for file in sorted((site / "book").glob("*.html"))}
    with browser.new_page(color_scheme="dark") as page:
        for kind in (".sd-dropdown .sd-summary-content", ".sd-tab-content", ".release-label"):
            name = next(name for name, html in pages.items() if kind.split(".")[-1] in html)
            page.goto((site / "book" / f"{name}.html").as_uri())
            page.evaluate("""addEventListener("beforeprint", () => {
                window.ink = getComputedStyle(document.querySelector("section > p")).color })""")
            last = page.locator(kind).last.text_content()
            assert letters(last)[:25] in letters("".join(printed(page))), name
            assert max(page.evaluate("ink.match(/\\d+/g).map(Number)")) < 60
            assert page.evaluate("document.documentElement.dataset.theme") == "dark"


def test_the_cheat_sheet_is_one_page(browser, site):
    with browser.new_page() as page:
        visit(page, site, "cheat-sheet")
        [sheet] = printed(page)
    assert "Cheat sheet" in sheet
