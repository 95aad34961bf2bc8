"""Assets (datasets in Airflow 2), and the conditions that a DAG can wait for."""

from collections.abc import Container
from dataclasses import dataclass


@dataclass(frozen=True)
class Asset:
    """A label that tasks update. `uri` is in Airflow's normal form; Airflow 2 has no other name."""

    uri: str
    name: str

    @property
    def assets(self) -> tuple["Asset", ...]:
        return (self,)

    @property
    def needs_several(self) -> bool:
        return False

    def met_by(self, updated: Container["Asset"]) -> bool:
        return self in updated

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Combination:
    """Conditions joined by "and" (`needs_all`) or by "or"."""

    parts: tuple["Condition", ...]
    needs_all: bool

    @property
    def assets(self) -> tuple[Asset, ...]:
        return tuple(dict.fromkeys(asset for part in self.parts for asset in part.assets))

    @property
    def needs_several(self) -> bool:
        """Whether it has an "and" anywhere, so that Airflow must batch its updates."""
        is_and = self.needs_all and len(self.parts) > 1
        return is_and or any(part.needs_several for part in self.parts)

    def met_by(self, updated: Container[Asset]) -> bool:
        return (all if self.needs_all else any)(part.met_by(updated) for part in self.parts)

    def __str__(self) -> str:
        words = (f"({part})" if len(part.assets) > 1 else str(part) for part in self.parts)
        return (" and " if self.needs_all else " or ").join(words)


Condition = Asset | Combination
