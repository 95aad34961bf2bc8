"""A book of many pages, which several processes read and write."""

import os
import re
from contextlib import contextmanager
from itertools import product

import pytest

from dagclock.book import cores
from tests.book.books import OPENING, TRUE
from tests.book.test_releases import ONCE, ONE


@pytest.fixture
def shared(book, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(cores, "_PAGES_FOR_A_PROCESS", 1)
    return book


def deal(monkeypatch, elsewhere):
    """In place of the race: `elsewhere` says, turn by turn, whether the other process wins."""
    first = os.getpid()

    @contextmanager
    def turns(count):
        yield (n for n in range(count) if elsewhere[n % len(elsewhere)] == (os.getpid() != first))

    monkeypatch.setattr(cores, "taking_turns", turns)


def test_each_page_is_checked_on_every_release(shared, monkeypatch):
    deal(monkeypatch, [True, False])
    for page in ("one", "two"):
        shared.page(page, f"{OPENING}{ONCE}It gets {ONE}.\n")
    failures = shared.check().failures
    assert sorted(failure.file for failure in failures) == ["book/one.md", "book/two.md"]
    assert all(failure.message.startswith("on Airflow 3.0, false claim") for failure in failures)


@pytest.mark.parametrize("elsewhere", list(product([False, True], repeat=2)), ids=str)
@pytest.mark.parametrize("plain", ["index", "one", "two"])
def test_a_repeated_name_is_reported_once_whoever_reads_it(shared, monkeypatch, elsewhere, plain):
    deal(monkeypatch, elsewhere)
    names = "(same)=\n## A heading\n\n```{glossary}\ntick\n  A moment.\n```\n"
    shared.page("one", "").page("two", "")
    for size, page in enumerate(("index", "one", "two")):  # Pages are dealt by their size.
        text = f"# A page\n\n{'Some words. ' * 20 * size}\n\n{'' if page == plain else names}"
        shared.write(f"book/{page}.md", text)
    label, term = sorted(failure.message for failure in shared.check().failures)
    assert label.startswith("duplicate label same, other instance in")
    assert re.match("duplicate term .*tick, other instance in", term)


def test_the_site_is_that_which_one_process_makes(shared, monkeypatch):
    def built():
        report = shared.build()
        files = (file for file in shared.site.rglob("*") if file.is_file())
        return report, {file: file.read_bytes() for file in files}

    for page in ("one", "two"):
        shared.write(f"book/{page}.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
        shared.page(page, f"{OPENING}{TRUE}\n![A picture]({page}.svg)\n")
    deal(monkeypatch, [True, False])
    report, files = built()
    assert len(report.claims) == 2
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    deal(monkeypatch, [False])
    same_report, others = built()
    assert same_report == report
    differing = {file.name for file in files | others if files.get(file) != others.get(file)}
    assert differing <= {".buildinfo"}  # A process's first build has other defaults than the rest.
