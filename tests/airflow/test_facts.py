"""The probes of `book/facts/` hold on real Airflow, and one that is wrong does not."""

import pytest
from click.testing import CliRunner

from dagclock.book.rules.facts import FOLDER, all_probes
from dagclock.model.release import NEWEST, RELEASES
from tests.airflow import facts
from tests.airflow.environments import ROOT
from tests.airflow.facts import is_confirmed, main, problems
from tests.airflow.test_example_dags import EVERY_RELEASE

FILES = all_probes(ROOT / FOLDER)
MISTAKES = '''\
from tests.airflow.inside.facts.bench import fact

DAG = "from airflow import DAG\\ndag = DAG('job', schedule=None)"


@fact()
def false(real):
    """A new DAG has a run"""
    real.deploy(DAG, unpause=True)
    yield len(real.runs("job")) == 1


@fact()
def silent(real):
    """Nothing"""
    yield from ()


@fact()
def broken(real):
    """There is such a command"""
    yield bool(real.command("airflow dags resume job"))
'''


@pytest.mark.parametrize("release", (RELEASES if EVERY_RELEASE else NEWEST).values(), ids=str)
def test_the_facts_hold_and_mistakes_do_not(release, tmp_path):
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts" / "mistakes.py").write_text(MISTAKES)
    found = list(problems([*FILES, *all_probes(tmp_path / "facts")], release))
    assert [problem.split()[1] for problem in found] == ["false", "silent", "broken"], found
    assert "yields False" in found[0] and 'revisit "A new DAG has a run"' in found[0]


def test_a_release_that_we_have_never_seen_gets_the_probes_of_the_one_before(monkeypatch):
    asked = []
    monkeypatch.setattr(facts, "_run", lambda due, on: asked.append((len(due), on.version)) or [])
    assert CliRunner().invoke(main, ["--airflow", "3.9.0"]).exit_code == 0
    newest = sum(NEWEST[3].name in fact.releases for file in FILES for fact in file.facts)
    assert asked == [(newest, "3.9.0")]


def test_each_fact_is_confirmed_and_has_a_name_of_its_own():
    assert [file.path.name for file in FILES if not is_confirmed(file)] == [], "run `make facts`"
    names = [fact.name for file in FILES for fact in file.facts]
    assert sorted(names) == sorted(set(names))
