"""Timetables and assets as the file writes them. Each version makes its own sense of them later."""

from dataclasses import dataclass, field

from dagclock.dagfile.declared.record import record
from dagclock.interpreter.machine.containers import frozen, merged
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Call, Dict, List, Model, Opaque, Value

MAX_ASSETS = 1000
KINDS = frozenset(
    """Asset Asset.ref AssetAlias AssetAll AssetAny Dataset DatasetAlias DatasetAll DatasetAny
    AssetOrTimeSchedule DatasetOrTimeSchedule AssetTriggeredTimetable CronDataIntervalTimetable
    DeltaDataIntervalTimetable CronTriggerTimetable DeltaTriggerTimetable EventsTimetable
    MultipleCronTriggerTimetable ContinuousTimetable NullTimetable OnceTimetable
    AssetAndTimeSchedule CronPartitionTimetable PartitionedAssetTimetable
    IdentityMapper AllowedKeyMapper FixedKeyMapper ChainMapper ProductMapper RollupMapper
    FanOutMapper StartOfHourMapper StartOfDayMapper StartOfWeekMapper StartOfMonthMapper
    StartOfQuarterMapper StartOfYearMapper HourWindow DayWindow WeekWindow MonthWindow
    QuarterWindow YearWindow SegmentWindow WaitForAll MinimumCount Param
    """.split()  # noqa: SIM905
)


@dataclass(eq=False)
class Constructed(Model):
    """A call of the Airflow class `kind`, or of a timetable plugin."""

    kind: str
    line: int
    args: list[Value]
    keywords: Dict = field(default_factory=Dict)
    imported_as: str = ""
    unknown: Opaque | None = None
    size: int = 1
    is_hashable = True

    @property
    def is_asset(self) -> bool:
        return self.kind.startswith(("Asset", "Dataset")) and not self.kind.endswith(
            ("Schedule", "Timetable")
        )

    @property
    def is_alias(self) -> bool:
        return self.kind.endswith("Alias")

    @property
    def is_watched(self) -> bool:
        """Something other than a task updates it."""
        return bool(self.keywords.get("watchers"))

    @property
    def is_combination(self) -> bool:
        return self.kind.endswith(("All", "Any"))

    @property
    def parts(self) -> list["Constructed"]:
        """The assets and timetables among its arguments."""
        given = [*self.args, *self.keywords.values()]
        flat = (item for each in given for item in (each if isinstance(each, List) else [each]))
        return [item for item in flat if isinstance(item, Constructed)]

    def attribute(self, state: State, name: str) -> Value:
        return Opaque(state.line, f"the {name} of a {self.kind}", harmless=True)

    def escape(self, state: State, cause: Opaque) -> None:
        if self.kind == "Param":
            self.unknown = cause

    def assign(self, state: State, name: str, value: Value) -> None:
        self.unknown = state.unknown(f"a later change to {name}")


def construct(kind: str, imported_as: str, state: State, call: Call) -> Constructed:
    keywords = merged(state, call.keywords)
    keywords.update({name: frozen(state, value) for name, value in keywords.items()})
    args = [frozen(state, value) for value in call.args]
    made = Constructed(kind, call.origin.line, args, keywords, imported_as)
    made.unknown = call.more or keywords.rest
    record(state).check(state, _measured(state, made))
    return made


def combine(state: State, left: Constructed, right: Constructed, *, needs_all: bool) -> Constructed:
    """`left & right`, or `left | right`."""
    kind = "AssetAll" if needs_all else "AssetAny"
    parts = left.args if left.kind == kind and not left.unknown else [left]
    return _measured(state, Constructed(kind, state.line, [*parts, right]))


def _measured(state: State, made: Constructed) -> Constructed:
    made.size += sum(part.size for part in made.parts)
    state.spend(len(made.args))
    if made.size > MAX_ASSETS:
        raise state.too_costly(f"a condition has over {MAX_ASSETS} assets")
    return made
