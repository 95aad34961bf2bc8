"""Partition mappers: from the key of an asset's update to the keys of the runs that it feeds."""

from abc import ABC, abstractmethod
from collections.abc import Set
from dataclasses import dataclass, field
from datetime import datetime

import pendulum

from dagclock.model.assets import Asset
from dagclock.model.windows import Period, Window, start_of

KEY_FORMAT = "%Y-%m-%dT%H:%M:%S"
OUTPUT_FORMATS: dict[Period, str] = {
    "Hour": "%Y-%m-%dT%H",
    "Day": "%Y-%m-%d",
    "Week": "%Y-%m-%d (W%V)",
    "Month": "%Y-%m",
    "Quarter": "%Y-Q{quarter}",
    "Year": "%Y",
}


@dataclass(frozen=True)
class Mapper(ABC):
    # An update that maps to more keys than this starts no run at all.
    max_downstream_keys: int = field(default=1000, kw_only=True)

    @abstractmethod
    def keys_for(self, key: str) -> list[str]:
        """Raises `ValueError` on a key that it cannot map."""

    def check_own(self, key: str) -> None:
        """Raises `ValueError` if it could not have given this key."""
        return

    def missing(self, arrived: Set[str]) -> int:
        """How many more keys a run waits for, of those that map to it like the ones that came."""
        return 0


@dataclass(frozen=True)
class Identity(Mapper):
    """With `allowed` keys, it is Airflow's `AllowedKeyMapper`."""

    allowed: frozenset[str] | None = None

    def keys_for(self, key: str) -> list[str]:
        if self.allowed is not None and key not in self.allowed:
            raise ValueError(f"{key!r} is not an allowed key")
        return [key]


@dataclass(frozen=True)
class FixedKey(Mapper):
    key: str

    def keys_for(self, key: str) -> list[str]:
        return [self.key]


@dataclass(frozen=True)
class StartOf(Mapper):
    period: Period
    timezone: pendulum.Timezone | pendulum.FixedTimezone = pendulum.UTC
    input_format: str = KEY_FORMAT
    output_format: str | None = None

    def keys_for(self, key: str) -> list[str]:
        return [self.output(self._start(key))]

    def check_own(self, key: str) -> None:
        form = self.output_format or OUTPUT_FORMATS[self.period]
        datetime.strptime(key, form.replace("%V", "%W").replace("{quarter}", "%m"))

    def output(self, wall: datetime) -> str:
        text = wall.strftime(self.output_format or OUTPUT_FORMATS[self.period])
        return text.replace("{quarter}", str((wall.month + 2) // 3))

    def window_start(self, key: str) -> datetime:
        """Airflow reads this back from the mapped key, and so loses what its format leaves out."""
        start = self._start(key)
        if self.output_format and self.period not in ("Week", "Quarter"):
            return datetime.strptime(self.output(start), self.output_format)
        return start.replace(tzinfo=None)

    def input(self, wall: datetime) -> str:
        return self._in_zone(wall).strftime(self.input_format)

    def _start(self, key: str) -> datetime:
        return start_of(self.period, self._in_zone(datetime.strptime(key, self.input_format)))

    def _in_zone(self, wall: datetime) -> datetime:
        # An hour that the clocks skip becomes the next, so that day's window has one key fewer.
        return self.timezone.convert(wall if wall.tzinfo else wall.replace(fold=1))


@dataclass(frozen=True)
class Chained(Mapper):
    parts: tuple[Mapper, ...]

    def keys_for(self, key: str) -> list[str]:
        keys = [key]
        for part in self.parts:
            keys = [mapped for each in keys for mapped in part.keys_for(each)]
        return keys

    def check_own(self, key: str) -> None:
        self.parts[-1].check_own(key)


@dataclass(frozen=True)
class Product(Mapper):
    """Maps each part of a key such as "eu|2025-01-31T09:00:00" by a mapper of its own."""

    parts: tuple[Mapper, ...]
    delimiter: str = "|"

    def keys_for(self, key: str) -> list[str]:
        mapped = []
        for part, piece in zip(self.parts, key.split(self.delimiter), strict=True):
            (only,) = part.keys_for(piece)
            mapped.append(only)
        return [self.delimiter.join(mapped)]


@dataclass(frozen=True)
class FanOut(Mapper):
    """One coarse key, such as a week, starts a run for each step of the window."""

    upstream: StartOf
    window: Window
    downstream: StartOf

    def check_own(self, key: str) -> None:
        self.downstream.check_own(key)

    def keys_for(self, key: str) -> list[str]:
        return list(map(self.downstream.output, self.window.steps(self.upstream.window_start(key))))


@dataclass(frozen=True)
class Rollup(Mapper):
    """Waits for all the keys of a window, or `least` of them. If negative, so many may lack."""

    upstream: Mapper
    window: Window | frozenset[str]
    least: int | None = None

    def keys_for(self, key: str) -> list[str]:
        return self.upstream.keys_for(key)

    def check_own(self, key: str) -> None:
        self.upstream.check_own(key)

    def missing(self, arrived: Set[str]) -> int:
        expected, upstream = self.window, self.upstream
        if isinstance(expected, Window):
            assert isinstance(upstream, StartOf)
            steps = expected.steps(upstream.window_start(next(iter(arrived))))
            expected = frozenset(map(upstream.input, steps))
        least = self.least or 0
        needed = least if least > 0 else len(expected) + least
        return max(0, needed - len(expected & arrived))


@dataclass(frozen=True)
class Partitioning:
    """How a DAG with a `PartitionedAssetTimetable` maps the keys of each asset."""

    default: Mapper = Identity()
    by_asset: tuple[tuple[Asset, Mapper], ...] = ()

    def mapper_for(self, asset: Asset) -> Mapper:
        return dict(self.by_asset).get(asset, self.default)

    @property
    def rollups(self) -> list[Rollup]:
        mappers = (self.default, *(mapper for _, mapper in self.by_asset))
        return [mapper for mapper in mappers if isinstance(mapper, Rollup)]
