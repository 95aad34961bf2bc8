"""What each coming change of the clocks does to one DAG."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from dagclock.diagnosis.changes import Change, Crossing, Effect, reading
from dagclock.diagnosis.cron_crossing import LEFT_OUT, CronCrossing
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.phrases import length
from dagclock.diagnosis.simulation import advance, installed, plain_dag
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT, spell, zone_name
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import Cron, Delta, crons_of

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class ClockChange:
    change: Change
    crossings: dict[int, Crossing]  # By major version, for those whose runs are known.

    def as_json(self) -> dict[str, Any]:
        return {
            "at": self.change.at.isoformat(),
            "timezone": zone_name(self.change.zone),
            "shift_minutes": self.change.shift // timedelta(minutes=1),
            "message": self.change.words,
            "effects": {
                str(major): {"kinds": [e.kind for e in crossing.effects], "message": crossing.words}
                for major, crossing in self.crossings.items()
            },
        }


def cross(forecast: Forecast, change: Change) -> Crossing:
    """What `change` does to the DAG. It may be in another zone than the schedule's."""
    dag, stall = forecast.dag, forecast.stall
    if not (ticks := dag.timetable.ticks):
        return _nothing("The schedule does not follow the clock.")
    if not forecast.runs:
        return _nothing("There are no runs to move.")
    if stall and stall.change.at < change.at:
        return _nothing("The schedule has stopped by then.")
    try:
        if isinstance(ticks[0], Cron) and zone_name(forecast.zone) == zone_name(change.zone):
            return CronCrossing(dag, forecast.release, change).result()
        earliest, latest, _ = dag.restriction
        if (earliest and earliest > change.at) or (latest and latest < change.at):
            return Crossing((LEFT_OUT,))
        if isinstance(ticks[0], Delta):
            return _cross_delta(forecast, ticks[0], change)
        return _seen_from_elsewhere(forecast, change)
    except (TimetableError, OverflowError):
        return _nothing("The schedule has no runs on both sides of it.")


def _nothing(sentence: str) -> Crossing:
    return Crossing((Effect("none", sentence),))


def _seen_from_elsewhere(forecast: Forecast, change: Change) -> Crossing:
    there, moved = zone_name(forecast.zone), change.shift - Change(change.at, forecast.zone).shift
    if not moved:
        return _nothing(f"The clocks of {there} change with it.")
    if (
        all(cron.wall_clock.every_hour for cron in crons_of(forecast.dag.timetable))
        and not moved % HOUR
    ):
        return _nothing(f"Runs keep their time in {there}.")
    sentence = f"Runs keep their time in {there}, so here they come {_by(moved)}."
    return Crossing((Effect("drift", sentence),))


def _by(shift: timedelta) -> str:
    return f"{length(abs(shift))} {'later' if shift > timedelta() else 'earlier'}"


def _cross_delta(forecast: Forecast, delta: Delta, change: Change) -> Crossing:
    # Start on the same grid as the runs that were forecast, two steps before the change.
    if not (start := forecast.tick):
        raise TimetableError
    if isinstance(delta.span, timedelta):
        start += ((change.at - MOMENT - start) // delta.span - 1) * delta.span
    else:
        dates = (run.logical_date for run in forecast.runs if run.run_type == "scheduled")
        start = next(dates, None) or start
        while start < delta.after(start) < delta.after(delta.after(start)) < change.at:
            start = delta.after(start)
    dag = plain_dag(forecast.dag.timetable, start, catchup=True)
    simulation = installed([dag], forecast.release, start)
    simulation.apply(SchedulerUp())
    runs = simulation.runs
    advance(simulation, lambda: runs and runs[-1].created_at >= change.at)
    if len(runs) < 2 or not runs[-2].created_at < change.at <= runs[-1].created_at:
        raise TimetableError
    before, after = runs[-2].created_at, runs[-1].created_at
    first, second = spell(before, change.zone), spell(after, change.zone)
    pair = f"One is due at {first}, and the next at {second}."
    if (after - before) % DAY:
        return _nothing(f"Runs stay the same distance apart. {pair}")
    moved = reading(after, change.zone) - reading(before, change.zone) - (after - before)
    if not moved:
        return _nothing("The clocks have changed back by the next run.")
    sentence = f"A timedelta ignores the clock, so runs come {_by(moved)} by it. {pair}"
    return Crossing((Effect("drift", sentence),))
