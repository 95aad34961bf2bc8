"""Work that is shared among the cores gives what one core would."""

import os
import pickle
import signal
import time
from datetime import timedelta

import pytest

from dagclock import forks  # noqa: F401 - it says how a zone is pickled
from dagclock.cli.batches import on_every_core
from dagclock.dagfile import read_source
from dagclock.model.instants import instant
from dagclock.model.release import NEWEST
from tests.dagfile.facts import facts_of
from tests.dagfile.forms import FORMS
from tests.dagfile.sources import NOW
from tests.diagnosis.asking import explain, source, write


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 3)


def slowly(job):
    """So that no process can do it all before another has begun."""
    return lambda item: time.sleep(0.001) or job(item)


def test_results_keep_their_order_whichever_process_gave_them():
    results = on_every_core(slowly(lambda n: (n, os.getpid())), range(600), "")
    assert [number for number, _ in results] == list(range(600))
    assert len({process for _, process in results}) > 1


def test_what_a_worker_cannot_hand_over_is_done_again():
    results = on_every_core(slowly(lambda n: lambda: n), range(100), "")
    assert [result() for result in results] == list(range(100))


@pytest.mark.parametrize("bad", [0, 1, 2, 50])
def test_an_error_is_raised_in_whichever_process_it_is_met(bad):
    with pytest.raises(ZeroDivisionError):
        on_every_core(slowly(lambda n: 1 / (n - bad)), range(60), "")


def test_every_form_of_dag_can_be_handed_over():
    later = instant(NOW) + timedelta(days=40)
    for name, form in FORMS.items():
        file = read_source(form.source, [NEWEST[3]], instant(NOW))
        for own, copy in zip(file.dags, pickle.loads(pickle.dumps(file)).dags, strict=True):
            if dag := own.by_release[NEWEST[3].name].dag:
                other = copy.by_release[NEWEST[3].name].dag
                assert facts_of(other.parsed_at(later)) == facts_of(dag.parsed_at(later)), name


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_folder_reads_the_same_on_one_core(options, monkeypatch):
    for number in range(36):
        write(f"dags/{number}.py", source(f'"0 {number} * * *"', dag_id=f"job_{number % 20}"))
    write("dags/bad.py", "airflow dag (")
    shared = explain("dags", *options)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert shared.output == explain("dags", *options).output
    assert "duplicate-dag-id" in shared.output


def test_it_works_under_a_parent_that_ignores_its_children():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert on_every_core(slowly(abs), range(60), "") == list(range(60))
    finally:
        signal.signal(signal.SIGCHLD, before)
