"""Works the page in Chromium as a reader would."""

import re
from contextlib import contextmanager

from bs4 import BeautifulSoup
from playwright.sync_api import expect

from dagclock.explorer.link import write_link
from dagclock.explorer.state import FormState
from tests.explorer.serving import settle

NOW = "2025-01-04T12:00Z"
DAILY = write_link(FormState(schedule="@daily", now=NOW, zone="UTC"))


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


def choose(page, tab):
    page.get_by_label(tab, exact=True).check()
    settle(page)


def copied(page):
    expect(page.get_by_role("button", name="Copying")).to_have_count(0)
    return page.evaluate("navigator.clipboard.readText()")
