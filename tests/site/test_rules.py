"""The real book's rules."""

import re

import pytest

from dagclock.book.rules import runner
from dagclock.book.rules.role import plain
from tests.book.books import ROOT

pytestmark = pytest.mark.xdist_group("course")

FOLDER = ROOT / "book" / "rules"


def test_every_rule_and_each_of_its_wordings_is_used(report):
    source = "".join(file.read_text() for file in FOLDER.glob("*.py"))
    written = re.findall(r"^@rule\([^@]*?^def (\w+)", source, re.MULTILINE)
    assert sorted(written) == sorted(trial.name for trial in report.trials)
    used = {(use.name, plain(use.words)) for use in report.rule_uses}
    said = {(t.name, plain(words)) for t in report.trials for words in t.wordings}
    assert said - used == set()


def test_the_rules_hold_on_more_stories_than_a_build_has_time_for(report, monkeypatch):
    monkeypatch.setenv(runner.EFFORT_VARIABLE, "6")
    trials = runner.Runner(FOLDER, {trial.name for trial in report.trials}).results()
    assert [str(trial.failure) for trial in trials.values() if trial.failure] == []
    assert sum(t.played for t in trials.values()) > 2 * sum(t.played for t in report.trials)
