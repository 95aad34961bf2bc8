"""Any schedule in plain words."""

from datetime import timedelta, tzinfo

from dagclock.model.assets import Asset, Condition
from dagclock.model.dag import Dag
from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.timetables import (
    ContinuousTimetable,
    Cron,
    Delta,
    EventsTimetable,
    MultipleCronTriggerTimetable,
    NullTimetable,
    OnceTimetable,
    Span,
    Ticks,
    Timetable,
    TriggerTimetable,
)
from dagclock.views.cron_words import describe_cron
from dagclock.views.phrases import every, length

# With one of these, a relativedelta jumps to a place in the calendar, so it has no one length.
PLACES = ("year", "month", "day", "weekday", "hour", "minute", "second", "microsecond")


def describe(
    timetable: Timetable, condition: Condition | None, zone: tzinfo, dag: Dag | None = None
) -> str:
    """When runs are due, as a phrase in lower case. The `dag`, if known, adds the finer points."""
    by_time = _by_time(timetable, zone)
    if not condition:
        return f"{by_time}, each run for one partition" if timetable.is_partitioned else by_time
    if dag and dag.needs_assets_and_time:
        return f"{by_time}, but each run waits until there has been an update of {condition}"
    by_updates = _by_updates(condition)
    if dag and dag.partitioning:
        whole = ", once enough of its parts have come" if dag.partitioning.rollups else ""
        by_updates += f", with a run for each partition key{whole}"
    return f"{by_time}; also {by_updates}" if timetable.can_be_scheduled else by_updates


def _by_updates(condition: Condition) -> str:
    if len(condition.assets) == 1:
        return f"when {condition.assets[0]} is updated"
    if not isinstance(condition, Asset) and all(isinstance(p, Asset) for p in condition.parts):
        verb = "have all been updated" if condition.needs_all else "is updated"
        return f"when {condition} {verb}"
    return f"when there has been an update of {condition}"


def _by_time(timetable: Timetable, zone: tzinfo) -> str:
    match timetable:
        case NullTimetable():
            return "never by itself, only when it is triggered"
        case OnceTimetable():
            return "once, as soon as its start_date has come"
        case ContinuousTimetable():
            return "continuously: a new run as soon as the last one ends"
        case EventsTimetable(event_dates=[]):
            return "on the dates in a list, which is empty"
        case EventsTimetable(event_dates=[only]):
            return f"at {spell(only, zone)}, the one date in its list"
        case EventsTimetable(event_dates=dates):
            first, last = spell(dates[0], zone), spell(dates[-1], zone)
            return f"on {counted(len(set(dates)), 'listed date')}, from {first} to {last}"
        case MultipleCronTriggerTimetable(parts=parts):
            return "; also ".join(_by_time(part, zone) for part in parts)
        case TriggerTimetable(ticks=[ticks], interval=interval) if interval:
            return f"{_ticks(ticks)}, each run covering the {_span(interval)} before it"
        case Timetable(ticks=[ticks]):
            return _ticks(ticks)
    return f"when the custom timetable {timetable.name} says"


def _ticks(ticks: Ticks) -> str:
    if isinstance(ticks, Cron):
        return describe_cron(ticks.wall_clock)
    assert isinstance(ticks, Delta)
    return every(ticks.span) if _has_length(ticks.span) else f"at each step of {ticks}"


def _span(span: Span) -> str:
    return length(span) if _has_length(span) else repr(span)


def _has_length(span: Span) -> bool:
    return isinstance(span, timedelta) or all(getattr(span, place) is None for place in PLACES)
