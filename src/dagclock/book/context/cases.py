"""Pairs of cases that are easily mixed up. A rule about one may not stand under the other."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from dagclock.book.context.arguments import named_catchup, named_timetables
from dagclock.book.context.setting import Finder, Reach, Said, Setting, asserted
from dagclock.book.rules.writing import OPPOSITES


@lru_cache(256)
def _named(pattern: str, text: str) -> list[Said[str]]:
    found = re.finditer(pattern, text, re.IGNORECASE)
    return [Said(one[0], one.start(), one[1].lower()) for one in found]


def _catchup(text: str) -> list[Said[str]]:
    return [
        Said(said.words, said.start, "catchup on" if said.meaning else "catchup off")
        for said in named_catchup(text)
    ]


_FINDERS: list[Finder[str]] = [  # One for each of `OPPOSITES`.
    _catchup,
    named_timetables,
    partial(_named, r"\b(cron|timedelta)s?\b"),
    partial(_named, r"\b((?:execution|dagrun)_timeout)\b"),
]


def ruled_out(words: str, setting: Setting) -> Iterator[str]:
    """The opposite of each case that the words stand under."""
    for pair, find in zip(OPPOSITES, _FINDERS, strict=True):
        named = asserted(words, find) or setting.governing(find, Reach.LABEL)
        if named:
            yield from set(pair) - {said.meaning for said in named}
