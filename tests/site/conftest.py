"""The real book, built once. Tests that use it share a process through `xdist_group("course")`."""

import pytest

from dagclock.book import build_book
from tests.book.books import ROOT


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:  # As it is published, with all its buttons.
        patch.setenv("DAGCLOCK_REPOSITORY", "https://github.com/owner/name")
        report = build_book(ROOT, site)
    assert [str(failure) for failure in report.failures] == []
    return site, report


@pytest.fixture(scope="session")
def site(built):
    return built[0]


@pytest.fixture(scope="session")
def report(built):
    return built[1]
