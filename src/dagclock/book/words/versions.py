"""The names of Airflow's lines and releases in running text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dagclock.model.release import RELEASES

_MINOR = r"[23]\.\d{1,2}(?:\.(?:\d+|x))?"
_ONE = rf"(?:{_MINOR}|[23](?:\.x)?)(?!\w|[.,:]\d)"
_UNIT_FOLLOWS = r"(?![- ](?:second|minute|hour|day|week|month|year|time)s?\b)"
_NAME = re.compile(
    r"\b(?:(?P<bound>before|until|up to|from|since|after) )?"
    rf"(?:(?:Airflow|version|release)s? |(?<!/)v(?=[23])|(?<![\w.#/-])(?<!Python )(?={_MINOR})"
    r"|(?:(?<=\bin )|(?<=\bon ))(?=[23](?:[,.;:)]\B|$| (?:it|the|an?|and|but|there|say)\b)))"
    rf"(?P<names>{_ONE}(?:(?:,| and| or| to) (?:Airflow )?{_ONE})*){_UNIT_FOLLOWS}"
    r"(?P<tail>\+| (?:or|and) (?:later|newer|earlier|older)\b| onwards?\b)?"
    r"|\b(?P<all>(?:both|each|either|every|all) (?:versions?|releases?))\b",
    re.IGNORECASE,
)
_SIGN = re.compile("[23]|version|release")  # Most sentences have none, and are spared the search.


class VersionName(NamedTuple):
    words: str
    start: int
    lines: frozenset[int]
    releases: frozenset[str]  # Those that it names by their minor. Empty for "Airflow 3".


def major(release: str) -> int:
    return int(release[0])


def _order(name: str) -> tuple[int, ...]:
    return tuple(int(part) for part in name.split(".")[:2] if part != "x")


def version_names(text: str) -> Iterator[VersionName]:
    """Each mention of a version. A span, such as "before 3.2", stays within the line.

    >>> [sorted(n.releases) or sorted(n.lines) for n in version_names("Airflow 2; before 3.2")]
    [[2], ['3.0', '3.1']]
    >>> list(version_names("/api/v2/assets"))
    []
    """
    for found in _NAME.finditer(text) if _SIGN.search(text.lower()) else ():
        if found["all"]:
            every = RELEASES if "release" in found[0] else ()
            lines = frozenset(map(major, RELEASES))
            yield VersionName(found[0], found.start(), lines, frozenset(every))
            continue
        names = [_order(name) for name in re.findall(_ONE, found["names"])]
        minors = [name for name in names if len(name) > 1]
        if not minors and (found["bound"] or " to " in found["names"]):
            continue  # "From Airflow 2 to 3" is a journey, and no claim's version.
        releases = _span(minors, found) if minors else frozenset()
        yield VersionName(found[0], found.start(), frozenset(n[0] for n in names), releases)


def _span(minors: list[tuple[int, ...]], found: re.Match[str]) -> frozenset[str]:
    first, last = minors[0], minors[-1]
    bound, tail = (found["bound"] or "").lower(), found["tail"] or ""
    line = [name for name in RELEASES if major(name) == first[0]]
    if " to " in found["names"]:
        return frozenset(name for name in RELEASES if first <= _order(name) <= last)
    if bound in ("before", "until"):
        return frozenset(name for name in line if _order(name) < first)
    if bound == "after":
        return frozenset(name for name in line if _order(name) > first)
    if bound == "up to" or re.search("earlier|older", tail):
        return frozenset(name for name in line if _order(name) <= first)
    if bound or tail:
        return frozenset(name for name in line if _order(name) >= first)
    return frozenset(".".join(map(str, minor)) for minor in minors)
