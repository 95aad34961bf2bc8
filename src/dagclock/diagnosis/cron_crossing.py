"""What a change of the clocks does to a cron, found by running the scheduler across it."""

from calendar import isleap
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo

from dagclock.diagnosis.changes import (
    ClockChange,
    ClockEffect,
    Crossing,
    EffectKind,
    effect,
    reading,
)
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.reasons.schedule import fault
from dagclock.diagnosis.simulation import installed, plain_dag
from dagclock.errors import TimetableError
from dagclock.model.dag import Dag
from dagclock.model.instants import MOMENT, offset_changes, to_utc
from dagclock.model.release import Release
from dagclock.scheduler import Simulation
from dagclock.scheduler.events import SchedulerDown, SchedulerUp
from dagclock.timetables import Cron, crons_of

DAY, SECOND = timedelta(days=1), timedelta(seconds=1)
# After this long, dates and weekdays repeat, and so does whatever a clock change can do.
CALENDAR_CYCLE = timedelta(days=146_097)

CALM, LEFT_OUT = effect("none", "calm"), effect("none", "left-out")

# The DAGs of one folder tend to share a few schedules.
_CROSSINGS: dict[object, Crossing] = {}
MOST_REMEMBERED = 4_096


def stalls(
    dag: Dag, release: Release, since: datetime, until: datetime
) -> Iterator["CronCrossing"]:
    """The clock changes from `since` to `until` that catchup does not get past."""
    if not (dag.catchup and dag.timetable.can_stall and (crons := crons_of(dag.timetable))):
        return
    cron, passed = crons[0], set()
    for at in offset_changes(cron.timezone, since, since + min(until - since, CALENDAR_CYCLE)):
        change = ClockChange(at, cron.timezone)
        if not cron.may_be_upset_by(change.shift) or (shape := _shape(cron, change)) in passed:
            continue
        with suppress(TimetableError):  # No ticks on one side of it.
            crossing = CronCrossing(dag, release, change)
            if crossing.result()[-1].kind == "stop":
                yield crossing
            elif crossing.is_whole:
                passed.add(shape)


def _shape(cron: Cron, change: ClockChange) -> object:
    """Equal for two changes that the cron cannot tell apart."""
    local, (_, _, *days) = reading(change.at, change.zone), cron.wall_clock.fields
    if days == ["*"] * 3:
        return change.shift, local.time()
    year = local.year if len(days) > 3 else isleap(local.year)
    return change.shift, f"{local:%w %m-%d %H:%M}", year


class CronCrossing:
    """Compares the runs that Airflow makes with the clock readings that the crons match."""

    def __init__(self, dag: Dag, release: Release, change: ClockChange) -> None:
        self.release, self.change, self.zone = release, change, change.zone
        self.crons = crons_of(dag.timetable)
        margin = abs(change.shift)
        self.first = change.at - margin
        # An every-hour cron carries the shift to its next tick, which may be days later.
        every_hour = any(cron.wall_clock.every_hour for cron in self.crons)
        following = min(cron.after(change.at + margin) for cron in self.crons)
        self.last = following + 2 * margin if every_hour else following
        start = max(cron.before(cron.before(self.first)) for cron in self.crons)
        self.start = min(start, self.first)

        # The DAG's own dates count only where they cut into this stretch.
        earliest, latest, catchup = dag.restriction
        self.earliest = max(earliest or self.start, self.start)
        self.latest = latest if latest and latest < self.last else None
        self.is_whole = self.earliest == self.start and not self.latest
        plain = plain_dag(dag.timetable, self.earliest, catchup=catchup)
        self.dag = replace(plain, end_date=self.latest)

    def result(self) -> Crossing:
        if self.is_whole and not any(map(self._may_be_disturbed, self.crons)):
            return (CALM,)
        dates = self.earliest, self.latest, self.dag.catchup
        key = self.dag.timetable.summary, dates, self.release, self.change
        if key not in _CROSSINGS:
            if len(_CROSSINGS) > MOST_REMEMBERED:
                _CROSSINGS.clear()
            _CROSSINGS[key] = self._simulate()
        return _CROSSINGS[key]

    def _may_be_disturbed(self, cron: Cron) -> bool:
        wall, reach = reading(self.change.at, self.zone), abs(self.change.shift)
        clock = cron.wall_clock
        return clock.every_hour or clock.after(wall - reach - MOMENT) <= wall + reach

    def _simulate(self) -> Crossing:
        if self.earliest > self.last or (self.latest and self.latest < self.start):
            return (LEFT_OUT,)
        cron, *others = self.crons
        if self.is_whole and not others and not cron.may_be_upset_by(self.change.shift):
            # It may tick every second, and each tick is a run, as on any other day.
            return tuple(self._compare(Counter(self._ticks(cron)), self.last)) or (CALM,)
        simulation = self._started()
        simulation.run_until(self.last)
        runs = tuple(run for run in simulation.runs if run.created_at >= self.first)
        decisions = simulation.record(self.dag.dag_id).decisions
        # What happens from the next change on belongs to that one.
        changes = offset_changes(self.zone, self.change.at + SECOND, self.last + DAY)
        end = min([self.last, *(at - 2 * abs(self.change.shift) for at in changes)])
        trouble = [d for d in decisions if d.since <= end and (d.plan.stalled or d.plan.error)]
        failure = []
        if trouble and (cause := fault(trouble[0])):
            is_stuck = self.dag.catchup and trouble[-1] is decisions[-1]
            end = trouble[0].since if is_stuck else end
            kind: EffectKind = "stop" if is_stuck else "loop"
            failure.append(effect(kind, "fault", at=trouble[0].since, cause=cause, zone=self.zone))
        made = Counter(run.run_after for run in runs if self.first <= run.run_after <= end)
        effects = (*self._compare(made, end), *failure)
        return effects or (CALM if runs else LEFT_OUT,)

    def _ticks(self, cron: Cron) -> Iterator[datetime]:
        tick = cron.round_up(self.first)
        while tick <= self.last:
            yield tick
            tick = cron.after(tick)

    def _started(self) -> Simulation:
        simulation = installed([self.dag], self.release, self.start)
        simulation.apply(SchedulerUp())
        return simulation

    def _compare(self, made: Counter[datetime], end: datetime) -> Iterator[ClockEffect]:
        def counts(due: datetime) -> bool:
            return due in made or self._is_within_dates(due)

        readings = {}
        for wall in self._readings(end):
            instants = _instants(wall, self.zone)
            if any(map(counts, instants or [self._moved(wall)])):
                readings[wall] = list(filter(counts, instants))
        expected = {at for instants in readings.values() for at in instants}
        extra = made - Counter(expected)
        found: dict[EffectKind, list[object]] = {}
        for wall, instants in sorted(readings.items()):
            ran = [at for at in instants if at in made]
            if not instants:
                kind, time = self._in_the_gap(wall, extra, expected)
            elif not ran:
                kind, time = "lost", instants[-1]
            elif len(instants) == 1:
                continue
            elif len(ran) == 2:
                kind, time = "doubled", wall.time()
            else:
                kind, time = "once", ran[0]
            found.setdefault(kind, []).append(time)
        if extra.total():
            found["extra"] = [*sorted(extra.elements())]
        day = self.change.old_reading.date()
        for kind, times in found.items():
            yield effect(kind, times=times, runs=len(times), day=day, zone=self.zone)

    def _in_the_gap(
        self, wall: datetime, extra: Counter[datetime], expected: set[datetime]
    ) -> tuple[EffectKind, object]:
        """What became of a reading that the clocks skip. Takes its run out of `extra`."""
        moved = self._moved(wall)
        if moved in expected:
            return "missing", wall.time()
        if not extra[moved]:
            return "lost", Facts("skipped-time", {"reading": wall})
        extra[moved] -= 1
        move = Facts("moved-time", {"reading": wall, "to": reading(moved, self.zone).time()})
        return "moved" if self._survives_a_parse(moved) else "race", move

    def _moved(self, wall: datetime) -> datetime:
        """Where Airflow puts a reading that the clocks skip."""
        return to_utc(wall.replace(tzinfo=self.zone, fold=1)) + self.change.shift

    def _is_within_dates(self, due: datetime) -> bool:
        if self.is_whole:
            return True
        dated = self.dag.timetable.restricted_date(due)
        return self.earliest <= dated <= (self.latest or dated)

    def _survives_a_parse(self, due: datetime) -> bool:
        """Whether the run is still made if the file is parsed before the scheduler gets to it."""
        simulation = self._started()
        simulation.run_until(due - MOMENT)
        simulation.apply(SchedulerDown())
        simulation.run_until(due + SECOND)
        simulation.apply(SchedulerUp())
        return any(run.run_after == due for run in simulation.runs)

    def _readings(self, end: datetime) -> Iterator[datetime]:
        # Where the clocks go back, the lowest reading comes at the change itself.
        first = min(reading(at, self.zone) for at in (self.first, self.change.at))
        last = reading(end, self.zone)
        for cron in self.crons:
            wall = cron.wall_clock.after(first - MOMENT)
            while wall <= last:
                yield wall
                wall = cron.wall_clock.after(wall)


def _instants(wall: datetime, zone: tzinfo) -> list[datetime]:
    """When the clocks show `wall`: never, once or twice."""
    offsets = {zone.utcoffset(wall.replace(fold=fold)) or timedelta() for fold in (0, 1)}
    tries = sorted((wall - offset).replace(tzinfo=UTC) for offset in offsets)
    return tries if len(tries) == 1 else [at for at in tries if reading(at, zone) == wall]
