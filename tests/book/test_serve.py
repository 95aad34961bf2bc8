import json
import os
import shutil
import subprocess
import time
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from tests.book.books import BIN, FALSE, OPENING, ROOT, TRUE

PATIENCE = 90  # Seconds. Only a failing test waits this long.


@pytest.fixture
def library(tmp_path):
    return shutil.copytree(ROOT / "src", tmp_path / "library")


@pytest.fixture
def address(book, library):
    book.chapter(TRUE).page("ledger", "# Ledger\n\n```{ledger} claims\n```\n")
    with subprocess.Popen(
        [BIN / "dagclock", "serve", book.source, "--port", "0"],
        env=os.environ | {"PYTHONPATH": str(library)},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        yield server.stderr.readline().split()[-1]
        server.terminate()
        said = server.communicate()[1]
        assert "Traceback" not in said
        assert "Building the whole book...\nRebuilt" in said
        assert "Building one.md...\nChecked 1 claim" in said


def has_passed(status):
    return status["built"] and not status["is_building"] and not status["failures"]


def wait_for(address, failure=None):
    """Wait until the last build has failed with these words or, without them, has passed."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with urlopen(f"{address}_status") as response:
            status = json.load(response)
        if failure in "\n".join(status["failures"]) if failure else has_passed(status):
            return
        time.sleep(0.05)
    pytest.fail(f"still {status}")


def test_each_save_gets_a_verdict_and_the_page_follows(book, library, address, browser):
    assert address.startswith("http://127.0.0.1:")
    wait_for(address)
    page = browser.new_page()
    with page.expect_response("**/_status"):
        page.goto(f"{address}book/one.html")

    expect(page.locator(".copybtn")).to_have_count(1)

    book.write("book/one.md", OPENING + FALSE)
    wait_for(address, "book/one.md:13: false claim")
    expect(page.get_by_role("alert")).to_contain_text("false claim")
    expect(page.locator("article")).to_contain_text("It starts on Jan 2")

    book.write("book/one.md", OPENING + TRUE.replace("Jan 2", "January 2") + "Mended.")
    expect(page.locator("article")).to_contain_text("Mended.")
    wait_for(address)
    page.reload()
    expect(page.locator(".copybtn")).to_have_count(1)
    with urlopen(f"{address}_static/search-index.js") as index:
        assert b"Mended." in index.read()
    with urlopen(f"{address}book/ledger.html") as ledger:
        assert b"January 2" in ledger.read()

    book.edit("book/dags/daily_sales.py", "2025, 1, 1", "2025, 1, 2")
    wait_for(address, "is Fri 2025-01-03")

    versions = library / "dagclock" / "model" / "release.py"
    switched = versions.read_text().replace(
        "data_intervals: bool = True", "data_intervals: bool = False"
    )
    versions.write_text(switched)  # Without intervals the later start gives Jan 2 again.
    wait_for(address)
