"""Values from outside a file. Only the caller gives them: our own environment is never read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dagclock.interpreter.machine.values import Need

Values = Mapping[str, str | None]


@dataclass(frozen=True)
class Outside:
    """None says that a name is not set. A name that is left out is unknown.

    The kind of a `Need` is "variable", "environment" or "setting".
    """

    variables: Values = field(default_factory=dict)
    environment: Values = field(default_factory=dict)
    settings: Values = field(default_factory=dict)  # By "section.name".
    # Those of the values that a file has asked for so far.
    used: set[Need] = field(default_factory=set, compare=False)

    def used_of(self, kind: str) -> dict[str, str | None]:
        names = sorted(need.name for need in self.used if need.kind == kind)
        return {name: self._table(kind)[name] for name in names}

    def _table(self, kind: str) -> Values:
        return {"variable": self.variables, "setting": self.settings}.get(kind, self.environment)

    def find(self, need: Need) -> str | Need | None:
        """The value, or else the need itself. As in Airflow, the environment comes first."""
        override = Need("environment", in_environment(need))
        if self.environment.get(override.name) is not None:
            need = override
        table = self._table(need.kind)
        if need.name not in table:
            return need
        self.used.add(need)
        return table[need.name]


def in_environment(need: Need) -> str:
    """The environment variable in which Airflow looks for it first."""
    if need.kind == "variable":
        return f"AIRFLOW_VAR_{need.name.upper()}"
    if need.kind == "setting":
        section, _, name = need.name.rpartition(".")
        return f"AIRFLOW__{section.replace('.', '_')}__{name}".upper()
    return need.name


def how_to_give(need: Need) -> str:
    """In the words of the library and of scenarios."""
    if need.kind == "variable":
        return f"{need.name!r} in variables"
    return f"{in_environment(need)!r} in env"
