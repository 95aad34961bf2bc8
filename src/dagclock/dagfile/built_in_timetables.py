"""Airflow's cron and delta timetables, as classes for a plugin to build on.

They have the methods that Airflow's have, and leave the work to the simulator's own timetables.
"""

import json
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import pendulum
from dateutil.relativedelta import relativedelta

from dagclock.errors import Unknowable
from dagclock.model.instants import instant, zone
from dagclock.model.release import Release
from dagclock.timetables import (
    Cron,
    DagRunInfo,
    DataInterval,
    Delta,
    IntervalTimetable,
    Span,
    TimeRestriction,
    Timetable,
    TriggerTimetable,
)
from dagclock.timetables.custom import as_pendulum

_release: ContextVar[Release] = ContextVar("release")
NO_TIME = timedelta()
# Airflow's classes call these, and the stand-ins do not, so to replace one would go unnoticed.
INNER_METHODS = (
    *("_get_next", "_get_prev", "_align_to_next", "_align_to_prev"),
    *("_skip_to_latest", "_calc_first_run", "_round"),
)


class BuiltIn:
    _played: Timetable

    def next_dagrun_info(
        self, *, last_automated_data_interval: Any, restriction: Any
    ) -> DagRunInfo | None:
        last = last_automated_data_interval
        earliest, latest, catchup = restriction
        info = self._played.next_run(
            last and DataInterval(*map(instant, last)),
            TimeRestriction(earliest and instant(earliest), latest and instant(latest), catchup),
            datetime.now(UTC),
        )
        return info and DagRunInfo(as_pendulum(info.run_after), _interval(info.data_interval))

    def infer_manual_data_interval(self, *, run_after: datetime) -> DataInterval:
        return _interval(self._played.manual_interval(instant(run_after)))

    def _get_next(self, current: datetime) -> datetime:
        return as_pendulum(self._played.ticks[0].after(instant(current)))

    def _get_prev(self, current: datetime) -> datetime:
        return as_pendulum(self._played.ticks[0].before(instant(current)))

    def _align_to_next(self, current: datetime) -> datetime:
        return as_pendulum(self._played.ticks[0].round_up(instant(current)))

    def _align_to_prev(self, current: datetime) -> datetime:
        return as_pendulum(self._played.ticks[0].round_down(instant(current)))


class OnCron(BuiltIn):
    def _cron(self, expression: str, timezone: Any) -> Cron:
        self._expression = expression
        self._timezone: Any = zone(timezone) if isinstance(timezone, str) else timezone
        return Cron(expression, self._timezone, _release.get())

    def serialize(self) -> dict[str, Any]:
        if isinstance(self._timezone, pendulum.FixedTimezone):
            raise Unknowable("a plugin's timetable has a fixed offset for its zone")
        return {"expression": self._expression, "timezone": self._timezone.name}


class CronDataIntervalTimetable(OnCron):
    def __init__(self, cron: str, timezone: Any) -> None:
        self._played = IntervalTimetable(self._cron(cron, timezone), _release.get())

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(data["expression"], zone(data["timezone"]))


class CronTriggerTimetable(OnCron):
    def __init__(
        self, cron: str, *, timezone: Any, interval: Span = NO_TIME, **later: bool | timedelta
    ) -> None:
        """`later` is for `run_immediately`, which not every release has."""
        release = _release.get()
        defaults = {"run_immediately": False} if release.dag_rules.has_run_immediately else {}
        if unknown := later.keys() - defaults.keys():
            raise TypeError(f"CronTriggerTimetable has no argument {unknown.pop()}")
        self._interval, self._later = interval, {**defaults, **later}
        ticks = self._cron(cron, timezone)
        self._played = TriggerTimetable(ticks, release, interval=interval, **later)

    def serialize(self) -> dict[str, Any]:
        later = {name: _encoded(value) for name, value in self._later.items()}
        return {**super().serialize(), "interval": _encoded(self._interval), **later}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        named = {key: _decoded(data[key]) for key in ("interval", "run_immediately") if key in data}
        return cls(data["expression"], timezone=zone(data["timezone"]), **named)


class DeltaDataIntervalTimetable(BuiltIn):
    def __init__(self, delta: Span) -> None:
        self._delta, release = delta, _release.get()
        self._played = IntervalTimetable(Delta(delta, release), release)

    def serialize(self) -> dict[str, Any]:
        return {"delta": _encoded(self._delta)}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(_decoded(data["delta"]))


class DeltaTriggerTimetable(BuiltIn):
    def __init__(self, delta: Span, *, interval: Span = NO_TIME) -> None:
        self._delta, self._interval, release = delta, interval, _release.get()
        self._played = TriggerTimetable(Delta(delta, release), release, interval=interval)

    def serialize(self) -> dict[str, Any]:
        return {"delta": _encoded(self._delta), "interval": _encoded(self._interval)}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(_decoded(data["delta"]), interval=_decoded(data["interval"]))


def instance_of(plugin: type, release: Release, args: list[Any], named: dict[str, Any]) -> Any:
    """The scheduler has only what the database gives back, so a subclass goes through that too."""
    if not issubclass(plugin, BuiltIn):
        return plugin(*args, **named)
    for name in INNER_METHODS:
        if getattr(plugin, name, None) is not getattr(BuiltIn, name, None):
            raise Unknowable(f"{plugin.__name__} has its own {name}, which is not simulated")
    token = _release.set(release)
    try:
        made: Any = plugin(*args, **named)
        stored = made.deserialize(json.loads(json.dumps(made.serialize())))
    finally:
        _release.reset(token)
    if release.dag_rules.parser_uses_unstored_timetable and _plain(made) != _plain(stored):
        raise Unknowable(
            f"{plugin.__name__} changes when it is serialized, so the parser and the scheduler "
            f"of {release} disagree on its runs"
        )
    return stored


def _plain(timetable: BuiltIn) -> str:
    """Its attributes, as far as they are plain data."""
    return json.dumps(vars(timetable), sort_keys=True, skipkeys=True, default=lambda other: None)


def _encoded(value: Span | bool) -> object:
    if isinstance(value, relativedelta):
        if value.weekday:
            raise Unknowable("a plugin's timetable has a relativedelta with a weekday")
        return {name: part for name, part in vars(value).items() if part and name[0] != "_"}
    return value.total_seconds() if isinstance(value, timedelta) else value


def _decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return relativedelta(**value)
    return value if isinstance(value, bool) else timedelta(seconds=value)


def _interval(interval: DataInterval) -> DataInterval:
    return DataInterval(*map(as_pendulum, interval))
