"""What each coming change of the clocks does to one DAG."""

from datetime import timedelta
from itertools import islice

from dagclock.diagnosis.changes import ClockChange, ClockEffect, Crossing, effect, reading
from dagclock.diagnosis.cron_crossing import LEFT_OUT, CronCrossing
from dagclock.diagnosis.forecast import Forecast
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT, zone_name
from dagclock.timetables import crons_of

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
ONE_SIDE = effect("none", "one-side")


def cross(forecast: Forecast, change: ClockChange) -> Crossing:
    """What `change` does to the DAG. It may be in another zone than the schedule's."""
    dag, stall = forecast.dag, forecast.stall
    if not dag.timetable.ticks:
        return (effect("none", "no-ticks"),)
    if not forecast.runs:
        return (effect("none", "no-runs"),)
    if stall and stall.change.at < change.at:
        return (effect("none", "stopped"),)
    crons = crons_of(dag.timetable)
    try:
        if crons and zone_name(forecast.zone) == zone_name(change.zone):
            return CronCrossing(dag, forecast.release, change).result()
        earliest, latest, _ = dag.restriction
        if (earliest and earliest > change.at) or (latest and latest < change.at):
            return (LEFT_OUT,)
        return (_seen_from_elsewhere(forecast, change) if crons else _off_clock(forecast, change),)
    except (TimetableError, OverflowError):
        return (ONE_SIDE,)


def _seen_from_elsewhere(forecast: Forecast, change: ClockChange) -> ClockEffect:
    there = forecast.zone
    moved = change.shift - ClockChange(change.at, there).shift
    if not moved:
        return effect("none", "changes-too", there=there)
    every_hour = all(cron.wall_clock.every_hour for cron in crons_of(forecast.dag.timetable))
    if every_hour and not moved % HOUR:
        return effect("none", "kept-there", there=there)
    return effect("drift", "drifts-here", there=there, moved=moved)


def _off_clock(forecast: Forecast, change: ClockChange) -> ClockEffect:
    """For ticks that are a fixed distance apart."""
    times = [info.run_after for info in islice(forecast.runs_from(change.at - MOMENT), 2)]
    if len(times) < 2 or not times[0] < change.at <= times[1]:
        return ONE_SIDE
    before, after = times
    pair = {"before": before, "after": after, "zone": change.zone}
    if (after - before) % DAY:
        return effect("none", "same-distance", **pair)
    moved = reading(after, change.zone) - reading(before, change.zone) - (after - before)
    if not moved:
        return effect("none", "changed-back")
    return effect("drift", "drifts", moved=moved, **pair)
