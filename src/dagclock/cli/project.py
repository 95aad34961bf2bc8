"""The `[tool.dagclock]` table of a project's pyproject.toml."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from dagclock.cli.settings import is_setting
from dagclock.errors import DagclockError
from dagclock.model.limits import read_limited
from dagclock.model.release import release_named
from dagclock.model.scenario_format import located


@dataclass(frozen=True)
class ProjectTable:
    """Each key is named after its option, and holds what could be typed there."""

    airflow: tuple[str, ...] = ()
    config: tuple[str, ...] = ()
    var: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    strict: bool = False


def project_table(near: str) -> ProjectTable:
    """The nearest one at or above the path `near`, which need not exist."""
    start = Path(os.path.realpath(near))
    for folder in (start, *start.parents):
        if os.path.isfile(path := folder / "pyproject.toml"):  # noqa: PTH113 - it never raises
            with located(str(path)):
                if (table := _table_in(path)) is not None:
                    return _checked(table, folder)
    return ProjectTable()


def _table_in(path: Path) -> Any:
    if b"dagclock" not in (content := read_limited(path)):
        return None
    import tomllib  # Slow to import, and many projects have no table.

    try:
        tools = tomllib.loads(content.decode("utf-8-sig")).get("tool")
    except ValueError as problem:
        raise DagclockError(f"it is not valid TOML: {problem}") from None
    return tools.get("dagclock") if isinstance(tools, dict) else None


def _checked(table: Any, folder: Path) -> ProjectTable:
    keys = [each.name for each in fields(ProjectTable)]
    if not isinstance(table, dict):
        raise DagclockError("tool.dagclock must be a table")
    if unknown := table.keys() - keys:
        raise DagclockError(
            f"[tool.dagclock] has no key {min(unknown)!r}; it has {', '.join(keys)}"
        )
    if not isinstance(strict := table.get("strict", False), bool):
        raise DagclockError("strict must be true or false")
    for asked in (releases := _as_list(table.get("airflow", []))):
        release_named(asked)
    if isinstance(table.get("config"), dict):
        config = [f"{name}={value}" for name, value in _values(table, "config").items()]
    else:
        given = map(str, _as_list(table.get("config", [])))
        config = [each if is_setting(each) else str(folder / each) for each in given]
    return ProjectTable(
        airflow=tuple(map(str, releases)),
        config=tuple(config),
        var=_values(table, "var"),
        env=_values(table, "env"),
        ignore=tuple(map(str, _as_list(table.get("ignore", [])))),
        strict=strict,
    )


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _values(table: dict[str, Any], key: str) -> dict[str, str]:
    values = table.get(key, {})
    allowed = (str, int) if key == "config" else str
    if not isinstance(values, dict) or not all(isinstance(v, allowed) for v in values.values()):
        raise DagclockError(f'{key} must be a table of text, such as {key} = {{ NAME = "value" }}')
    return {name: str(value) for name, value in values.items()}
