"""The published site, as a reader's browser meets it."""

import re
from functools import cache
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup

from tests.book.books import ROOT

pytestmark = pytest.mark.xdist_group("course")

PAGES = ["search", *sorted(f"book/{page.stem}" for page in (ROOT / "book").glob("*.md"))]
# One chapter's table of claims stands for the ledger's others, which are made alike.
UNFOLD = """() => {
    const folds = "article details:not(.ledger-page + .ledger-page)";
    document.querySelectorAll(folds).forEach((fold) => (fold.open = true));
    document.querySelectorAll(".quiz button").forEach((option) => option.click());
}"""
TABLES = "table.table, .output table, .output pre, pre.literal-block"
WIDE_TABLES = f"""() => [...document.querySelectorAll("article :is({TABLES})")]
    .filter((table) => table.checkVisibility())
    .map((table) => table.closest("pre") ?? table.parentElement)
    .filter((frame) => frame.scrollWidth > frame.clientWidth + 1)
    .map((frame) => frame.textContent)"""
# Measured by its letters, whatever elements they are in.
BROKEN_CRONS = r"""() => {
    const cron = /(?<=^|["' ])([\d*][\d*,\/-]* ){2}[\w*,#\/-]+( [\w*,#\/-]+){2}/g;
    function lineOf(code, index) {
        const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
        while (index >= walker.nextNode().length) index -= walker.currentNode.length;
        const letter = new Range();
        letter.setStart(walker.currentNode, index);
        letter.setEnd(walker.currentNode, index + 1);
        return letter.getBoundingClientRect().top;
    }
    return [...document.querySelectorAll("article :is(code, .output pre)")].flatMap((code) =>
        [...code.textContent.matchAll(cron)]
            .filter(({ 0: text, index }) =>
                lineOf(code, index) !== lineOf(code, index + text.length - 1))
            .map(([text]) => text));
}"""
# A fold fades in, and contrast must be measured at full strength.
END_ANIMATIONS = "document.getAnimations().forEach((animation) => animation.finish())"
# Contrast is slow to measure, and goes by an element's paint and its ancestors'. So the first few
# that are painted alike stand for the rest.
RUN_AXE = """() => {
    const paint = ["color", "fill", "background", "opacity", "font", "textShadow", "filter"];
    const counts = new Map();
    (function sample(element, around) {
        const style = getComputedStyle(element);
        const look = [around, element.tagName, ...paint.map((name) => style[name])].join();
        const hasText = [...element.childNodes].some((node) => node.data?.trim());
        if (hasText && element.checkVisibility({ visibilityProperty: true })) {
            counts.set(look, (counts.get(look) ?? 0) + 1);
            element.toggleAttribute("data-repeats", counts.get(look) > 3);
        }
        for (const child of element.children) sample(child, look);
    })(document.documentElement, "");
    axe.configure({ rules: [{ id: "color-contrast", selector: ":not([data-repeats])" }] });
    // That rule is slow too, and what it finds is never serious.
    return axe.run({ resultTypes: ["violations"], rules: { region: { enabled: false } } });
}"""


def serious_violations(page):
    page.evaluate(END_ANIMATIONS)
    page.evaluate(Axe().axe_script)
    return [
        (violation["id"], [node["target"] for node in violation["nodes"]])
        for violation in page.evaluate(RUN_AXE)["violations"]
        if violation["impact"] in ("serious", "critical")
    ]


def assert_every_column_is_in_sight_and_no_cron_is_broken(page):
    page.wait_for_function(f"({WIDE_TABLES})().length === 0")
    assert page.evaluate(BROKEN_CRONS) == []


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 375)])
def test_a_page_is_accessible_fits_and_needs_no_other_host(browser, site, name, theme, width):
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_page(color_scheme=theme, viewport={"width": width, "height": 800}) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.route("http*://**", refuse)
        page.goto((site / f"{name}.html").as_uri())
        page.evaluate(UNFOLD)
        assert page.evaluate("document.documentElement.dataset.theme") == theme
        assert faults + serious_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if width < 600:
            assert_every_column_is_in_sight_and_no_cron_is_broken(page)
            page.set_viewport_size({"width": 320, "height": 800})
            assert_every_column_is_in_sight_and_no_cron_is_broken(page)


@pytest.mark.parametrize("style", ["color: #ddd", "background: #333", "opacity: 0.2"])
def test_one_faint_line_among_many_is_found(browser, style):
    lines = f'{"<p><b>Plain</b></p>" * 9}<p style="{style}"><b id="faint">Faint</b></p>'
    with browser.new_page() as page:
        page.set_content(f'<html lang="en"><title>Lines</title><main>{lines}</main>')
        assert serious_violations(page) == [("color-contrast", [["#faint"]])]


def test_every_internal_link_leads_somewhere(site):
    @cache
    def parsed(file):
        return BeautifulSoup(file.read_text(), "html.parser")

    @cache
    def ids(file):
        return {target["id"] for target in parsed(file).find_all(id=True)}

    def leads_somewhere(address):
        file = site / unquote(address.path)[1:]
        if not file.is_file() or not address.fragment:
            return file.is_file()
        # The explorer's fragment is its state, which its own tests open.
        return file.stem == "explorer" or address.fragment in ids(file)

    links = {
        urlsplit(urljoin(f"/{name}.html", tag.get("href") or tag["src"]))
        for name in PAGES
        for tag in parsed(site / f"{name}.html").select("[href]:not([href='']), [src]")
    }
    internal = [address for address in links if not address.scheme]
    assert len(internal) > len(PAGES)
    assert [address.geturl() for address in internal if not leads_somewhere(address)] == []


def test_a_copy_button_gives_only_what_is_typed(browser, site):
    with browser.new_page(permissions=["clipboard-read", "clipboard-write"]) as page:
        page.goto((site / "book" / "library.html").as_uri())

        def copied(language):
            page.locator(f".highlight-{language} .copybtn").first.click()
            return page.evaluate("navigator.clipboard.readText()")

        assert re.fullmatch(r"pip install .+", copied("console"))
        code = copied("pycon")
    assert code.startswith("from dagclock import Airflow\n")
    exec(code, {})
