"""Counts and durations."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from dagclock.book.words.vocabulary import NUMBER, ORDINAL, Unreadable, any_of, number

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_SECONDS["fortnight"] = 2 * _SECONDS["week"]
_MONTHS = {"month": 1, "year": 12}
UNIT = any_of([*_SECONDS, *_MONTHS])

# After an amount, these say that it is below zero. Their opposites say that it is above.
BACKWARDS = ("early", "earlier", "sooner", "before", "shorter", "fewer", "less")
_FORWARDS = ("late", "later", "after", "longer", "more")
_DIRECTION = re.compile(rf" (?:too )?({any_of(BACKWARDS + _FORWARDS)})(?: than)?(?= runs?$|$)")

_COUNT_WORDS = {"no": 0, "none": 0, "never": 0, "a": 1, "an": 1, "a single": 1, "once": 1} | {
    "twice": 2,
    "both": 2,
}
# Only nouns that add nothing to check. In "three failed runs", nobody has checked "failed".
_NOUN = r"(?:DAG )?runs?|times?|DAGs?|tasks?|updates?|events?|intervals?|dates?|ticks?"
_COUNT = re.compile(
    rf"(?:the )?({ORDINAL}|{NUMBER}|{any_of(_COUNT_WORDS)})(?: (?:{_NOUN}))?", re.IGNORECASE
)
_TERM = re.compile(
    rf"(?:^|,? and |,? )(half an?|{NUMBER}|an?)( and a half)?[- ]({UNIT})s?\b", re.IGNORECASE
)


def direction(words: str) -> tuple[str, int]:
    """The words without their "late" or "early", and the sign that it gives to the amount.

    >>> direction("2 hours early"), direction("two more runs")
    (('2 hours', -1), ('two runs', 1))
    """
    found = _DIRECTION.search(words)
    return _DIRECTION.sub("", words), -1 if found and found[1] in BACKWARDS else 1


def count_matches(words: str, value: float) -> bool:
    """Whether the words give this number. Decimals are compared to the places written."""
    count = count_meant(words)
    places = len(str(count).partition(".")[2])
    return count == (round(Decimal(value), places) if places else value)


def count_meant(words: str) -> Decimal:
    words, sign = direction(words)
    if not (found := _COUNT.fullmatch(words)):
        raise Unreadable("they are not a number; keep other words outside the claim")
    count = found[1].lower()
    return sign * (Decimal(_COUNT_WORDS[count]) if count in _COUNT_WORDS else number(count))


class Length(NamedTuple):
    months: Decimal
    seconds: Decimal
    slack: float  # Half of the smallest unit, after "about".


def length_meant(words: str) -> Length:
    words, sign = direction(words)
    words, rounded = re.subn("^[Aa]bout ", "", words)
    terms = list(_TERM.finditer(words))
    if not terms or "".join(term[0] for term in terms) != words:
        raise Unreadable('they are not a duration such as "23 hours" or "1 day 6 hours"')
    months = seconds = Decimal(0)
    slack = []
    for term in terms:
        amount = Decimal("0.5") if term[1].lower().startswith("half") else number(term[1])
        amount += Decimal("0.5") if term[2] else 0
        unit = term[3].lower()
        months += amount * _MONTHS.get(unit, 0)
        seconds += amount * _SECONDS.get(unit, 0)
        slack.append(_SECONDS.get(unit, 0) / 2 * rounded)
    return Length(sign * months, sign * seconds, min(slack))


def duration_matches(words: str, value: timedelta | relativedelta) -> bool:
    """Whether the words give this length: exactly or, after "about", to their smallest unit."""
    months, seconds, slack = length_meant(words)
    if isinstance(value, relativedelta):
        if months != 12 * value.years + value.months:
            return False
        value = timedelta(value.days, value.seconds, hours=value.hours, minutes=value.minutes)
    elif months:
        raise Unreadable("a timedelta has no months or years; give days")
    return abs(value.total_seconds() - float(seconds)) <= slack
