"""Tells, by its form, that a sentence says something general about Airflow."""

import re

from dagclock.book.context.setting import masked
from dagclock.book.names import lines_with
from dagclock.book.words import MARK

# "A run that was never made" tells of one case.
_ABSOLUTE = re.compile(
    r"(?<!\bwas )(?<!\bwere )(?<!\bhad )(?<!\bhas )(?<!\bhave )(?<!\bnot )"
    r"\b(?:always|never)\b(?! (?:came|ran|made|did|got|began|[a-z]+[^e]ed)\b)"
    r"|\b(?:(?:old|new)est first|(?:lower|upper) bound|by default|defaults to)\b",
    re.IGNORECASE,
)
_THING = (
    r"(?:run|DAG|task|sensor|asset|dataset|backfill|timetable|pool|trigger|update|timedelta|cron"
    r"|consumer|producer)s?\b"
)
_SUBJECT = re.compile(
    r"(?:(?:So|But|And|Then|Yet|Here|Now|Meanwhile),? )?(?P<subject>"
    r"(?:(?:an? )?real )?Airflow(?! \d)|the (?:real )?(?:scheduler|triggerer|DAG processor)"
    r"|(?:un)?pausing|clearing|triggering|backfilling"
    rf"|(?:add|chang|delet|mov|remov|renam|sett|turn)ing(?= .*\b{_THING})"
    rf"|(?:an?|each|every|any) (?:\w+ed |\w+al |new )?{_THING}(?! (?:is|that|for|expression)\b)"
    r"|(?:an? \w+ (?:on|with) )?`(?P<name>\w+)(?:=[^`]*)?`) ",
    re.IGNORECASE,
)
_SAID_OF_CODE = re.compile(r"`(?P<name>\w+)(?:=[^`]*)?`, which\b")
_PROVISO = re.compile(r",? (until|unless|except|as long as|(?:only|even) (?:if|when))\b")


def has_absolute(sentence: str) -> bool:
    return bool(_ABSOLUTE.search(sentence))


def absolute(sentence: str) -> str:
    """Its "always", "never" or the like, other than in a quotation."""
    found = _ABSOLUTE.search(re.sub(r'["\u201c][^"\u201c\u201d]*["\u201d]', "", masked(sentence)))
    return found[0] if found else ""


def subject(sentence: str) -> str:
    """Airflow, or a kind of thing in it, if the sentence says what that does.

    >>> subject("So a failed run goes again."), subject("Our run goes again.")
    ('a failed run', '')
    """
    found = _SUBJECT.match(sentence) or _SAID_OF_CODE.search(sentence)
    if not found or not sentence.endswith(".") or (found["name"] and not lines_with(found["name"])):
        return ""
    return found["name"] or found["subject"]


def proviso(after: str) -> str:
    """The word with which the rest of a sentence narrows or widens a rule, if nothing backs it.

    >>> proviso(" until the DAG is cleared."), proviso(", so take care.")
    ('until', '')
    """
    found = None if MARK in after else _PROVISO.match(after)
    return found[1] if found else ""
