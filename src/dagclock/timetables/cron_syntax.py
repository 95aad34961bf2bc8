"""Reads a cron expression as the newest croniter does.

Airflow leaves crons to whichever croniter is installed, and its versions disagree. Reading them
here gives one answer wherever dagclock is installed. `cron_versions` says where others differ.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from dagclock.errors import InvalidCron, Unknowable

MINUTE, HOUR, DAY_OF_MONTH, MONTH, DAY_OF_WEEK, SECOND, YEAR = range(7)
FIELD_NAMES = ("minute", "hour", "day of month", "month", "day of week", "second", "year")
SHORTEST_MONTH = 28
BOUNDS = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 6), (0, 59), (1970, 2099))
NAMES = {
    MONTH: ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
    DAY_OF_WEEK: ("sun", "mon", "tue", "wed", "thu", "fri", "sat"),
}
PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
# Airflow adds this one, in lower case only.
QUARTERLY = {"@quarterly": "0 0 1 */3 *"}
MAX_LENGTH = 1000
SPAN = re.compile(r"(?:\*|(?P<low>\w+)(?:-(?P<high>\w+))?)(?:/(?P<step>\d+))?", re.ASCII)
NTH_WEEKDAY = re.compile(r"(?P<days>\w+|\d+-\d+|[a-z]+-[a-z]+)#(?P<nth>\d+)", re.ASCII)
RANDOM_FIELD = re.compile(r"r(\(\d+-\d+\))?(/\d+)?")

# A number, "*" for all, or "l" for the last.
Value = int | str
# The ways in which an older croniter reads the text otherwise.
OldReading = Literal[
    "step-from-last-value",
    "step-round-the-end",
    "range-to-last-day",
    "range-to-0",
    "range-of-years",
    "full-day-field",
    "sunday-as-7",
    "day-0",
    "weekday-also-nth",
    "range-with-nth",
    "not-ascii",
]


@dataclass
class CronFields:
    """What each field of an expression allows."""

    expressions: list[str]  # The text of each, in lower case.
    expanded: list[list[Value]] = field(default_factory=list)
    nth_weekday_of_month: dict[int, set[Value]] = field(default_factory=dict)  # "5#2" and "L5"
    nearest_weekday: set[int] = field(default_factory=set)  # "15W"


def read_fields(expression: str, old: OldReading | None = None) -> CronFields:
    """Raises `InvalidCron` where croniter does. With `old`, that one rule is an older croniter's.

    >>> read_fields("*/20 22-1 L * fri").expanded
    [[0, 20, 40], [0, 1, 22, 23], ['l'], ['*'], [5]]
    """
    if len(expression) > MAX_LENGTH:
        raise Unknowable(f"the cron expression is over the limit of {MAX_LENGTH} characters")
    return _Reader(expression, old).read()


class _Reader:
    def __init__(self, expression: str, old: OldReading | None) -> None:
        self.expression, self.old = expression, old
        text = QUARTERLY.get(expression, expression).lower()
        if old == "not-ascii":
            text = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub(r"\s", " ", text))
        self.texts = re.findall(r"\S+", PRESETS.get(text, text), re.ASCII)
        self.fields = CronFields(self.texts)
        self.plain_weekdays: set[Value] = set()

    def read(self) -> CronFields:
        if not 5 <= len(self.texts) <= len(BOUNDS):
            raise self._invalid(f"it has {len(self.texts)} fields, not 5, 6 or 7")
        self.fields.expanded = [self._field(index, text) for index, text in enumerate(self.texts)]
        if self._mixes_weekday_forms():
            raise self._invalid("a plain day of the week cannot be listed with a form like 5#2")
        if any(map(RANDOM_FIELD.fullmatch, self.texts)):
            raise Unknowable(
                f"{self.expression!r} has an R field, which is drawn at random each time"
            )
        return self.fields

    def _field(self, index: int, text: str) -> list[Value]:
        if RANDOM_FIELD.fullmatch(text) or (text == "?" and index in (DAY_OF_MONTH, DAY_OF_WEEK)):
            return ["*"]
        if index == DAY_OF_MONTH and re.fullmatch(r"\d+w|w\d+", text):
            day = self._number(index, text.strip("w"))
            self.fields.nearest_weekday.add(day)
            return [day]
        read = self._weekdays if index == DAY_OF_WEEK else self._term
        values = {value for term in text.split(",") for value in read(index, term)}
        if self._counts_as_star(index, values):
            return ["*"]
        return sorted(values, key=lambda value: value if isinstance(value, str) else f"{value:02}")

    def _counts_as_star(self, index: int, values: set[Value]) -> bool:
        """A full day field does not, if the other is narrowed: a day may then fit either."""
        low, high = BOUNDS[index]
        if len(values) != high - low + 1:
            return False
        if index not in (DAY_OF_MONTH, DAY_OF_WEEK):
            return True
        other = self.texts[DAY_OF_WEEK if index == DAY_OF_MONTH else DAY_OF_MONTH]
        return "*" in other if self.old == "full-day-field" else other == "*" and "l" not in values

    def _weekdays(self, index: int, term: str) -> list[Value]:
        nth: Value
        if re.fullmatch(r"l\d+", term):
            days, nth = self._term(index, term[1:]), "l"
        elif written := NTH_WEEKDAY.fullmatch(term):
            days, nth = self._term(index, written["days"]), int(written["nth"])
            if nth not in range(1, 6):
                raise self._invalid(f"{term!r} must end in #1 to #5")
            if self.old == "range-with-nth" and re.match(r"\d+-", term):
                raise self._invalid(f"{term!r} must name its days")
        else:
            days = self._term(index, term)
            self.plain_weekdays |= set(days) - {"*"}
            return days
        for day in days:
            self.fields.nth_weekday_of_month.setdefault(int(day), set()).add(nth)
        return days

    def _mixes_weekday_forms(self) -> bool:
        with_nth, allowed = set(self.fields.nth_weekday_of_month), self.fields.expanded[DAY_OF_WEEK]
        plain = set(allowed) - with_nth - {"*"}
        if len(self.plain_weekdays) < 7 and self.old != "weekday-also-nth":
            plain |= self.plain_weekdays & with_nth
        return bool(with_nth and plain) and len(allowed) != 7

    def _term(self, index: int, term: str) -> list[Value]:
        if term == "*" or (term == "l" and index == DAY_OF_MONTH):
            return [term]
        if not (span := SPAN.fullmatch(term)):
            raise self._invalid(f"{term!r} is not a value, a range or a step")
        if not (step := int(span["step"] or 1)):
            raise self._invalid(f"{term!r} has a step of zero")
        first, last = BOUNDS[index]
        low = self._number(index, span["low"]) if span["low"] else first
        if not span["high"] and not span["step"]:
            return [low]
        old_reading: OldReading | None = None
        if not span["high"]:
            high, old_reading = last, "step-from-last-value"
        elif span["high"] == "l" and index == DAY_OF_MONTH:
            high, old_reading = last, "range-to-last-day"
        elif span["high"] == "0" and self.old == "range-to-0":
            high = 0
        else:
            high = self._number(index, span["high"])
            old_reading = "range-of-years" if index == YEAR else None
        if low == high and old_reading in (None, self.old):
            low, high = first, last  # "5-5" goes all the way round.
        return [*range(low, high + 1, step)] if low <= high else self._wrap(index, low, high, step)

    def _wrap(self, index: int, low: int, high: int, step: int) -> list[Value]:
        """A range such as "22-2", which goes on from the field's first value."""
        if index == YEAR and self.old != "range-of-years":
            raise self._invalid(f"the years {low}-{high} run backwards")
        first, last = BOUNDS[index]
        before_the_end = range(low, last + 1, step)
        resumed = before_the_end[-1] + step - (last - first + 1)
        if resumed > first and self.old == "step-round-the-end":
            resumed += 1
        return [*before_the_end, *range(resumed, high + 1, step)]

    def _number(self, index: int, text: str) -> int:
        first, last = BOUNDS[index]
        if text in NAMES.get(index, ()):
            return first + NAMES[index].index(text)
        if not (text.isascii() and text.isdigit()):
            raise self._invalid(f"{text!r} is not a value of field {index + 1}")
        number, count = int(text), len(self.texts)
        if (index, number) == (DAY_OF_WEEK, 7) and (count == 5 or self.old != "sunday-as-7"):
            return 0
        if (index, number, count) == (DAY_OF_MONTH, 0, 6) and self.old == "day-0":
            return 1
        if not first <= number <= last:
            raise self._invalid(f"{number} is out of range for field {index + 1}")
        return number

    def _invalid(self, fault: str) -> InvalidCron:
        return InvalidCron(self.expression, fault)
