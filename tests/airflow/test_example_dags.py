"""The reader against the real DagBag: on Airflow's example DAGs, and on our own table of forms."""

import json
import os
import re
from pathlib import Path

import pytest

from dagclock.dagfile import read_file
from dagclock.model.instants import instant
from dagclock.model.release import NEWEST, RELEASES
from tests.airflow.environments import python_for
from tests.airflow.real import run_inside
from tests.dagfile.facts import facts_of
from tests.dagfile.forms import FORMS
from tests.dagfile.sources import NOW

# The reader takes every package and plugin to be installed, and these files lack one here.
NOT_INSTALLED = re.compile(
    r"No module named '(?!airflow\.(?!providers))|is not installed|Unknown priority strategy"
    r"|OptionalProviderFeature"
)
# With any other remark, the reader has said that it is unsure of the tasks.
LEAVES_TASKS_KNOWN = {"a branch", "a short circuit", "a mapped task", "an asset alias"}
# These are templates or are worked out late, so the real task does not hold them.
NOT_COMPARED = ("target", "delta", "logical_date")
NOT_MODELLED = ("Partition", "Workday")
EVERY_RELEASE = bool(os.environ.get("EVERY_RELEASE"))


@pytest.fixture(
    scope="module", params=RELEASES.values() if EVERY_RELEASE else NEWEST.values(), ids=str
)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def real(release, tmp_path_factory):
    """For the examples and for the forms: what Airflow makes of each file, by its path."""
    forms, python = tmp_path_factory.mktemp("forms"), python_for(release)
    for name, form in FORMS.items():
        file_name = re.sub(r"\W+", "_", name)
        with (forms / f"{file_name}.py").open("x", encoding="utf-8") as file:
            file.write(form.source)
    (package,) = python.parents[1].glob("lib/*/site-packages/airflow")
    examples = package / "example_dags", package / "providers/standard/example_dags"
    run_inside(python, "bag_facts", NOW, forms / "loaded.json", forms, *examples)
    loaded = {"examples": {}, "forms": {}}
    for name, facts in json.loads((forms / "loaded.json").read_text()).items():
        loaded["forms" if Path(name).parent == forms else "examples"][Path(name)] = facts
    return loaded


def read(path, release):
    return read_file(path, [release], instant(NOW))


def lacks_a_package(loaded):
    return any(NOT_INSTALLED.search(error) for error in loaded["errors"])


def wrong_settings(dag_id, ours, theirs):
    for task_id in ours.keys() & theirs.keys():
        for name in (ours[task_id].keys() | theirs[task_id].keys()) - set(NOT_COMPARED):
            value, real = ours[task_id].get(name), theirs[task_id].get(name)
            if value != real:
                yield f"{dag_id}.{task_id}: {name} is {real!r}, not {value!r}"


def wrong_answers(path, loaded, release):
    """To say that something is unknown is never wrong."""
    file = read(path, release)
    readings = [dag.by_release[release.name] for dag in file.dags]
    unknown = file.unknowns or any(reading.unknowns for reading in readings)
    rejections = (
        file.rejections.get(release.name),
        *(reading.rejection for reading in readings),
    )
    rejection = next(filter(None, rejections), None)
    if bool(rejection) != bool(loaded["errors"]) and (rejection or not unknown):
        yield f"we say {rejection}; Airflow says {loaded['errors']}"
        return
    ours = {dag.dag_id for dag in file.dags}
    if (missed := loaded["dags"].keys() - ours) and None not in ours and not file.unknowns:
        yield f"we miss {missed}"
    for found, reading in zip(file.dags, readings, strict=True):
        if not reading.dag:
            continue
        facts, theirs = facts_of(reading.dag), loaded["dags"].get(found.dag_id, {})
        if found.unknown_outlets and set(facts["outlets"]) <= set(theirs.get("outlets", ())):
            del facts["outlets"]
        unmodelled, settings = facts.pop("unmodelled"), facts.pop("settings")
        if set(unmodelled) <= LEAVES_TASKS_KNOWN:
            yield from wrong_settings(found.dag_id, settings, theirs.get("settings", {}))
        else:
            del facts["edges"]
        for key, value in facts.items():
            if value != theirs.get(key):
                yield f"{found.dag_id}: {key} is {theirs.get(key)!r}, not {value!r}"


@pytest.mark.parametrize("kind", ["examples", "forms"])
def test_no_answer_is_wrong(real, release, kind):
    compared = {path: each for path, each in real[kind].items() if not lacks_a_package(each)}
    assert len(compared) > 0.9 * len(real[kind]) > 50
    wrong = [
        f"{path.name}: {answer}"
        for path, loaded in compared.items()
        for answer in wrong_answers(path, loaded, release)
    ]
    assert not wrong, "\n".join(wrong)


def test_nine_in_ten_examples_are_fully_read(real, release):
    modelled, fully_read = set(), set()
    for path, loaded in real["examples"].items():
        for dag_id, facts in loaded["dags"].items():
            if not any(word in facts["timetable"] for word in NOT_MODELLED):
                modelled.add(dag_id)
        fully_read |= {
            dag.dag_id for dag in read(path, release).dags if dag.by_release[release.name].dag
        }
    print(f"{release}: {len(fully_read & modelled)} of {len(modelled)} fully read")
    assert len(fully_read & modelled) >= 0.9 * len(modelled) > 50


def test_the_tasks_of_most_examples_are_known(real, release):
    files = (read(path, release) for path in real["examples"])
    dags = [found.by_release[release.name].dag for file in files for found in file.dags]
    known = [dag for dag in dags if dag and {u.what for u in dag.unmodelled} <= LEAVES_TASKS_KNOWN]
    print(f"{release}: the tasks of {len(known)} of {sum(map(bool, dags))} are compared")
    assert len(known) > 0.7 * sum(map(bool, dags))


def test_a_wrong_answer_is_noticed(real, release):
    path, loaded = next(item for item in real["forms"].items() if item[0].stem == "dates_naive")
    facts = loaded["dags"]["job"]

    def complaints(dags, errors=()):
        return list(wrong_answers(path, {"dags": dags, "errors": list(errors)}, release))

    assert complaints({"job": facts | {"zone": "CET"}}) == ["job: zone is 'CET', not 'UTC'"]
    retrying = {"work": facts["settings"]["work"] | {"retries": 1}}
    assert complaints({"job": facts | {"settings": retrying}}) == ["job.work: retries is 1, not 0"]
    assert complaints({"job": facts | {"edges": {}}}) == ["job: edges is {}, not {'work': []}"]
    assert complaints({"job": facts, "other": facts}) == ["we miss {'other'}"]
    assert complaints({}, ["broken"]) == ["we say None; Airflow says ['broken']"]
