"""Rules, and the sentences that must be backed. One small book holds all that must fail."""

import pytest

from dagclock.book.rules import runner
from tests.book.books import TRUE, Book

pytestmark = pytest.mark.xdist_group("rules")

RULES = '''\
from datetime import timedelta

from dagclock import Airflow
from dagclock.book.rules import rule, stories


@stories(count=6, days=[1, 2, 3, 4, 5, 6], catchup=[False, True])
def late(version, days, catchup):
    airflow = Airflow(version, now="2025-01-01 09:00")
    airflow.deploy("dags/daily_sales.py", catchup=catchup)
    airflow.run_until(airflow.now + timedelta(days=days))
    airflow.unpause("daily_sales")


@rule(late)
def starts(story):
    """Unpausing starts a run

    It always starts
    """
    yield bool(story.did("unpause")[0].made)


@rule(late, on=2)
def waits(story):
    """a run waits"""
    for run in story.runs:
        yield run.run_after > run.logical_date


@rule(late, on="from 3.2")
def recent(story):
    """It is recent"""
    yield story.airflow.release.major == 3


@rule(late)
def few(story):
    """There are few"""
    yield len(story.runs) < 3  # Too strong.


@rule(late)
def idle(story):
    """It is idle"""
    for run in story.runs.where(state="failed"):
        yield run.has_tasks


@rule(late)
def careless(story):
    """It is careless"""
    yield story.runs  # No truth.
'''
GOOD = """\
{rule}`Unpausing starts a run <starts>`. In Airflow 2, {rule}`a run waits <waits>`.
"""
GOALS = ":::{goals}\n- Learn.\n:::\n\n"
# What is written on the page, and what the failure on that line says.
BAD = {
    "{rule}`Unpausing starts no run <starts>`.": "does not say",
    "{rule}`Unpausing starts a run <start>`.": "no rule named start",
    "{rule}`Unpausing starts a run`.": "needs its name",
    "It is not so that nobody says, and not {rule}`It always starts <starts>`.": "turned round",
    "In Airflow 3, {rule}`a run waits <waits>`.": "reads as true of Airflow 3.0 to 3.4",
    "So {rule}`a run waits <waits>`.": "reads as true of Airflow 3.0 to 3.4",
    "In Airflow 3 {rule}`it is recent <recent>`.": "reads as true of Airflow 3.0 and 3.1",
    "Airflow never forgets.": 'this "never" rests on nothing',
    "It is always late.": 'this "always" rests on nothing',
    "## Summary\n\n- {rule}`Unpausing starts a run <starts>`. Pausing stops it.": "Pausing stops",
}
BACKED = f"""\
A run that was never made is missing. {{advice}}`Never guess.` {{rule}}`It always starts <starts>`.

## Summary

- {GOOD}- {TRUE}- {{cite}}`Pools hold tasks back <docs:faq.html>`.
"""


def with_rules(folder):
    book = Book(folder)
    book.write("book/rules/sample.py", RULES)
    return book


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    """Each with the text of the line that it blames."""
    book = with_rules(tmp_path_factory.mktemp("rules"))
    uses = "{rule}`There are few <few>` {rule}`It is idle <idle>` {rule}`It is careless <careless>`"
    book.chapter(GOALS + uses + "\n\n" + "\n\n".join(BAD) + "\n")
    book.page("cheat-sheet", "# Sheet\n\n| A |\n|---|\n| Bare row |\n| {advice}`Be kind` |\n")
    book.page("advised", f"# Advised\n\n{GOALS}:::{{advice}}\nNever guess.\n:::\n")
    return [(book.line_of(failure), failure.message) for failure in book.check().failures]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *((text.splitlines()[-1], message) for text, message in BAD.items()),
        ("# Too strong.", "The smallest story:\n  late(days=3, catchup=True)"),
        ("@rule(late)", "no story met the premise of idle on Airflow 2.10 to 3.4"),
        ("# No truth.", "a rule yields True or False"),
        ("Bare row", 'the row "Bare row" rests on nothing'),
    ],
)
def test_it_fails_at_its_line(failures, line, message):
    assert any(line in found and message in said for found, said in failures), failures


def test_nothing_else_fails(failures):
    assert len(failures) == len(BAD) + 4, failures


def test_a_backed_chapter_passes_and_a_save_tries_no_rule_again(tmp_path, monkeypatch):
    monkeypatch.setenv(runner.MEMORY_VARIABLE, str(tmp_path))
    book = with_rules(tmp_path / "source").chapter(GOALS + BACKED)
    book.page("ledger", "# Ledger\n\n```{ledger} rules\n```\n\n```{ledger} advice\n```\n")
    report = book.build()
    assert report.failures == []
    starts, waits = report.trials
    assert (starts.releases[0], starts.releases[-1], waits.releases) == (
        "2.10",
        "3.4",
        ("2.10", "2.11"),
    )
    assert f"{starts.met} of {starts.played}" in book.html("ledger")
    assert "Never guess." in book.html("ledger")
    assert [one.release[0] for one in starts.sample] == ["2", "3"]
    assert {one.fingerprint for one in starts.sample} <= {s.fingerprint for s in report.simulations}

    with monkeypatch.context() as patch:
        patch.setattr(runner.Runner, "_try", None)
        assert book.check().trials == report.trials
    book.edit("book/rules/sample.py", "run_after > run", "run_after < run")
    book.assert_fails(("run_after < run", "the rule waits is false on Airflow 2.10"))
