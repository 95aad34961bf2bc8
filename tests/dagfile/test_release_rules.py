"""Each change in what a release accepts shows in a form, so the real DagBag is asked about it."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import pytest

from dagclock.dagfile import read_source
from dagclock.model.instants import instant
from dagclock.model.release import RELEASES
from tests.dagfile.facts import facts_of
from tests.dagfile.forms import FORMS
from tests.dagfile.sources import NOW
from tests.flips import in_place_of_its_release, undone

# No form can show these. Each fails here as soon as one does.
UNSHOWN = {
    "safe_mode_words": "it only picks a folder's files",
    "missing_context": "it shows when a task runs",
    "providers_refuse_uris": "it depends on which providers are installed",
    "parser_uses_unstored_timetable": "it needs a timetable from a plugin",
}


def outcome(name, release):
    file = read_source(FORMS[name].source, [release], instant(NOW))
    readings = (dag.by_release[release.name] for dag in file.dags)
    dags = [(bool(each.rejection), each.dag and facts_of(each.dag)) for each in readings]
    return bool(file.rejections), dags


@cache
def outcomes(release):
    return {name: outcome(name, release) for name in FORMS}


@pytest.mark.parametrize(
    ("rule", "before", "after", "rules"),
    [
        pytest.param(rule, before, after, rules, id=f"{after.name}-{rule}")
        for before, after in pairwise(RELEASES.values())
        for rule, rules in undone(before.dag_rules, after.dag_rules)
    ],
)
def test_without_the_change_a_form_is_read_differently(rule, before, after, rules):
    old, new = outcomes(before), outcomes(after)
    flipped = replace(after, dag_rules=rules)
    with in_place_of_its_release(flipped):
        is_shown = any(old[name] != new[name] != outcome(name, flipped) for name in FORMS)
    assert is_shown is (rule not in UNSHOWN), "show it in one of tests/dagfile/forms_of_*.py"
