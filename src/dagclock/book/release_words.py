"""Sets of releases, read from an author's words and put back into words."""

import re
from collections.abc import Iterable
from functools import cache

from dagclock.errors import DagclockError
from dagclock.model.release import RELEASES
from dagclock.views.phrases import release_names

_FORMS = '"From 3.2", "Before 3.2", "Up to 3.3", "On 3.0 and 3.1" or "On 3.0 to 3.3"'
_NAME = r"(\d+\.\d+)"


def read_releases(words: str) -> frozenset[str]:
    """The releases that these words name.

    >>> sorted(read_releases("Before Airflow 3.1")), sorted(read_releases("from 3.3"))
    (['2.10', '2.11', '3.0'], ['3.3', '3.4'])
    """
    names = list(RELEASES)
    for name in re.findall(_NAME, words):
        if name not in names:
            raise DagclockError(f"there is no Airflow {name}; there are {', '.join(names)}")
    text = re.sub(r"^(on|in|for) |airflow ", "", " ".join(words.lower().split()))
    if found := re.fullmatch(rf"(?:from|since) {_NAME}|{_NAME} (?:and|or) later", text):
        return frozenset(names[names.index(found[1] or found[2]) :])
    if found := re.fullmatch(rf"(before|up to) {_NAME}", text):
        end = names.index(found[2]) + (1 if found[1] == "up to" else 0)
        return frozenset(names[:end])
    releases: set[str] = set()
    for part in re.split(r", and |, | and ", text):
        if not (found := re.fullmatch(rf"{_NAME}(?: to {_NAME})?", part)):
            raise DagclockError(f"write it like {_FORMS}")
        releases.update(names[names.index(found[1]) : names.index(found[2] or found[1]) + 1])
    return frozenset(releases)


@cache
def line_of(name: str) -> frozenset[str]:
    """Every release with the same major as this one."""
    return frozenset(n for n, other in RELEASES.items() if other.major == RELEASES[name].major)


def in_order(releases: Iterable[str]) -> list[str]:
    chosen = set(releases)
    return [name for name in RELEASES if name in chosen]


def as_words(releases: Iterable[str]) -> str:
    """Oldest first, with three or more in a row as a range.

    >>> as_words({"3.3", "3.2", "3.1", "2.10"})
    '2.10 and 3.1 to 3.3'
    """
    return release_names(set(releases)).removeprefix("Airflow ")
