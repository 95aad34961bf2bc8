"""Makes sentences of `Facts`, from templates.

A template is as for `str.format`. A value is written as its type asks, or as the name after a
colon says: `{runs:run}` counts, and `{months:months}` is one of `STYLES`. A template of several
parts leaves out each part for which a value is missing, None or False; True is written as nothing.
"""

import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from string import Formatter
from typing import Any

from dagclock.dagfile import Rejection
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.forecast import zone_of
from dagclock.diagnosis.reasons.reason import BlindSpot, Cause
from dagclock.model.instants import WEEKDAYS, spell, zone_name
from dagclock.model.plurals import counted
from dagclock.model.run import Run
from dagclock.views.cause_words import template_for
from dagclock.views.code_words import as_code, instead_of
from dagclock.views.cron_words import (
    MONTHS,
    describe_cron,
    what_is_wrong,
)
from dagclock.views.cron_words import WEEKDAYS as WEEKDAY_NAMES
from dagclock.views.phrases import (
    MOST_LISTED,
    capital,
    length,
    listed,
    ordinal,
    release_names,
    sentence,
    some_of,
    spell_reading,
)
from dagclock.views.schedule_words import describe

Template = str | tuple[str, ...]

MOVED = "A run time that the clocks skip is moved: {times}."
PAIR = "One is due at {before}, and the next at {after}."
# For the facts that stand inside a finding's, and for what a clock change does.
PHRASES: dict[str, Template] = {
    "exactly": "{runs:run}",
    "at-least": "at least {runs:run}",
    "runs-on": "The DAG runs {dag:schedule}.",
    "runs-when-triggered": "The DAG runs only when triggered.",
    "catchup-is-on": "Catchup is on, and unpausing makes {backlog}.",
    "catchup-is-off": "Catchup is off, and unpausing makes {backlog}.",
    "has-argument": "The DAG has {name}={value}.",
    "calm": "Runs keep their time on the clock.",
    "left-out": "The DAG has no runs around it.",
    "no-ticks": "The schedule does not follow the clock.",
    "no-runs": "There are no runs to move.",
    "stopped": "The schedule has stopped by then.",
    "one-side": "The schedule has no runs on both sides of it.",
    "changes-too": "The clocks of {there} change with it.",
    "kept-there": "Runs keep their time in {there}.",
    "drifts-here": "Runs keep their time in {there}, so here they come {moved:shift}.",
    "same-distance": f"Runs stay the same distance apart. {PAIR}",
    "changed-back": "The clocks have changed back by the next run.",
    "drifts": f"A timedelta ignores the clock, so runs come {{moved:shift}} by it. {PAIR}",
    "missing": "On {day} the clocks skip {times}, which makes {runs:run} fewer.",
    "doubled": "On {day} the clocks show {times} twice, and both count: {runs:run} more.",
    "moved": MOVED,
    "race": f"{MOVED} With catchup off, it is lost if the file is parsed just as it falls due.",
    "once": "A run time that the clocks show twice gets one run only: {times}.",
    "lost": "The schedule loses {runs:run}: {times}.",
    "extra": "The schedule gains {runs:run} that the cron does not ask for: {times}.",
    "fault": "At {at}, {cause}",
    "skipped-time": "{reading} (a time that the clocks skip)",
    "moved-time": "{reading} to {to}",
}


def _shift(moved: timedelta) -> str:
    return f"{length(abs(moved))} {'later' if moved > timedelta() else 'earlier'}"


def _failing(names: list[str]) -> str:
    return f"{release_names(names)} {'fails' if len(names) == 1 else 'fail'}"


def rejection_words(rejection: Rejection) -> str:
    if rejection.cron is None:
        return rejection.reason
    return what_is_wrong(rejection.cron, rejection.cron_fault)


def _located(rejection: Rejection) -> str:
    words = rejection_words(rejection)
    return f"line {rejection.line}: {words}" if rejection.line else words


def _spots(spots: Sequence[BlindSpot]) -> str:
    named = [
        f"line {spot.line}{f' of {spot.place}' if spot.place else ''}: {spot.what}"
        for spot in spots[:MOST_LISTED]
    ]
    more = f"; and {len(spots) - len(named):,} more" if len(spots) > len(named) else ""
    return "; ".join(named) + more


STYLES: dict[str, Callable[[Any], str]] = {
    "all": listed,
    "quoted": shlex.quote,
    "some": lambda names: some_of(list(dict.fromkeys(names))),
    "tasks": lambda ids: f"the task{'s' if len(ids) > 1 else ''} {some_of(ids)}",
    "located": _located,
    "spots": _spots,
    "any": lambda items: listed(items, "or"),
    "capital": capital,
    "code": as_code,
    "instead": instead_of,
    "weekday": WEEKDAY_NAMES.__getitem__,
    "cron": describe_cron,
    "fails": _failing,
    "months": lambda numbers: listed(MONTHS[number - 1] for number in numbers),
    "ordinal": ordinal,
    "releases": release_names,
    "schedule": lambda dag: describe(dag.timetable, dag.condition, zone_of(dag), dag),
    "shift": _shift,
}


def phrase(facts: Facts) -> str:
    return filled(PHRASES[facts.case], facts.values)


def cause_words(cause: Cause, **more: object) -> str:
    return filled(template_for(cause.code, cause.case), {**more, **cause.facts})


def filled(template: Template, values: Mapping[str, Any]) -> str:
    """Instants are written on the clocks of `values["zone"]`, if there is one.

    >>> filled(("It makes {n:run}.", "{is_late}They are late."), {"n": 2, "is_late": False})
    'It makes 2 runs.'
    """
    writer = _Writer(values.get("zone", UTC))
    if isinstance(template, str):
        return writer.vformat(template, (), values)
    lacking = {name for name, value in values.items() if value is None or value is False}
    known = values.keys() - lacking
    parts = (p for p in template if all(name in known for _, name, *_ in writer.parse(p) if name))
    return " ".join(writer.vformat(part, (), values) for part in parts)


class _Writer(Formatter):
    def __init__(self, zone: tzinfo) -> None:
        self.zone = zone

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec:
            style = STYLES.get(format_spec)
            return style(value) if style else counted(value, format_spec)
        return self._written(value)

    def _written(self, value: Any) -> str:
        match value:
            case True:
                return ""
            case Facts():
                return phrase(value)
            case Cause():
                return cause_words(value)
            case Run():
                return value.run_id
            case Rejection():
                return sentence(rejection_words(value))
            case datetime():
                return spell(value, self.zone) if value.tzinfo else spell_reading(value)
            case date():
                return f"{WEEKDAYS[value.weekday()]} {value}"
            case time():
                return f"{value:%H:%M}"
            case timedelta():
                return length(value)
            case tzinfo():
                return zone_name(value)
            case list():
                counts = Counter(map(self._written, value))
                return some_of([f"{w} ({n} runs)" if n > 1 else w for w, n in counts.items()])
        return str(value)
