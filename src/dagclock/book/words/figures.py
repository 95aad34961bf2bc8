"""Finds the dates, clock times, weekdays, durations and counts of runs in running text."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from dagclock.book.words.amounts import UNIT
from dagclock.book.words.moments import CLOCK, ZONE_ABBREVIATION
from dagclock.book.words.vocabulary import (
    MONTH,
    MONTHS,
    NUMBER,
    NUMBER_WORDS,
    ORDINAL,
    WEEKDAY,
    any_of,
)

# Stands in the text for something that is not prose, such as a claim.
MARK = "\N{OBJECT REPLACEMENT CHARACTER}"


class Figure(NamedTuple):
    kind: str
    words: str
    start: int


# Numbers that name a thing and count nothing: "Airflow 2 and 3 run it", "chapter 4 runs".
_LABEL = re.compile(
    r"\b(?:Airflow|Python|versions?|releases?|croniter|pendulum)\s+\d(?:\.[\dx]+)*"
    r"(?:(?:,|\s+and|\s+or|\s+to)\s+[23](?:\.[\dx]+)*)*\b"
    rf"|(?<![\w.])[23]\.\d\d?(?:\.[\dx]+)?\b(?![-\s]*(?:{UNIT}|time|h\b))|^\d+\.\s"
    r"|\b(?:chapter|step|part|line|field|exercise|port|status|ISO|RFC)\s+\d+\b|\b\d+\s[kMG]B\b"
    r"|\b(?:chapter|step|line|port)s\s+(?:\d+,\s+)*\d+\s+(?:and|or|to)\s+\d+\b"
    r"|\b(?:in|on|under)\s+[23](?=[,.;:)]\B|\s+(?:it|the|an?|and|but|there|say|runs\s+are)\b|$)",
    re.IGNORECASE,
)
_N = rf"(?<![\w.,]){NUMBER}"
_ONE = r"(?:(?<![\w.,])1|(?<!\bthe\s)(?<!\bno\s)(?<!\bany\s)\bone|\ba\s+single)"
_MANY = rf"(?!(?:1(?![\d,.]\d|\d)|one\b)(?!\s+(?:hundred|thousand|million|dozen))){_N}"
_NOT_ADJECTIVE = (
    "a|an|the|and|or|but|of|to|in|on|at|as|by|for|from|with|that|which|who|when|where|if|it|its|"
    "you|your|we|they|their|will|would|can|may|must|should|not|never|is|are|has|have|had|"
    r"reason|way|thing|per|each|every|\w+[^su\W]s"
)
_ADJECTIVES = rf"(?:(?!(?:{_NOT_ADJECTIVE})\b)[a-z][\w-]*,?\s+){{0,3}}"
_SPAN = (
    r"(?:(?:more|whole|full|extra|further|calendar|business|working|missed|long|entire|complete"
    r"|consecutive|straight|solid|short|additional)\s+)?"
)
_THINGS = r"(?:interval|tick|update|event|retry|retrie|trie|attempt|backfill|slot|failure)"
_TIMES = rf"(?:once|twice|thrice|{_N}\s+times)"
_DAY = rf"(?:\d{{1,2}}(?:st|nd|rd|th)?|{MARK})"
_NAMED_MONTH = rf"(?-i:{MONTH}|{MONTH.upper()})"

_KINDS = {
    "date": [
        r"(?<!\d)\d{4}[-/\u2011]\d\d?[-/\u2011]\d\d?(?:T[\d:]+)?",
        r"\b\d{1,2}/\d{1,2}/\d{2,4}\b|\b\d{1,2}\.\d{1,2}\.\d{4}\b|\b20\d\d[01]\d[0-3]\d\b",
        rf"\b\d{{1,2}}[-/]{MONTH}\b(?:[-/]\d+)?|\b{MONTH}[-/]\d{{1,4}}\b|\b\d\d?-\d\d?-\d{{4}}\b",
        rf"(?<![\w/*])\d\d?/\d\d?(?![\w/])(?<!24/7)|\b\d\d?(?:st|nd|rd|th)?\s+(?:of\s+)?(?!may){MONTH}\b",
        rf"\b(?:in|since|until|of|from|by|early|late|mid)[-\s]+(?!may){MONTH}\b"
        rf"(?!\.?\s+(?:\d|{MARK}))",
        rf"\b(?-i:{MONTH})\s+(?:the\s+)?{ORDINAL}\b|\bon\s+the\s+{ORDINAL}(?=[.,;]|$)(?<!first)(?<!second)",
        rf"\b(?!(?-i:may)){MONTH}\.?\s+(?:the\s+)?(?:{_DAY}|\d{{4}})(?!\w)(?:,\s+\d{{4}}\b)?",
        rf"(?<![\w:]){_DAY}\s+(?:of\s+)?{_NAMED_MONTH}\b",
        rf"\b{ORDINAL}\s+of\s+(?:{_NAMED_MONTH}|(?:the|each|every)\s+month)\b",
        rf"\b(?-i:{any_of(set(MONTHS) - {'May'})})\b|(?<=[a-z]\s)(?-i:May)\b",
        r"\bthe\s+\d{1,2}(?:st|nd|rd|th)\b(?!\s+(?:run|field|time))",
        r"(?<![\w.,:/-])(?:19|20)\d\d\b",
    ],
    "clock time": [
        CLOCK,
        rf"{_N}\s+o['\u2019]clock|\b\d{{1,2}}h\d\d\b|\b\d{{1,4}}(?:\.\d\d)?\s?(?-i:UTC)\b",
        rf"(?:{_N}|(?<={MARK}))\s?(?:[ap]\.m\.|[ap]m\b)|{_N}\s+(?-i:{ZONE_ABBREVIATION})\b",
        rf"\b(?:half|quarter|{NUMBER})\s+past\s+{NUMBER}|\bquarter\s+to\s+{NUMBER}",
        rf"\bat\s+(?!one\b){NUMBER}(?=[.,;]?(?:\s|$))(?:[.,;]|$|\s+(?:sharp|on|each|every|and|in)\b)",
        rf"(?<={MARK})\s+(?:in\s+the\s+(?:afternoon|evening)|at\s+night)",
        rf"{_N}\s+(?:in\s+the\s+(?:morning|afternoon|evening)|at\s+night)",
    ],
    "weekday": [rf"\b(?-i:{WEEKDAY})\b|\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b"],
    "duration": [
        rf"{_N}(?:\s+and\s+a\s+half)?(?:\s*{_SPAN}(?:{UNIT}|night|weekday|morning|evening|weekend)s|-{UNIT})\b",
        rf"{_ONE}\s+{_SPAN}{UNIT}\b(?!,?\s+(?:you|someone|somebody|field|of\s+the))",
        rf"(?<!\bon\s)\b(?:half\s+)?an?\s+{_SPAN}(?!second){UNIT}\b"
        r"(?!-|['\u2019]s|\s+(?:of|when|that|which|whose|with|without|on\s+which|field|name)\b)",
        r"\ba\s+second\s+(?:later|earlier|before|after|late|early)\b",
        rf"\b(?:a\s+couple\s+of\s+{UNIT}s|every\s+other\s+{UNIT})\b",
        rf"{_N}\s?(?-i:h|hrs?|mins?|secs?|s|d)\b",
    ],
    "count of runs": [
        rf"{_MANY}(?:\s+(?:of\s+(?:the|its|these|those)\s+)?{_ADJECTIVES}(?:dag_?)?runs|-run)\b",
        rf"{_ONE}\s+{_ADJECTIVES}(?:dag_?)?run\b(?!\s+(?:after|to|from)\s+(?:another|the\s+next))",
        rf"\b(?:runs?|ran|running|fires?|fired|starts?|started|triggered|scheduled)\s+"
        rf"(?:(?:it|only|just|exactly)\s+)*{_TIMES}\b"
        r"(?!\s+(?:the|it|its|you|an?|both|all|they|this|that|every|each)\b)",
        rf"\b{_TIMES}\s+(?:(?:an?|per|every|each)\s+{UNIT}|daily|hourly|weekly|monthly)\b",
        rf"\b(?:(?:number|count)\s+of\s+runs|run\s+count)\s+(?:is|was|will\s+be)\s+{_N}",
        rf"\bruns:\s+{_N}\b",
        rf"(?<!between\s)(?<!the\s)(?<!at\s){_MANY}\s+times\b(?!:|\s+(?:of|as|on|in\s+the)\b)",
        rf"\b(?:runs?|ran|fires?|fired|starts?|started|triggers?|triggered)\s+"
        rf"(?:the\s+\w+|{MARK})\s+(?:twice|thrice)\b",
        r"\ba\s+(?:pair|couple)\s+of\s+runs\b",
    ],
    "count": [
        rf"(?<!between\s){_MANY}\s+(?:of\s+(?:the|its)\s+)?{_ADJECTIVES}{_THINGS}s\b",
        rf"\b(?:makes?|made|skips?|skipped|miss(?:es|ed)?|loses?|lost|queues?|creates?)\s+"
        rf"(?:only\s+|just\s+|all\s+)?{_MANY}(?=[.,;]|\s+(?:of\s+them|more)\b|$)",
    ],
    "default": [
        rf"\b(?:defaults?(?:\s+(?:limit|value))?|limit)\s+(?:is|to|of|was)\s+(?:only\s+)?{_MANY}",
        rf"{_MANY},?\s+(?:by|the)\s+default\b",
    ],
    # What is left. 0 and 1 are mostly where some numbering starts.
    "number": [r"(?<![\w.,:/#*-])(?:[2-9]|\d[\d,]*\d)(?![\w:/#*-]|\.\d)"],
}
_ANY_NUMBER = (
    rf"(?!one\b){_N}(?!\w)|\b\d+(?:st|nd|rd|th)\b|\b(?:twice|thrice)\b"
    r"|(?:^|\b(?:only|just|exactly|makes?|is|gets?)\s+)(?:one|once)\b(?!\s+of\b)"
)
# No form begins at a space or inside a word. Saying so once spares trying each of them there.
_START = rf"(?:(?!\s)|(?<={MARK}))(?!(?<=[a-z])[a-z])"
# Every form of a kind holds one of these. Most sentences hold none, and are spared the search.
_NUMBER_WORDS = {*NUMBER_WORDS, "once", "twice", "thrice", "single", "pair", "couple"}
_SIGNS = {
    "date": re.compile(rf"\d|\b(?:{MONTH.lower()}|{ORDINAL})\b"),
    "clock time": re.compile(rf"noon|midday|{MARK}\s?[ap]\.?m|evening|night"),
    "weekday": re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)"),
    "duration": re.compile(rf"\d|{UNIT}|night|morning|evening"),
    "default": re.compile("default|limit"),
    "number": re.compile(r"\d"),
}
_SIGNED_BY_A_NUMBER = {"clock time", "count of runs", "count"}
_ANY = "amount"
_CRON = re.compile(r"(?:[\d*?/,-]+\s+){2}[\w*?/,#-]+(?:\s+[\w*?/,#-]+){2,4}")


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    forms = "|".join(_KINDS[kind]) if kind in _KINDS else None
    return re.compile(f"{_START}(?:{forms})" if forms else _ANY_NUMBER, re.IGNORECASE)


def _kinds_signed(text: str) -> list[str]:
    kinds = {kind for kind, sign in _SIGNS.items() if sign.search(text)}
    if "number" in kinds or not _NUMBER_WORDS.isdisjoint(re.findall(r"\w+", text)):
        kinds |= _SIGNED_BY_A_NUMBER
    return [kind for kind in _KINDS if kind in kinds]


@lru_cache(1024)
def figures(text: str, *, any_number: bool = False) -> list[Figure]:
    """What in the text states a date, time, weekday, duration or count of runs.

    >>> [found.words for found in figures("Airflow 2 runs it on Jan 2, for one reason.")]
    ['Jan 2']
    """
    if not text.strip(f"{MARK} .,"):
        return []
    text = _LABEL.sub(lambda label: "#" * len(label[0]), text)
    found = []
    kinds = _kinds_signed(text.lower())
    for kind in [*kinds, _ANY] if any_number else kinds:
        for match in list(_pattern(kind).finditer(text)):
            found.append(Figure(kind, match[0].lstrip(f"{MARK}, "), match.start()))
            text = text[: match.start()] + "#" * len(match[0]) + text[match.end() :]
    return sorted(found, key=lambda figure: figure.start)


def is_code(span: str) -> bool:
    """Whether a code span is a cron expression, Python or a command, and so states nothing."""
    # A claim that has lost its role, or a value with a label in front.
    if re.fullmatch(r".+ <.+>|\w+ ?= ?\d{4}-\d\d-\d\d.*", span):
        return False
    return bool(
        _CRON.fullmatch(span.strip("\"'")) or re.search(r"\w[(\[]|=|\{\{|(?:^|\s)--?[a-z]", span)
    )
