"""Follows CONTRIBUTING.md on a copy of the real book."""

import re

import pytest

from dagclock.book import check_book
from tests.book.books import ROOT, copy_of_course

GUIDE = (ROOT / "CONTRIBUTING.md").read_text()
STEP = re.compile(r"^(?:Add|Create) .*?`(.+)`:\n\n(`{3,4})\w+\n((?s:.*?))^\2$", re.MULTILINE)


@pytest.fixture
def edited(tmp_path):
    copy_of_course(tmp_path)
    steps = STEP.findall(GUIDE)
    assert len(steps) == len(re.findall(r"^`+(?:markdown|python|yaml)$", GUIDE, re.MULTILINE))
    for name, _, text in steps:
        with (tmp_path / name).open("a") as file:
            file.write(f"\n{text}")
    return tmp_path


def test_the_new_paragraph_question_and_chapter_pass(edited):
    report = check_book(edited)
    assert report.failures == []
    added = {"Friday, Jan 3", "08:00 on Feb 1", "airflow2.runs[1].ds"}
    assert added <= {text for claim in report.claims for text in (claim.words, claim.expression)}


def test_the_false_claim_gets_the_message_that_is_shown(edited):
    page = edited / "book" / "01-first-run.md"
    page.write_text(
        page.read_text().replace("Friday, Jan 3 <airflow2", "Saturday, Jan 3 <airflow2")
    )
    (failure,) = check_book(edited, ["01"]).failures
    assert f"```text\n{failure.message}\n```" in GUIDE
