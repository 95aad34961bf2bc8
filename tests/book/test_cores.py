"""A book of many pages, which several processes read and write."""

import os

import pytest

from dagclock.book import cores
from tests.book.books import OPENING, TRUE, cell
from tests.book.test_releases import ONCE, ONE

SLOW = cell("import time\ntime.sleep(0.05)")  # So that each process gets a page.


@pytest.fixture
def shared(book, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(cores, "_PAGES_FOR_A_PROCESS", 1)
    return book


def test_each_page_is_checked_on_every_release_and_a_label_may_stand_once(shared):
    for page in ("one", "two"):
        shared.page(page, f"(same)=\n{OPENING}{SLOW}{ONCE}It gets {ONE}.\n")
    messages = sorted(failure.message for failure in shared.check().failures)
    assert len(messages) == 3, messages
    assert messages[0].startswith("duplicate label same, other instance in")
    assert all(message.startswith("on Airflow 3.0, false claim") for message in messages[1:])


def test_the_site_is_that_which_one_process_makes(shared, monkeypatch):
    def built():
        report = shared.build()
        files = (file for file in shared.site.rglob("*") if file.is_file())
        return report, {file: file.read_bytes() for file in files}

    for page in ("one", "two"):
        shared.write(f"book/{page}.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
        shared.page(page, f"{OPENING}{SLOW}{TRUE}\n![A picture]({page}.svg)\n")
    report, files = built()
    assert len(report.claims) == 2
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    same_report, others = built()
    assert same_report == report
    differing = {file.name for file in files | others if files.get(file) != others.get(file)}
    assert differing <= {".buildinfo"}  # A process's first build has other defaults than the rest.
