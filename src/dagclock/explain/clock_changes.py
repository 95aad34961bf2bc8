"""What a change of the clocks does to a schedule, found by running the scheduler across it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from dagclock.dag import Dag
from dagclock.errors import TimetableError
from dagclock.explain.forecast import Forecast
from dagclock.explain.phrases import counted, length, some_of, spell_reading
from dagclock.explain.simulation import advance, installed, plain_dag
from dagclock.instants import MOMENT, WEEKDAYS, offset_changes, spell, to_utc, zone_name
from dagclock.reasons.schedule import fault
from dagclock.scheduler import Run, Scheduler
from dagclock.timetables import Cron, Delta
from dagclock.versions import Version

HORIZON = relativedelta(months=13)
DAY, SECOND = timedelta(days=1), timedelta(seconds=1)

# "missing" and "doubled" are what a cron for every hour should do; the next six are trouble.
Kind = Literal[
    "none", "drift", "missing", "doubled", "moved", "once", "lost", "extra", "race", "loop", "stop"
]


class Effect(NamedTuple):
    kind: Kind
    sentence: str


class Crossing(NamedTuple):
    """One version's way across one change, and the runs that it made there."""

    effects: tuple[Effect, ...]
    runs: tuple[Run, ...] = ()

    @property
    def words(self) -> str:
        return " ".join(effect.sentence for effect in self.effects)


class Change(NamedTuple):
    """The clocks of `zone` jump at `at`."""

    at: datetime
    zone: tzinfo

    @property
    def shift(self) -> timedelta:
        return _reading(self.at, self.zone) - _reading(self.at - MOMENT, self.zone) - MOMENT

    @property
    def day(self) -> str:
        old = _reading(self.at, self.zone) - self.shift
        return f"{WEEKDAYS[old.weekday()]} {old:%Y-%m-%d}"

    @property
    def words(self) -> str:
        new, way = _reading(self.at, self.zone), "forward" if self.shift > timedelta() else "back"
        jump = f"from {new - self.shift:%H:%M} to {new:%H:%M}"
        return f"{self.day}: {zone_name(self.zone)} goes {way} {jump}."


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


def changes_ahead(zone: tzinfo, now: datetime) -> list[Change]:
    return [Change(at, zone) for at in offset_changes(zone, now, now + HORIZON)]


def cross(forecast: Forecast, change: Change) -> Crossing:
    """What `change` does to the DAG. It may be in another zone than the schedule's."""
    dag, (earliest, latest, _) = forecast.dag, forecast.dag.restriction
    ticks = dag.timetable.ticks
    if not ticks:
        return _nothing("The schedule does not follow the clock.")
    if (earliest and earliest > change.at + DAY) or (latest and latest < change.at - DAY):
        return _nothing("The DAG's dates leave it out.")
    try:
        if not forecast.runs:
            return _nothing("There are no runs to move.")
        if isinstance(ticks[0], Delta):
            return _cross_delta(forecast, ticks[0], change)
        if zone_name(forecast.zone) != zone_name(change.zone):
            return _seen_from_elsewhere(forecast.zone, change)
        return _remembered(dag, forecast.version, change)
    except (TimetableError, OverflowError):
        return _nothing("The schedule has no runs on both sides of it.")


def _nothing(sentence: str) -> Crossing:
    return Crossing((Effect("none", sentence),))


def _seen_from_elsewhere(zone: tzinfo, change: Change) -> Crossing:
    moved = change.shift - Change(change.at, zone).shift
    if not moved:
        return _nothing(f"The clocks of {zone_name(zone)} change with it.")
    sentence = f"Runs keep their time in {zone_name(zone)}, so here they come {_by(moved)}."
    return Crossing((Effect("drift", sentence),))


def _by(shift: timedelta) -> str:
    return f"{length(abs(shift))} {'later' if shift > timedelta() else 'earlier'}"


def _cross_delta(forecast: Forecast, delta: Delta, change: Change) -> Crossing:
    # Start on the same grid as the runs that were forecast, two steps before the change.
    start = next(r.run_after for r in reversed(forecast.runs) if r.run_type == "scheduled")
    if isinstance(delta.span, timedelta):
        start += ((change.at - MOMENT - start) // delta.span - 1) * delta.span
    else:
        start = forecast.runs[0].logical_date or start
        while start < delta.after(start) < delta.after(delta.after(start)) < change.at:
            start = delta.after(start)
    dag = plain_dag(forecast.dag.timetable, start, catchup=True)
    scheduler = installed([dag], forecast.version, start)
    scheduler.set_up(True)
    runs = scheduler.runs
    advance(scheduler, lambda: runs and runs[-1].created_at >= change.at)
    if len(runs) < 2 or not runs[-2].created_at < change.at <= runs[-1].created_at:
        raise TimetableError
    before, after = runs[-2].created_at, runs[-1].created_at
    pair = f"{spell(before, change.zone)}, then {spell(after, change.zone)}"
    if (after - before) % DAY:
        return Crossing((Effect("none", f"Runs stay the same distance apart: {pair}."),))
    moved = _reading(after, change.zone) - _reading(before, change.zone) - (after - before)
    if not moved:
        return _nothing("The clocks have changed back by the next run.")
    sentence = f"A timedelta ignores the clock, so runs come {_by(moved)} by it: {pair}."
    return Crossing((Effect("drift", sentence),), tuple(runs[-2:]))


# The DAGs of one folder tend to share a few schedules.
_CROSSINGS: dict[object, Crossing] = {}
MOST_REMEMBERED = 4_096


def _remembered(dag: Dag, version: Version, change: Change) -> Crossing:
    timetable = dag.timetable
    parts = getattr(timetable, "parts", (timetable,))
    shape = tuple((str(part.ticks[0]), getattr(part, "interval", None)) for part in parts)
    key = timetable.name, shape, dag.catchup, version, change
    if key not in _CROSSINGS:
        if len(_CROSSINGS) > MOST_REMEMBERED:
            _CROSSINGS.clear()
        _CROSSINGS[key] = _CronCrossing(dag, version, change).result()
    return _CROSSINGS[key]


class _CronCrossing:
    """Compares the runs that Airflow makes with the clock readings that the crons match."""

    def __init__(self, dag: Dag, version: Version, change: Change) -> None:
        self.version, self.change, self.zone = version, change, change.zone
        self.crons = [ticks for ticks in dag.timetable.ticks if isinstance(ticks, Cron)]
        self.every_hour = any(cron.wall_clock.every_hour for cron in self.crons)
        margin = abs(change.shift)
        self.first = change.at - margin
        # An every-hour cron carries the shift to its next tick, which may be days later.
        following = min(cron.after(change.at + margin) for cron in self.crons)
        self.last = following + 2 * margin if self.every_hour else following
        start = max(cron.before(cron.before(self.first)) for cron in self.crons)
        self.start = min(start, self.first)
        self.dag = plain_dag(dag.timetable, self.start, catchup=dag.catchup)

    def result(self) -> Crossing:
        scheduler = self._started()
        scheduler.run_until(self.last)
        runs = tuple(run for run in scheduler.runs if run.created_at >= self.first)
        decisions = scheduler.state(self.dag.dag_id).decisions
        # What happens from the next change on belongs to that one.
        changes = offset_changes(self.zone, self.change.at + SECOND, self.last + DAY)
        end = min([self.last, *(at - 2 * abs(self.change.shift) for at in changes)])
        trouble = [d for d in decisions if d.since <= end and (d.plan.stalled or d.plan.error)]
        failure = []
        if trouble and (cause := fault(trouble[0])):
            is_stuck = self.dag.catchup and trouble[-1] is decisions[-1]
            end = trouble[0].since if is_stuck else end
            sentence = f"At {spell(trouble[0].since, self.zone)}: {cause.sentence}"
            failure.append(Effect("stop" if is_stuck else "loop", sentence))
        made = {run.run_after for run in runs if self.first <= run.run_after <= end}
        effects = (*self._compare(made, end), *failure)
        return Crossing(effects or (Effect("none", "Runs keep their time on the clock."),), runs)

    def _started(self) -> Scheduler:
        scheduler = installed([self.dag], self.version, self.start)
        scheduler.set_up(True)
        return scheduler

    def _compare(self, made: set[datetime], end: datetime) -> Iterator[Effect]:
        readings = {reading: _instants(reading, self.zone) for reading in self._readings(end)}
        expected = {at for instants in readings.values() for at in instants}
        extra = made - expected
        found: dict[Kind, list[str]] = {}
        for reading, instants in sorted(readings.items()):
            ran = [at for at in instants if at in made]
            if not instants:
                kind, words = self._in_the_gap(reading, extra, expected)
            elif not ran:
                kind, words = "lost", spell(instants[-1], self.zone)
            elif len(instants) == 1:
                continue
            elif len(ran) == 2:
                kind, words = "doubled", f"{reading:%H:%M}"
            else:
                kind, words = "once", spell(ran[0], self.zone)
            found.setdefault(kind, []).append(words)
        if extra:
            found["extra"] = [spell(at, self.zone) for at in sorted(extra)]
        for kind, items in found.items():
            runs = counted(len(items), "run")
            sentence = SENTENCES[kind].format(items=some_of(items), runs=runs, day=self.change.day)
            yield Effect(kind, sentence)

    def _in_the_gap(
        self, reading: datetime, extra: set[datetime], expected: set[datetime]
    ) -> tuple[Kind, str]:
        """What became of a reading that the clocks skip. Takes its run out of `extra`."""
        moved = to_utc(reading.replace(tzinfo=self.zone, fold=1)) + self.change.shift
        if moved in expected:
            return "missing", f"{reading:%H:%M}"
        if moved not in extra:
            return "lost", f"{spell_reading(reading)} (a time that the clocks skip)"
        extra.remove(moved)
        words = f"{spell_reading(reading)} to {_reading(moved, self.zone):%H:%M}"
        return "moved" if self._survives_a_parse(moved) else "race", words

    def _survives_a_parse(self, due: datetime) -> bool:
        """Whether the run is still made if the file is parsed before the scheduler gets to it."""
        scheduler = self._started()
        scheduler.run_until(due - MOMENT)
        scheduler.set_up(False)
        scheduler.run_until(due + SECOND)
        scheduler.set_up(True)
        return any(run.run_after == due for run in scheduler.runs)

    def _readings(self, end: datetime) -> Iterator[datetime]:
        # Where the clocks go back, the lowest reading comes at the change itself.
        first = min(_reading(at, self.zone) for at in (self.first, self.change.at))
        last = _reading(end, self.zone)
        for cron in self.crons:
            reading = cron.wall_clock.after(first - MOMENT)
            while reading <= last:
                yield reading
                reading = cron.wall_clock.after(reading)


MOVED = "A run time that the clocks skip is moved: {items}."
SENTENCES: dict[Kind, str] = {
    "missing": "On {day} the clocks skip {items}, which makes {runs} fewer.",
    "doubled": "On {day} the clocks show {items} twice, and both count: {runs} more.",
    "moved": MOVED,
    "race": f"{MOVED} With catchup off, it is lost if the file is parsed just as it falls due.",
    "once": "A run time that the clocks show twice gets one run only: {items}.",
    "lost": "The schedule loses {runs}: {items}.",
    "extra": "The schedule gains {runs} that the cron does not ask for: {items}.",
}


def _reading(at: datetime, zone: tzinfo) -> datetime:
    local = at.astimezone(zone)
    return datetime.combine(local, local.time()).replace(fold=0)


def _instants(reading: datetime, zone: tzinfo) -> list[datetime]:
    """When the clocks show `reading`: never, once or twice."""
    offsets = {zone.utcoffset(reading.replace(fold=fold)) or timedelta() for fold in (0, 1)}
    tries = sorted((reading - offset).replace(tzinfo=UTC) for offset in offsets)
    return tries if len(tries) == 1 else [at for at in tries if _reading(at, zone) == reading]
