"""Small pieces of English."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby, takewhile

from dateutil.relativedelta import relativedelta

from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.timetables import Span

MOST_LISTED = 3


def listed(items: Iterable[object], joint: str = "and") -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    *others, last = map(str, items)
    return f"{', '.join(others)} {joint} {last}" if others else last


def some_of(items: Sequence[object]) -> str:
    """
    >>> some_of(range(10))
    '0, 1 and 8 more'
    """
    if len(items) <= MOST_LISTED:
        return listed(items)
    return listed([*items[: MOST_LISTED - 1], f"{len(items) - MOST_LISTED + 1:,} more"])


def ordinal(number: int) -> str:
    """
    >>> [ordinal(number) for number in (1, 11, 22)]
    ['1st', '11th', '22nd']
    """
    endings = {} if number in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def stretches(numbers: Sequence[int], name: Callable[[int], str] = str) -> list[str]:
    """
    >>> stretches([1, 2, 3, 5, 6])
    ['1 to 3', '5', '6']
    """
    words = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        names = [name(number) for _, number in pairs]
        words += [f"{names[0]} to {names[-1]}"] if len(names) > 2 else names
    return words


def length(span: Span) -> str:
    """
    >>> length(timedelta(hours=25, minutes=30))
    '1 day, 1 hour and 30 minutes'
    """
    if isinstance(span, timedelta):
        span = relativedelta(days=span.days, seconds=span.seconds, microseconds=span.microseconds)
    units = ("year", "month", "day", "hour", "minute", "second", "microsecond")
    parts = [counted(amount, unit) for unit in units if (amount := getattr(span, f"{unit}s"))]
    return listed(parts or ["no time"])


def every(span: Span) -> str:
    """
    >>> every(timedelta(hours=1)), every(timedelta(days=4))
    ('every hour', 'every 4 days')
    """
    words = length(span)
    return f"every {words if ' and ' in words else words.removeprefix('1 ')}"


def spell_reading(reading: datetime) -> str:
    """What a clock shows, in no zone."""
    return spell(reading.replace(tzinfo=UTC)).removesuffix(" UTC")


def by_version(texts: dict[int, str], releases: int) -> str:
    """What each version does, with the sentences that all the `versions` share said once.

    >>> by_version({2: "It moves. It runs.", 3: "It moves. It stops."}, 2)
    'It moves. Airflow 2: It runs. Airflow 3: It stops.'
    """
    parts = {major: re.split(r"(?<=\.) ", text) for major, text in texts.items()}
    alike = takewhile(lambda same: len(set(same)) == 1, zip(*parts.values(), strict=False))
    shared = [same[0] for same in alike] if len(texts) == releases else []
    own = {major: " ".join(sentences[len(shared) :]) for major, sentences in parts.items()}
    return " ".join([*shared, *(f"Airflow {major}: {text}" for major, text in own.items() if text)])


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """
    >>> sentence("it fails"), sentence("did you mean this?")
    ('it fails.', 'did you mean this?')
    """
    return text if text.endswith((".", "?")) else f"{text}."
