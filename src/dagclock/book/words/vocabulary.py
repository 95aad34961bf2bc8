"""The names and numbers that both claims and the prose rule know."""

import re
from collections.abc import Iterable
from decimal import Decimal


class Unreadable(Exception):
    """The words cannot be read as a value of the kind they are compared with."""


def _list(words: str) -> list[str]:
    return words.split()


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of these words."""
    return f"(?:{'|'.join(sorted(set(words), key=lambda word: (-len(word), word)))})"


MONTHS = _list(
    "January February March April May June July August September October November December"
)
WEEKDAYS = _list("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
MONTH = any_of([*MONTHS, *(name[:3] for name in MONTHS), "Sept"])
_SHORT_DAYS = ("Tues", "Weds", "Thur", "Thurs")
WEEKDAY = any_of(
    [*(f"{name}s?" for name in WEEKDAYS), *(name[:3] for name in WEEKDAYS), *_SHORT_DAYS]
)

_UNITS = _list(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = _list("twenty thirty forty fifty sixty seventy eighty ninety")
_SMALL = {word: n for n, word in enumerate(_UNITS)} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1_000, "million": 1_000_000}
NUMBER_WORDS = (*_SMALL, *_SCALES)
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth"} | {
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_ORDINALS = {
    _IRREGULAR.get(word, re.sub("y$", "ie", word) + "th"): n for word, n in _SMALL.items() if n
}

_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
_BELOW_100 = rf"(?:{any_of(_TENS)}[-\s]{any_of(_UNITS[1:10])}|{any_of(_SMALL)})\b"
_SCALED = rf"(?:a|{_BELOW_100})(?:\s{any_of(_SCALES)})+\b"
NUMBER = rf"(?:{_DIGITS}|{_SCALED}(?:\s{_SCALED})*(?:\s(?:and\s)?{_BELOW_100})?|{_BELOW_100})"
ORDINAL = rf"(?:\d+(?:st|nd|rd|th)|(?:{any_of(_TENS)}[-\s])?{any_of(_ORDINALS)})"


def number(words: str) -> Decimal:
    """The value of words that match `NUMBER` or `ORDINAL`, or of "a".

    >>> [int(number(words)) for words in ("1,096", "twenty-first", "two hundred and six")]
    [1096, 21, 206]
    """
    if digits := re.match(_DIGITS, words):
        return Decimal(digits[0].replace(",", ""))
    total = group = 0
    for word in re.split(r"[-\s]", words.lower()):
        if word in ("thousand", "million"):
            total, group = total + group * _SCALES[word], 0
        elif word in _SCALES:
            group *= _SCALES[word]
        elif word != "and":
            group += 1 if word in ("a", "an") else (_SMALL | _ORDINALS)[word]
    return Decimal(total + group)


def position(name: str, names: list[str]) -> int:
    """Which month or weekday this name, or its abbreviation, is; the first is 1."""
    return [known[:3] for known in names].index(name[:3].title()) + 1
