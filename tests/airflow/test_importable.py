"""The table of importable names against the real releases. `make importable` renews it."""

import pytest

from dagclock.dagfile.importable import airflow_key
from dagclock.model.importable import TABLE
from dagclock.model.release import RELEASES
from tests.airflow.importable import census, changes

LATEST = {release.major: release for release in RELEASES.values()}


@pytest.fixture(scope="module", params=LATEST.values(), ids=str)
def real(request):
    return request.param, census(request.param)


def test_the_table_is_current(real):
    release, found = real
    mentioned = {line.partition(" ")[0] for line in TABLE.read_text().splitlines()}
    listed = {module: release.importable.names(module) for module in mentioned}
    ours = {module: names for module, names in listed.items() if names is not None}
    assert len(ours) > 400
    assert changes(ours, found.entries) == []


@pytest.mark.parametrize("name", ["DAG", "dag", "TaskGroup", "CronTriggerTimetable", "Variable"])
def test_a_class_is_recognised_wherever_it_imports(real, name):
    paths = [
        f"{module}.{alias}"
        for module, names in real[1].modules.items()
        for alias, origin in (names or {}).items()
        if origin.endswith(f":{name}") and alias == name
    ]
    assert len(paths) > 1
    assert {airflow_key(path) for path in paths} == {f"airflow.{name}"}
