"""One site for the browser tests, and one loaded page for each file: starting Python is dear."""

import pytest

from dagclock.explorer.link import write_link
from dagclock.explorer.state import FormState
from tests.explorer.browsing import DAILY, follow, guarded
from tests.explorer.serving import explorer_book, serving, settle


@pytest.fixture(scope="session")
def small_book(tmp_path_factory):
    return explorer_book(tmp_path_factory.mktemp("explorer"))


@pytest.fixture(scope="module")
def server(small_book):
    with serving(small_book.site) as server:
        yield server


@pytest.fixture(scope="module")
def loaded(browser, server):
    with guarded(browser, server) as page:
        page.goto(server.url())
        settle(page)
        yield page


@pytest.fixture
def page(loaded):
    loaded.set_viewport_size({"width": 1280, "height": 800})
    for mode in "story", "file":  # A link leaves the other tabs as the last test had them.
        follow(loaded, write_link(FormState(mode=mode)))
    follow(loaded, DAILY)
    return loaded
