import pytest

from dagclock.dagfile import read_source
from dagclock.model.instants import instant
from dagclock.model.release import NEWEST
from tests.dagfile.facts import facts_of
from tests.dagfile.forms import FORMS
from tests.dagfile.sources import NOW, Rejected, Unread


@pytest.mark.parametrize("major", NEWEST)
@pytest.mark.parametrize("name", FORMS)
def test_form(name, major):
    form = FORMS[name]
    file = read_source(form.source, NEWEST.values(), instant(NOW))
    readings = [dag.by_release[NEWEST[major].name] for dag in file.dags]
    match form.expected_in(major):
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
            assert NEWEST[major].name not in file.rejections
        case expected:
            (reading,) = readings
            assert (reading.rejection, reading.unknowns) == (None, ())
            facts = facts_of(reading.dag)
            facts["settings"] = {
                task_id: {name: facts["settings"][task_id][name] for name in wanted}
                for task_id, wanted in expected.get("settings", {}).items()
            }
            assert {key: facts[key] for key in expected} == expected
