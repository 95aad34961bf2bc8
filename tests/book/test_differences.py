"""Each difference between two releases is shown by a claim: take it away, and the build fails."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

import pytest

from dagclock.book import check_book
from dagclock.book.recording import recording
from dagclock.model.release import RELEASES
from dagclock.scenario import play
from tests.book.books import ROOT, copy_of_course
from tests.flips import in_place_of_its_release, undone

pytestmark = pytest.mark.xdist_group("differences")

PAGE = "what-changed"
# No story can show these. Each fails here as soon as one does.
UNSHOWN = {
    "create_delta_data_intervals": "Airflow never reads it",
    "dag_ignore_file_syntax": "it only picks a folder's files",
    "continuous_never_runs_backwards": "no scheduled run ends in the future",
}
# The rules for DAG files that the page tells of. tests/dagfile/test_release_rules.py flips all.
SHOWN_DAG_RULES = {
    *("default_schedule", "trigger_rules", "params_are_json", "has_run_immediately"),
    *("backoff_is_a_factor", "refused_presets", "deferred_poll_interval", "stores_sdk_events"),
}
SOUND_CUTS = set()


def differences():
    """Each rule or setting that a release changes, and that release without the change."""
    for before, after in pairwise(RELEASES.values()):
        yield from undone(before, after, but=("version", "settings", "dag_rules"))
        for name, flipped in undone(before.settings, after.settings):
            yield name, replace(after, settings=flipped)
        for name, flipped in undone(before.dag_rules, after.dag_rules):
            if name in SHOWN_DAG_RULES:
                yield name, replace(after, dag_rules=flipped)


@pytest.fixture(scope="module")
def failures_of(tmp_path_factory):
    source = copy_of_course(tmp_path_factory.mktemp("differences"))

    def check(text):
        (source / "book" / "cut.md").write_text(text)
        return check_book(source, ["cut"]).failures

    return check


@cache
def simulations():
    report = check_book(ROOT, [PAGE])
    assert report.failures == []
    return report.simulations


def is_of_a_claim(failure):
    return re.search("false claim|cannot check|cannot compare", failure.message)


def has_changed(simulation):
    # Rules that no release has together may break the simulator in any way.
    with suppress(Exception), recording() as played:
        play(simulation.data["scenario"])
        return played[0].checkpoints[-1] != simulation.data["checkpoints"][-1]
    return True


def cut_to(line):
    """The page's opening, which has the helpers, and the section that holds this line."""
    parts = re.split(r"(?m)^(?=##+ )", (ROOT / "book" / f"{PAGE}.md").read_text())
    ends = accumulate(part.count("\n") for part in parts)
    section = next(part for part, end in zip(parts, ends, strict=True) if line <= end)
    return parts[0] + parts[1] + re.sub("^#+", "##", section)


@pytest.mark.parametrize(
    ("name", "flipped"),
    [pytest.param(name, one, id=f"{one.name}-{name}") for name, one in differences()],
)
def test_without_the_difference_a_claim_is_false(failures_of, name, flipped):
    own = [simulation for simulation in simulations() if simulation.release == flipped.name]
    with in_place_of_its_release(flipped):
        cuts = dict.fromkeys(cut_to(one.line) for one in own if has_changed(one))
        red = next((cut for cut in cuts if any(map(is_of_a_claim, failures_of(cut)))), None)
    assert bool(red) is (name not in UNSHOWN), f"show it in book/{PAGE}.md"
    if red and red not in SOUND_CUTS:
        assert failures_of(red) == [], "a section may use only the helpers at the page's top"
        SOUND_CUTS.add(red)
