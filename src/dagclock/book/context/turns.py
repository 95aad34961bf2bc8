"""Words beside a claim that turn it round: "not", "before", "at least", "early"."""

import re
from collections.abc import Iterator
from datetime import timedelta

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Setting, masked
from dagclock.book.words import MARK
from dagclock.book.words.amounts import BACKWARDS
from dagclock.book.words.moments import instants_in
from dagclock.book.words.vocabulary import any_of

_NOT = r"(?:\b(?:not(?! only| just)|never|cannot|neither|nor|no longer)\b|n['\u2019]t\b)"
_NEGATION = re.compile(rf"{_NOT}|\b(?:instead of|rather than|other than|except|fails? to)\b", re.I)
_NOTHING = re.compile(r"\b(?:no (?:\w+ )?(?:runs?|tasks?)|none|nothing)\b", re.IGNORECASE)
_CANCELS = re.compile(r"\b(?:until|till|only|that|whether|why|how|what)\b", re.IGNORECASE)
_DENIED = re.compile(rf"(?: \w+)?? (?:is|are|was|were|do|does|did|will|would|has|have) ?{_NOT}")
_ORDER = re.compile(
    r"(?<=\w) (?:(?:well|just|long|shortly|soon|on or) )?"
    r"(before|after|ahead of|prior to|past|(?:earlier|later|sooner) than)(?: the)? $",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"\b((?:more|less|fewer|longer|shorter) than|over|under|nearly|almost|half(?: of)?|twice"
    r"|double|all but|at (?:least|most)) $",
    re.IGNORECASE,
)
_BRING_IN = "bring it into the claim, and compare: {claim}`before Jan 6 <run.ds < other.ds>`"


def objections(setting: Setting, evidence: Evidence) -> Iterator[str]:
    if not evidence.holds:
        return
    before, value = masked(setting.before), evidence.value
    is_amount = isinstance(value, int | float | timedelta) and not isinstance(value, bool)
    turn = _negation(before, evidence) or _DENIED.match(masked(setting.after))
    if not turn and (instants_in(value) or evidence.attribute == "ds"):
        turn = _ORDER.search(before)
    if not turn and is_amount:
        turn = _AMOUNT.search(before)
    if turn:
        yield f'is turned round by "{turn[0].strip()}", which nothing checks: {_BRING_IN}'
    backwards = BACKWARDS if isinstance(value, timedelta) else ("fewer", "less")
    if is_amount and (way := re.match(rf" (?:too )?({any_of(backwards)})\b", setting.after)):
        yield (
            f'is followed by "{way[1]}", which nothing checks: bring it into the claim, and '
            "subtract so that the value is below zero"
        )


def denial(setting: Setting) -> str:
    """The "not" or the like that stands before the words in their clause, if any."""
    found = _NEGATION.search(masked(setting.before))
    return found[0] if found and not _CANCELS.search(setting.before, found.end()) else ""


def _negation(before: str, evidence: Evidence) -> re.Match[str] | None:
    found = _NEGATION.search(before)
    # "No run covers X" may rightly be said of a gap, but not of what a run does.
    if not found and evidence.runs and MARK not in before:
        found = _NOTHING.search(before)
    return None if found is None or _CANCELS.search(before, found.end()) else found
