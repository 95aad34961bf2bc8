"""A clock time must be in the zone that the words around it name."""

import re
from collections.abc import Iterator
from datetime import datetime

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Reach, Said, Setting
from dagclock.book.words.moments import (
    CLOCK,
    ZONE_ABBREVIATION,
    instants_in,
    is_place,
    zone_spellings,
)

_PLACE = r"[A-Z][a-z_]+(?:/[A-Z][\w-]+)+|[A-Z][a-z]+(?: [A-Z][a-z]+)?"
_ZONE = re.compile(
    rf"\b(?P<short>(?:{ZONE_ABBREVIATION})(?:[-+\u2212]\d\d?(?::\d\d)?)?)\b"
    rf"|\b(?:In |At |On )?(?P<clocks>{_PLACE}|local)(?: time\b|['\u2019]s clocks\b)"
    rf"|(?<=\b[Ii]n )(?P<place>{_PLACE})\b"
    r"|(?P<key>\b[A-Z][a-z]+(?:/[A-Z][\w-]+)+)"
)
_REGIONS = {"Eastern": "E", "Central": "C", "Mountain": "M", "Pacific": "P"}


def named_zones(text: str, *, places: bool = False) -> list[Said[str]]:
    """With `places`, a bare "in Berlin" counts. Further from a time, it may be about the city."""
    found = []
    for match in _ZONE.finditer(text):
        name = match[match.lastgroup or 0]
        is_zone = match["short"] or name == "local" or name in _REGIONS or is_place(name)
        if is_zone and (places or not match["place"]):
            found.append(Said(match[0], match.start(), name))
    return found


def _is_in(moment: datetime, name: str) -> bool:
    spellings = zone_spellings(moment)
    if name == "local":
        return "UTC" not in spellings
    if region := _REGIONS.get(name) or (name[0] if re.fullmatch("[ECMP]T", name) else ""):
        return bool({f"{region}ST", f"{region}DT"} & set(spellings))
    if offset := re.search(r"([-+\u2212])(\d\d?)(:\d\d)?$", name):
        sign = "+" if offset[1] == "+" else "-"
        return f"{sign}{int(offset[2]):02}{offset[3] or ':00'}" in spellings
    return name in spellings


def _beside(setting: Setting) -> list[Said[str]]:
    after = named_zones(setting.after, places=True)
    if after and re.fullmatch(r",? ?\(?(?:in |on |by )?`?", setting.after[: after[0].start]):
        return after[:1]
    return []


def _unattached(text: str) -> list[Said[str]]:
    """Zones that speak for a whole sentence or table, and not for the one time before them."""
    return [said for said in named_zones(text) if not text[: said.start].endswith("\ufffc ")]


def _local_times(text: str) -> list[Said[str]]:
    """From further off, only "New York time" and the like speak for a clock time."""
    return [said for said in _unattached(text) if said.words.endswith(" time")]


def objections(setting: Setting, evidence: Evidence) -> Iterator[str]:
    moments = [moment for moment in instants_in(evidence.value) if moment.tzinfo]
    named = _beside(setting)
    has_clock = re.search(CLOCK, evidence.words, re.IGNORECASE)
    if has_clock and not named and not named_zones(evidence.words, places=True):
        named = setting.governing(_unattached, Reach.SENTENCE)
        opening = named_zones(setting.sentence, places=True)[:1]
        named = named or [said for said in opening if said.start == len("In ")]
        labels = (said for label in setting.labels for said in _unattached(label))
        named = named or list(labels) or setting.governing(_local_times, Reach.SECTION)
    for moment in moments if named else ():
        if not any(_is_in(moment, said.meaning) for said in named):
            yield f"is a time in {zone_spellings(moment)[0]}, not in {named[0].meaning}"
            return
