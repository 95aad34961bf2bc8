"""Small pieces of English."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby, takewhile
from typing import TypeVar

from dateutil.relativedelta import relativedelta

from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.model.release import RELEASES
from dagclock.model.timetable import Span

T = TypeVar("T")
MOST_LISTED = 3


def listed(items: Iterable[object], joint: str = "and") -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    *others, last = map(str, items)
    return f"{', '.join(others)} {joint} {last}" if others else last


def some_of(items: Sequence[object], most: int = MOST_LISTED) -> str:
    """
    >>> some_of(range(10))
    '0, 1 and 8 more'
    """
    if len(items) <= most:
        return listed(items)
    return listed([*items[: most - 1], f"{len(items) - most + 1:,} more"])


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


def release_names(names: Iterable[str]) -> str:
    """
    >>> release_names(["2.11", "3.1", "3.2", "3.3"]), release_names(["3.0", "3.1"])
    ('Airflow 2.11 and 3.1 to 3.3', 'Airflow 3.0 and 3.1')
    """
    order = list(RELEASES)
    return f"Airflow {listed(stretches(sorted(map(order.index, names)), order.__getitem__))}"


def alike(answers: Mapping[str, T]) -> dict[str, T]:
    """From an answer for each release, each different one under the releases that give it.

    >>> alike({"2.11": 1, "3.0": 2, "3.1": 2, "3.2": 2})
    {'Airflow 2.11': 1, 'Airflow 3.0 to 3.2': 2}
    """
    return {
        release_names(name for name, other in answers.items() if other == answer): answer
        for answer in answers.values()
    }


def by_release(texts: Mapping[str, str], is_everywhere: bool = True) -> str:
    """What each release does. If they are all that count, what they share is said once.

    >>> by_release({"2.11": "It moves. It runs.", "3.1": "It moves. It stops."})
    'It moves. Airflow 2.11: It runs. Airflow 3.1: It stops.'
    """
    if is_everywhere and len(different := set(texts.values())) == 1:
        return different.pop()
    parts = {who: re.split(r"(?<=\.) ", text) for who, text in alike(texts).items()}
    same = takewhile(lambda row: len(set(row)) == 1, zip(*parts.values(), strict=False))
    shared = [row[0] for row in same] if is_everywhere else []
    own = {who: " ".join(sentences[len(shared) :]) for who, sentences in parts.items()}
    return " ".join([*shared, *(f"{who}: {text}" for who, text in own.items() if text)])


def capital(text: str) -> str:
    """A name from code or from airflow.cfg keeps its spelling.

    >>> capital("it fails"), capital("start_date moves"), capital("core.parallelism is unknown")
    ('It fails', 'start_date moves', 'core.parallelism is unknown')
    """
    is_name = re.match(r"[a-z]*(?:_|\.\w|[(=])", text)
    return text if is_name else text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """
    >>> sentence("it fails"), sentence("did you mean this?")
    ('it fails.', 'did you mean this?')
    """
    return text if text.endswith((".", "?")) else f"{text}."
