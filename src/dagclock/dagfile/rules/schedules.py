"""From the value of `schedule=` to a timetable, and to the assets that the DAG waits for."""

from collections.abc import Callable
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from inspect import signature
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

import pendulum
from dateutil.relativedelta import relativedelta

from dagclock.dagfile.built_in_timetables import instance_of
from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.rules.conditions import condition_from, is_condition
from dagclock.dagfile.rules.mappers import mapper_from
from dagclock.dagfile.rules.notes import Invalid, Notes, Raises, known, spelled
from dagclock.errors import InvalidCron, InvalidSchedule, Unknowable
from dagclock.interpreter.libraries.zones import DateutilZone
from dagclock.interpreter.machine.values import Dict, List, Set, Value
from dagclock.model.assets import Condition
from dagclock.model.instants import YEARS, to_utc, zone
from dagclock.model.mappers import KEY_FORMAT, Partitioning
from dagclock.timetables import (
    ContinuousTimetable,
    Cron,
    CronPartitionTimetable,
    CustomTimetable,
    Delta,
    EventsTimetable,
    IntervalTimetable,
    MultipleCronTriggerTimetable,
    NullTimetable,
    OnceTimetable,
    Span,
    Timetable,
    TriggerTimetable,
    timetable_for,
)

T = TypeVar("T")
NO_TIME = timedelta()
MAX_RUN_OFFSET = 1_000


class Schedule(NamedTuple):
    timetable: Timetable
    condition: Condition | None = None
    batch_asset_events: bool | None = None
    partitioning: Partitioning | None = None
    needs_assets_and_time: bool = False

    @property
    def can_be_scheduled(self) -> bool:
        return bool(self.condition) or type(self.timetable) is not NullTimetable


def schedule_from(value: Value, home: tzinfo, notes: Notes, line: int) -> Schedule:
    """Raises `InvalidSchedule` if Airflow refuses it, and `NotKnown` or `Unknowable` if unknown."""
    value = known(value, line)
    if isinstance(value, Set) and value and not notes.rules.sets_hold_assets:
        raise Raises(TypeError, f"{notes.release} cannot put an asset in a set; use a list")
    if is_condition(value):
        schedule = _waiting_for(value, NullTimetable(), notes, line)
        listed = value if isinstance(value, List | tuple) else ()
        if not notes.rules.lists_hold_conditions and any(
            isinstance(each, Constructed) and each.is_combination for each in listed
        ):
            raise InvalidSchedule("a list of datasets cannot hold & or |; drop the list's brackets")
        return schedule
    if isinstance(value, Constructed):
        return schedule_of_class(value, notes)
    if not isinstance(value, str | timedelta | relativedelta | None):
        raise Raises(ValueError, f"{spelled(value)} is not a schedule")
    _check_preset(value, notes)
    if notes.rules.stores_plain_schedule:
        _check_storable(value)
    plain = _span(value, notes) if isinstance(value, Span) else value
    return Schedule(_validated(lambda: timetable_for(plain, home, notes.release)))


def schedule_of_class(made: Constructed, notes: Notes) -> Schedule:
    return _Classes(notes, made).build()


def _waiting_for(assets: Value, timetable: Timetable, notes: Notes, line: int) -> Schedule:
    condition = condition_from(assets, notes.rules, line)
    return Schedule(timetable, condition if condition.assets else None)


def _check_preset(cron: Value, notes: Notes) -> None:
    if isinstance(cron, str) and cron in notes.rules.refused_presets:
        raise Invalid(f"{notes.release} does not know {cron}; write it as a cron")


def _check_storable(schedule: Value) -> None:
    if isinstance(schedule, pendulum.Duration):
        raise Invalid("its database cannot hold a pendulum duration as a schedule; use a timedelta")
    parts = vars(schedule).values() if isinstance(schedule, relativedelta) else ()
    if any(isinstance(part, float) and not part.is_integer() for part in parts):
        raise Invalid("its database cannot hold a relativedelta with a fraction; use whole numbers")


def _validated(make: Callable[[], T]) -> T:
    try:
        return make()
    except InvalidCron:
        raise
    except InvalidSchedule as problem:
        raise Invalid(str(problem)) from None


def _span(value: Value, notes: Notes) -> Span:
    if isinstance(value, timedelta):
        # Airflow stores only the seconds, so the months of a pendulum duration are 30 days each.
        return timedelta(seconds=value.total_seconds())
    if not isinstance(value, relativedelta):
        raise Invalid(f"{spelled(value)} is not a timedelta or a relativedelta")
    try:
        datetime(2000, 1, 1) + value
    except (AttributeError, TypeError, ValueError, OverflowError) as problem:
        raise Invalid(f"this relativedelta cannot be added to a date: {problem}") from None
    if value.weekday and not notes.rules.stores_weekdays:
        raise Invalid("its DAG processor crashes on a relativedelta with a weekday; use a cron")
    return value


_signature = cache(signature)


class _Classes:
    """One method for each of Airflow's timetable classes, with that class's arguments."""

    def __init__(self, notes: Notes, made: Constructed) -> None:
        self.notes, self.made, self.release = notes, made, notes.release

    def build(self) -> Schedule:
        made = self.made
        args = [known(value, made.line) for value in made.args]
        named = {
            name: value if name == "description" else known(value, made.line)
            for name, value in made.keywords.named().items()
        }
        if not made.imported_as:
            return Schedule(self._plugin(args, made.keywords.named()))
        if made.imported_as.startswith("airflow.sdk."):
            args = self._as_core(args, named)
        if "run_immediately" in named and not self.notes.rules.has_run_immediately:
            raise Raises(TypeError, f"Airflow {self.release.major} has no run_immediately")
        if not (method := getattr(self, made.kind, None)):
            raise InvalidSchedule(f"a {made.kind} is not a schedule")
        try:
            _signature(method.__func__).bind(self, *args, **named)
        except TypeError as problem:
            raise Raises(TypeError, f"{made.kind}: {problem}") from None
        built = method(*args, **named)
        return built if isinstance(built, Schedule) else Schedule(built)

    def _as_core(self, args: list[Value], named: dict[str, Value]) -> list[Value]:
        """The classes in `airflow.sdk` differ a little from those in `airflow.timetables`."""
        if self.made.kind == "EventsTimetable":
            if not self.notes.rules.stores_sdk_events:
                raise Invalid(
                    f"{self.release} cannot store airflow.sdk's EventsTimetable; "
                    "import it from airflow.timetables.events"
                )
            if len(args) > 1:
                raise Raises(TypeError, "airflow.sdk's EventsTimetable takes its options by name")
            named.pop("presorted", None)  # The dates are sorted either way.
        for cron in [*args, named.get("expression")] if "Cron" in self.made.kind else ():
            _check_preset(cron, self.notes)
        if self.made.kind.startswith("Cron") and "expression" in named:
            return [named.pop("expression"), *args]
        if (
            self.made.kind in ("CronTriggerTimetable", "CronDataIntervalTimetable")
            and "cron" in named
        ):
            raise InvalidSchedule(f"airflow.sdk's {self.made.kind} has no argument 'cron'")
        if self.made.kind == "CronTriggerTimetable" and len(args) == 2:
            named["timezone"] = args.pop()
        return args

    def _plugin(self, args: list[Value], named: dict[str, Value]) -> Timetable:
        plugin = self.notes.plugins[self.made.kind]
        namer = getattr(plugin, "generate_run_id", None)
        if namer and not namer.__module__.startswith("airflow."):
            raise Unknowable(
                f"{self.made.kind} has its own generate_run_id, which is not simulated"
            )
        plain = {name: self._plain(value) for name, value in named.items()}
        plain_args = list(map(self._plain, args))
        try:
            return CustomTimetable(instance_of(plugin, self.release, plain_args, plain))
        except Unknowable:
            raise
        except Exception as problem:
            raise InvalidSchedule(f"{self.made.kind} raised {problem!r}") from problem

    def _plain(self, value: Value) -> object:
        value = known(getattr(value, "rest", None) or value, self.made.line)
        if isinstance(value, Dict):
            return {key: self._plain(item) for key, item in value.items()}
        if isinstance(value, Constructed):
            raise Unknowable(f"{self.made.kind} is given a {value.kind}")
        if isinstance(value, List | tuple):
            return (list if isinstance(value, List) else tuple)(map(self._plain, value))
        return value

    def _cron(self, expression: Value, tz: Value) -> Cron:
        if isinstance(tz, str):
            tz = zone(tz)
        elif isinstance(tz, DateutilZone):
            raise Unknowable("its zone is from dateutil")
        elif not isinstance(tz, pendulum.Timezone | pendulum.FixedTimezone):
            kind = "the standard library's" if isinstance(tz, timezone | ZoneInfo) else spelled(tz)
            raise Invalid(f"a timetable's zone must be a name or a pendulum zone, not {kind}")
        if not isinstance(expression, str):
            raise InvalidSchedule(f"{spelled(expression)} is not a cron expression")
        return _validated(lambda: Cron.of(expression, tz, self.release))

    def _delta(self, delta: Value) -> Delta:
        return Delta(_span(delta, self.notes), self.release)

    def CronDataIntervalTimetable(self, cron: Value, timezone: Value) -> Timetable:
        return IntervalTimetable(self._cron(cron, timezone), self.release)

    def DeltaDataIntervalTimetable(self, delta: Value) -> Timetable:
        return _validated(lambda: IntervalTimetable(self._delta(delta), self.release))

    def CronTriggerTimetable(
        self,
        cron: Value,
        *,
        timezone: Value,
        interval: Value = NO_TIME,
        run_immediately: Value = False,
    ) -> TriggerTimetable:
        if not isinstance(run_immediately, bool | timedelta):
            raise Unknowable(f"run_immediately is {spelled(run_immediately)}")
        ticks, span = self._cron(cron, timezone), _span(interval, self.notes)
        return TriggerTimetable(ticks, self.release, interval=span, run_immediately=run_immediately)

    def CronPartitionTimetable(
        self,
        cron: Value,
        *,
        timezone: Value,
        run_offset: Value = None,
        run_immediately: Value = False,
        key_format: Value = KEY_FORMAT,
    ) -> Timetable:
        if not isinstance(run_offset, int | None):
            raise InvalidSchedule(f"run_offset must be a whole number, not {spelled(run_offset)}")
        if abs(run_offset or 0) > MAX_RUN_OFFSET:
            raise Unknowable(f"run_offset is over the limit of {MAX_RUN_OFFSET:,}")
        if not (isinstance(run_immediately, bool | timedelta) and isinstance(key_format, str)):
            raise Unknowable("its run_immediately or key_format is of an unusual kind")
        return CronPartitionTimetable(
            self._cron(cron, timezone),
            self.release,
            run_offset=run_offset or 0,
            run_immediately=run_immediately,
            key_format=key_format,
        )

    def DeltaTriggerTimetable(self, delta: Value, *, interval: Value = NO_TIME) -> Timetable:
        span = _span(interval, self.notes)
        return _validated(lambda: TriggerTimetable(self._delta(delta), self.release, interval=span))

    def MultipleCronTriggerTimetable(
        self,
        *crons: Value,
        timezone: Value,
        interval: Value = NO_TIME,
        run_immediately: Value = False,
    ) -> Timetable:
        if not crons:
            raise InvalidSchedule("MultipleCronTriggerTimetable needs a cron expression")
        options = {"timezone": timezone, "interval": interval, "run_immediately": run_immediately}
        parts = (self.CronTriggerTimetable(cron, **options) for cron in crons)
        return MultipleCronTriggerTimetable(*parts)

    def EventsTimetable(
        self,
        event_dates: Value,
        restrict_to_events: Value = False,
        presorted: Value = False,
        description: Value = None,
    ) -> Timetable:
        if not isinstance(event_dates, List | tuple):
            raise InvalidSchedule(f"event_dates must be a list, not {spelled(event_dates)}")
        dates = [self._event(known(date, self.made.line)) for date in event_dates]
        if len({not date.tzinfo for date in dates}) > 1:
            raise Unknowable("only some of its events have a zone, so Airflow cannot sort them")
        timetable = EventsTimetable(dates, restrict_to_events=bool(restrict_to_events))
        if (
            presorted
            and dates
            and dates[0].tzinfo
            and list(map(to_utc, dates)) != timetable.event_dates
        ):
            raise Unknowable("its dates are out of order, though presorted says that they are not")
        return timetable

    def _event(self, date: Value) -> datetime:
        if not isinstance(date, datetime) or date.year not in YEARS:
            raise Unknowable(f"an event is {spelled(date)}, not a date and time that can be used")
        return date

    def AssetOrTimeSchedule(
        self, *, timetable: Value, assets: Value, batch_asset_events: Value = None
    ) -> Schedule:
        return self._batching(assets, self._inner(timetable), batch_asset_events)

    def AssetAndTimeSchedule(self, *, timetable: Value, assets: Value) -> Schedule:
        schedule = _waiting_for(assets, self._inner(timetable), self.notes, self.made.line)
        return schedule._replace(needs_assets_and_time=True)

    def _inner(self, timetable: Value) -> Timetable:
        if not isinstance(timetable, Constructed) or timetable.is_asset:
            raise InvalidSchedule(f"{self.made.kind} needs a timetable, not {spelled(timetable)}")
        inner = _Classes(self.notes, timetable).build()
        if inner.condition:
            raise Invalid(f"{self.made.kind} cannot hold another")
        if inner.timetable.is_partitioned:
            raise Unknowable(f"its {self.made.kind} holds a partitioned timetable")
        return inner.timetable

    def PartitionedAssetTimetable(
        self,
        assets: Value,
        partition_mapper_config: Value = None,
        default_partition_mapper: Value = None,
        *,
        batch_asset_events: Value = None,
    ) -> Schedule:
        line = self.made.line
        config = Dict() if partition_mapper_config is None else partition_mapper_config
        if not isinstance(config, Dict) or known(config.rest, line):
            raise Unknowable(f"its partition_mapper_config is {spelled(config)}")
        by_asset = tuple(
            (asset, mapper_from(mapper, line))
            for key, mapper in config.items()
            for asset in condition_from(key, self.notes.rules, line).assets
        )
        partitioning = Partitioning(by_asset=by_asset)
        if default_partition_mapper is not None:
            partitioning = Partitioning(mapper_from(default_partition_mapper, line), by_asset)
        schedule = self.AssetTriggeredTimetable(assets, batch_asset_events=batch_asset_events)
        if partitioning.rollups and schedule.batch_asset_events is False:
            raise Invalid("a RollupMapper needs batch_asset_events=True")
        return schedule._replace(partitioning=partitioning)

    def AssetTriggeredTimetable(
        self, assets: Value, *, batch_asset_events: Value = None
    ) -> Schedule:
        if not isinstance(assets, Constructed):
            raise Unknowable(f"{self.made.kind} is given {spelled(assets)}")
        return self._batching(assets, NullTimetable(), batch_asset_events)

    def _batching(self, assets: Value, timetable: Timetable, batches: Value) -> Schedule:
        schedule = _waiting_for(assets, timetable, self.notes, self.made.line)
        if "batch_asset_events" not in self.made.keywords:
            return schedule
        if not self.release.queues_each_asset_update:
            raise Raises(TypeError, f"{self.release} has no batch_asset_events")
        if not batches and schedule.condition and schedule.condition.needs_several:
            raise Invalid("a condition that needs several assets needs batch_asset_events=True")
        return schedule._replace(batch_asset_events=bool(batches))

    def DatasetOrTimeSchedule(self, *, timetable: Value, datasets: Value) -> Schedule:
        return self.AssetOrTimeSchedule(timetable=timetable, assets=datasets)

    def NullTimetable(self) -> Timetable:
        return NullTimetable()

    def OnceTimetable(self) -> Timetable:
        return OnceTimetable(self.release)

    def ContinuousTimetable(self) -> Timetable:
        return ContinuousTimetable(self.release)
