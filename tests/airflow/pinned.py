"""The stories that the simulator's own tests pin, so that real Airflow can play them too."""

from collections.abc import Iterator
from itertools import product

from dagclock.book.recording import recording
from dagclock.model.release import Release, release_named
from tests.scheduler import test_partitions, test_tasks


def pinned_stories(release: Release) -> dict[str, dict]:
    """By a name, the scenario of each test that takes this release as its `version`."""
    stories = {}
    for name, test in (vars(test_tasks) | vars(test_partitions)).items():
        for number, case in enumerate(_cases(test) if name.startswith("test_") else ()):
            if "version" in case and release_named(case["version"]) is release:
                with recording() as made:
                    test(**case)
                stories[f"{name.removeprefix('test_')}-{number}"] = made[0].airflow.scenario
    return stories


def _cases(test) -> Iterator[dict]:
    choices = [
        [
            {names: row} if isinstance(names, str) else dict(zip(names, row, strict=True))
            for row in rows
        ]
        for names, rows in (mark.args for mark in getattr(test, "pytestmark", ()))
    ]
    for parts in product(*choices):
        yield {name: value for part in parts for name, value in part.items()}
