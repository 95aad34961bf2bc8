"""Facts, as the build sees them: their words, their releases and the record of their probes."""

import pytest
from bs4 import BeautifulSoup

from dagclock.book.rules.facts import RECORD, all_probes
from tests.book.books import ROOT

PROBES = '''\
@fact(on="from 3.1")
def has_deadlines(real):
    """There are deadline alerts

    It has deadlines
    """
    yield real.minor >= (3, 1)
'''
HAS = "{fact}`there are deadline alerts <has_deadlines>`"


@pytest.fixture
def confirmed(book):
    file = book.write("book/facts/alarms.py", PROBES)
    (probes,) = all_probes(file.parent)
    book.write(f"book/facts/{RECORD}", f"{probes.heading}\r\n")
    return book


def test_a_fact_must_have_its_own_words_and_releases(confirmed):
    confirmed.chapter(
        f"From Airflow 3.1, {HAS}.\n\n"
        f"Always, {HAS}.\n\n"
        f"From Airflow 3.0, {HAS}.\n\n"
        f"From Airflow 3.1, {HAS.replace('are', 'are no')}.\n\n"
        f"From Airflow 3.1 it is not true {HAS}.\n\n"
        f"So {HAS.replace('has_', 'no_')}.\n\n"
        f"From Airflow 3.1, see {HAS.replace('>', ' https://example.org>')}.\n"
    ).assert_fails(
        ("Always", "reads as true of Airflow 2.10 to 3.0"),
        ("3.0", "reads as true of Airflow 3.0"),
        ("are no", 'does not say "there are no deadline alerts"'),
        ("not true", 'is turned round by "not"'),
        ("no_deadlines", "there is no fact named no_deadlines"),
        ("example.org", "cannot be cited from"),
    )


def test_new_code_must_be_confirmed_again_and_new_words_need_not(confirmed):
    confirmed.chapter(f"From Airflow 3.1, {HAS}.\n")
    confirmed.edit("book/facts/alarms.py", "It has", "It is new\n\n    It has")
    confirmed.assert_fails()
    confirmed.edit("book/facts/alarms.py", "from 3.1", "from 3.0")
    confirmed.assert_fails(("{fact}", "book/facts/alarms.py has changed: run `make facts`"))
    confirmed.edit("book/facts/alarms.py", "(real):", "(real:")
    confirmed.assert_fails(("{fact}", "cannot read book/facts/alarms.py"))


def test_the_reader_is_told_where_a_fact_was_tried(confirmed):
    cited = HAS.replace(">", " docs:howto/deadline-alerts.html>")
    confirmed.chapter(f"From Airflow 3.1, {cited}.\n")
    confirmed.page("ledger", (ROOT / "book" / "ledger.md").read_text())
    assert not confirmed.build().failures
    words = BeautifulSoup(confirmed.html(), "html.parser").select_one(".fact")
    assert words["data-note"].startswith("Tried on real Airflow 3.1 to 3.4")
    assert words.a["href"].endswith("/howto/deadline-alerts.html")
    ledger = BeautifulSoup(confirmed.html("ledger"), "html.parser")
    cells = ledger.select(f"#{words['data-ledger']} td")
    assert [cell.text for cell in cells] == ["Has deadlines", "3.1 to 3.4"]
