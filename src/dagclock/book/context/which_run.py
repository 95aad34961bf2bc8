"""A claim about "the second run" or "the manual run" must read that one."""

import re
from collections.abc import Iterator

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Setting
from dagclock.book.words import MARK

_PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_QUALITIES = {
    "manual": ("run_type", "manual"),
    "scheduled": ("run_type", "scheduled"),
    "failed": ("state", "failed"),
}
_WHICH = re.compile(
    rf"\b(?:the|its|our|that|this) (?P<which>{'|'.join([*_PLACES, *_QUALITIES])})(?: `\S+`)? "
    r"(?:run|interval)\b(?! (?:after|since|that|to|of|with|on|in|under)\b)",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(r"\b(?:after|before|since|than|from|until|as|with|of) $", re.IGNORECASE)


def objections(setting: Setting, evidence: Evidence) -> Iterator[str]:
    text = setting.question or setting.before.rpartition(MARK)[2]
    found = [one for one in _WHICH.finditer(text) if not _PREPOSITION.search(text[: one.start()])]
    if not (found and evidence.holds and evidence.places):
        return
    which, run = found[-1]["which"].lower(), evidence.runs[0]
    if which in _PLACES:
        fits = _PLACES[which] in evidence.places
    else:
        attribute, value = _QUALITIES[which]
        fits = getattr(run, attribute) == value
    if not fits:
        yield f'follows "{found[-1][0]}", but is read from another: {run.run_id}'
