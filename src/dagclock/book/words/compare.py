"""Compares an author's words with a value. The value's type says how the words are read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from enum import Enum
from textwrap import shorten

from dateutil.relativedelta import relativedelta

from dagclock.book.words.amounts import count_matches, count_meant, duration_matches, length_meant
from dagclock.book.words.figures import MARK, figures, is_code
from dagclock.book.words.moments import moment_matches, moment_meant
from dagclock.book.words.relations import Relation
from dagclock.book.words.vocabulary import MONTHS, Unreadable
from dagclock.model.instants import spell, zone_name

_NOTHING = re.compile(
    r"none|nothing|never|null|undefined|empty|not set|(?:no|without(?: an?)?)(?: [a-z_]+){0,2}",
    re.IGNORECASE,
)
_LONGEST = 300
_BETWEEN_ITEMS = re.compile(r",? (?:and then|and|then|or) |[,;] ")
_BETWEEN_ENDS = re.compile(r" (?:to|until) | ?[\N{EN DASH}\N{RIGHTWARDS ARROW}] ?")


def matches(words: str, value: object) -> bool:
    """Whether the words are true of the value. Raises `Unreadable` if they cannot describe it.

    >>> matches("Thursday, Jan 2", date(2025, 1, 2)), matches("Friday, Jan 2", date(2025, 1, 2))
    (True, False)
    """
    words = " ".join(words.split())
    if isinstance(value, bool):
        _refuse_figures(words)
        return value
    return _value_matches(words.replace("`", ""), value)


def mean_the_same(words: str, others: str, like: object) -> bool:
    """Whether both are ways to write one value, of the same kind as `like`.

    >>> mean_the_same("a day", "24 hours", timedelta())
    True
    """
    with suppress(Unreadable):
        match like:
            case bool():
                return False
            case int():
                return count_meant(words) == count_meant(others)
            case timedelta():
                return length_meant(words) == length_meant(others)
            case datetime() if like.tzinfo and (meant := moment_meant(words, like)):
                return meant == moment_meant(others, like)
    return words == others


def _refuse_figures(words: str) -> None:
    prose = re.sub("`(.*?)`", lambda span: MARK if is_code(span[1]) else span[1], words)
    if found := figures(prose, any_number=True):
        kind, figure, _ = found[0]
        raise Unreadable(
            f'the {kind} "{figure}" may not ride on a true-or-false expression; '
            "give it a claim of its own, on a value"
        )


def _value_matches(words: str, value: object) -> bool:
    match value:
        case bool():
            raise Unreadable("a list of true-or-false values checks nothing; use all(...)")
        case None:
            return bool(_NOTHING.fullmatch(words)) and not figures(words, any_number=True)
        case Enum():
            return _value_matches(words, value.value)
        case Relation():
            figure = value.figure(words)
            return figure is not None and _value_matches(figure, value.right) and value.holds
        case str():
            return _text_matches(words, value)
        case int() | float():
            return count_matches(words, value)
        case timedelta() | relativedelta():
            return duration_matches(words, value)
        case date() | time():
            return moment_matches(words, value)
        case tzinfo():
            return words == zone_name(value)
        case list() | tuple() | set() | frozenset() if not value:
            return _value_matches(words, None)
        case list() | tuple():
            return _items_match(words, value, ordered=True)
        case set() | frozenset():
            with suppress(Unreadable):
                if all(_value_matches(words, item) for item in value):
                    return True
            return _items_match(words, list(value), ordered=False)
    raise Unreadable(
        f"no words can be compared with a {type(value).__name__}; "
        "name one of its attributes, or make a list"
    )


def _text_matches(words: str, value: str) -> bool:
    # A plain word may take a capital, to start a sentence.
    if words == value or (value.replace(" ", "").isalpha() and words == value.capitalize()):
        return True
    if not re.match(r"\d{4}-\d\d-\d\d", value):
        return False
    try:
        moment = (date if len(value) == len("2025-01-02") else datetime).fromisoformat(value)
    except ValueError:
        return False
    return moment_matches(words, moment)


def _items_match(words: str, items: Sequence[object], *, ordered: bool) -> bool:
    if ordered and len(items) == 2:
        for start, end in _cuts(words.removeprefix("from "), _BETWEEN_ENDS):
            with suppress(Unreadable):
                if _value_matches(start, items[0]) and _value_matches(
                    _carry_month(end, items[0]), items[1]
                ):
                    return True
    if len(items) == 1:
        return _value_matches(words, items[0])
    # A comma may also stand inside an item ("Friday, Jan 3"), so every cut is tried.
    for first, rest in _cuts(words, _BETWEEN_ITEMS):
        for index in range(1 if ordered else len(items)):
            item, others = items[index], [*items[:index], *items[index + 1 :]]
            with suppress(Unreadable):
                if _value_matches(first, item) and _items_match(
                    _carry_month(rest, item), others, ordered=ordered
                ):
                    return True
    return False


def _cuts(words: str, separator: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    return ((words[: cut.start()], words[cut.end() :]) for cut in separator.finditer(words))


def _carry_month(rest: str, previous: object) -> str:
    """In "Jan 2, 3 and 4", a bare day is in the month of the date before it."""
    if isinstance(previous, str) and re.fullmatch(r"\d{4}-(?:0[1-9]|1[0-2])-\d\d", previous):
        previous = date(2000, int(previous[5:7]), 1)
    if isinstance(previous, date) and re.match(r"\d\d?(?:$|,| and | or )", rest):
        return f"{MONTHS[previous.month - 1]} {rest}"
    return rest


def show(value: object) -> str:
    """A value as failures and the ledger write it.

    >>> show([date(2025, 1, 2), timedelta(hours=23), "queued"])
    "[Thu 2025-01-02, 23:00:00, 'queued']"
    """
    match value:
        case datetime() if value.tzinfo:
            return spell(value, value.tzinfo)
        case date():
            return f"{value.ctime()[:3]} {value}"
        case time() | timedelta():
            return str(value)
        case Enum():
            return show(value.value)
        case Relation():
            return f"{show(value.left)} {value.sign} {show(value.right)}"
        case list() | tuple():
            return f"[{_abridged([show(item) for item in value])}]"
        case set() | frozenset():
            return f"{{{_abridged(sorted(show(item) for item in value))}}}"
    text = " ".join(repr(value).split())
    return text if len(text) <= _LONGEST else shorten(text, _LONGEST)


def _abridged(items: list[str], most: int = 12) -> str:
    more = [f"and {len(items) - most} more"] if len(items) > most else []
    return ", ".join(items[:most] + more)
