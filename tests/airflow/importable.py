"""Writes the table of importable names from the real releases. Run it with `make importable`."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dagclock.model.importable import ANY, GONE, HOME, OPTIONAL, TABLE
from dagclock.model.release import RELEASES, Release
from tests.airflow.environments import python_for
from tests.airflow.real import run_inside

Modules = dict[str, dict[str, str]]

# Airflow's own machinery, which would double the table. Whatever is inside these may exist.
UNLISTED = (
    r"airflow\.(api_\w+|cli|dag_processing|example_dags|migrations|serialization|ti_deps|www"
    r"|sdk\.(api|coordinators|execution_time|importers|serde|yaml)"
    r"|providers\.standard\.example_dags|(\w+\.)*_\w+)"
)
# Providers, plugins, airflow_local_settings.py and Google's Cloud Composer add names to these.
EXTENDED = ("composer", "executors", "macros", "providers", "settings")


class Census(NamedTuple):
    modules: dict[str, dict[str, str] | None]  # For each, where each of its names is defined.
    classes: Modules

    @property
    def entries(self) -> Modules:
        return modules_in(self.modules) | self.classes


def census(release: Release, wanted: str = ".*") -> Census:
    with TemporaryDirectory() as folder:
        output = Path(folder, "census.json")
        run_inside(python_for(release), "probes.census", output, rf"(?!{UNLISTED}\b)(?:{wanted})")
        return Census(**json.loads(output.read_text()))


def modules_in(found: dict[str, dict[str, str] | None]) -> Modules:
    modules: Modules = {}
    for module, names in found.items():
        if re.match(rf"{UNLISTED}\.|airflow\.(\w+\.)*_", module):
            continue
        marks = {name: _mark(module, origin) for name, origin in (names or {}).items()}
        modules[module] = {ANY: ""} if names is None else marks
    for name in EXTENDED:
        modules[f"airflow.{name}"] = {ANY: ""}
    return modules


def _mark(module: str, origin: str) -> str:
    if origin == "?":
        return OPTIONAL
    is_defined_within = f"{origin.partition(':')[0]}.".startswith(f"{module}.")
    return HOME if is_defined_within else ""


def changes(before: Modules, after: Modules) -> list[str]:
    lines = []
    for module in sorted(before.keys() | after.keys()):
        old, new = before.get(module), after.get(module)
        if new is None:
            lines.append(f"{module} {GONE}")
        elif new != old:
            gained = [name + mark for name, mark in new.items() - (old or {}).items()]
            lost = [GONE + name for name in (old or {}).keys() - new.keys()]
            lines.append(" ".join([module, *sorted(gained), *sorted(lost)]))
    return lines


def main() -> None:
    lines = ["Written by `make importable`. importable.py gives the format."]
    before: Modules = {}
    for release in RELEASES.values():
        after = census(release).entries
        lines += [f"[{release.name}]", *changes(before, after)]
        before = after
    TABLE.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
