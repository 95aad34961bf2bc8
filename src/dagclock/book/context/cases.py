"""Pairs of cases that are easily mixed up. A rule about one may not stand under the other."""

import re
from collections.abc import Iterator
from functools import partial

from dagclock.book.context.arguments import named_catchup, named_timetables
from dagclock.book.context.setting import Finder, Reach, Said, Setting, asserted


def _named(pattern: str, text: str) -> list[Said[str]]:
    found = re.finditer(pattern, text, re.IGNORECASE)
    return [Said(one[0], one.start(), one[1].lower()) for one in found]


def _catchup(text: str) -> list[Said[str]]:
    return [
        Said(said.words, said.start, "catchup on" if said.meaning else "catchup off")
        for said in named_catchup(text)
    ]


_PAIRS: dict[tuple[str, str], Finder[str]] = {
    ("catchup on", "catchup off"): _catchup,
    ("interval timetable", "trigger timetable"): named_timetables,
    ("cron", "timedelta"): partial(_named, r"\b(cron|timedelta)s?\b"),
    ("execution_timeout", "dagrun_timeout"): partial(_named, r"\b((?:execution|dagrun)_timeout)\b"),
}
CASES = [case for pair in _PAIRS for case in pair]


def ruled_out(words: str, setting: Setting) -> Iterator[str]:
    """The opposite of each case that the words stand under."""
    for pair, find in _PAIRS.items():
        named = asserted(words, find) or setting.governing(find, Reach.LABEL)
        if named:
            yield from set(pair) - {said.meaning for said in named}
