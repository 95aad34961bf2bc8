import pytest

from dagclock.dagfile import read_source
from dagclock.model.instants import instant
from dagclock.model.release import NEWEST, RELEASES
from tests.dagfile.facts import facts_of
from tests.dagfile.forms import FORMS
from tests.dagfile.sources import NOW, Rejected, Unread

NAMES = [release.name for release in NEWEST.values()]
CASES = [(name, release) for name, form in FORMS.items() for release in (*NAMES, *form.on)]


@pytest.mark.parametrize(("name", "release_name"), CASES)
def test_form(name, release_name):
    form, release = FORMS[name], RELEASES[release_name]
    file = read_source(form.source, [*NEWEST.values(), release], instant(NOW))
    readings = [dag.by_release[release_name] for dag in file.dags]
    match form.expected_in(release):
        case Rejected(words):
            (reading,) = readings
            assert reading.dag is None
            assert words in reading.rejection.reason
        case Unread(words):
            (reading,) = readings
            assert (reading.dag, reading.rejection) == (None, None)
            assert words in " ".join(unknown.what for unknown in reading.unknowns)
        case list(dag_ids):
            assert [reading.dag.dag_id for reading in readings] == dag_ids
            assert release_name not in file.rejections
        case expected:
            (reading,) = readings
            assert (reading.rejection, reading.unknowns) == (None, ())
            facts = facts_of(reading.dag)
            facts["settings"] = {
                task_id: {name: facts["settings"][task_id][name] for name in wanted}
                for task_id, wanted in expected.get("settings", {}).items()
            }
            assert {key: facts[key] for key in expected} == expected
