"""Airflow's own names, settings and commands, as the newest release of each line has them."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from dagclock.model.release import NEWEST

TABLE = Path(__file__).with_name("vocabulary.json")  # Written by `make vocabulary`.
OPTION = re.compile(r"(?<!\S)--?[a-z][\w-]*")
_COMMAND = re.compile(r"airflow ((?:[a-z][a-z-]* ?){1,2})")


@dataclass(frozen=True)
class Vocabulary:
    names: frozenset[str]
    defaults: dict[str, float]  # Of the settings that are numbers.
    commands: dict[str, dict[str, Any]]  # With their "options", and those that are "required".

    def has_command(self, command: str) -> bool:
        found = _COMMAND.match(command)
        if not found or not (known := self.commands.get(found[1].strip())):
            return False
        given = set(OPTION.findall(command))
        is_complete = all(given.intersection(spellings) for spellings in known["required"])
        return given <= set(known["options"].split()) and (is_complete or found[0] == command)

    def has_option(self, option: str) -> bool:
        return any(option in known["options"].split() for known in self.commands.values())


@cache
def vocabulary(line: int) -> Vocabulary:
    table = json.loads(TABLE.read_bytes())[str(line)]
    return Vocabulary(frozenset(table["names"]), table["defaults"], table["commands"])


def lines_with(code: str) -> set[int]:
    """The lines of Airflow that have this command, option, name or import path.

    >>> lines_with("airflow backfill create"), lines_with("schedule_interval")
    ({3}, {2})
    """
    return {line for line in NEWEST if _has(line, code)}


def _has(line: int, code: str) -> bool:
    if code.startswith("airflow "):
        return vocabulary(line).has_command(code)
    if OPTION.fullmatch(code):
        return vocabulary(line).has_option(code)
    if code.startswith("airflow."):
        importable, (module, _, name) = NEWEST[line].importable, code.rpartition(".")
        return importable.names(code) is not None or name in (importable.names(module) or ())
    return code.removesuffix("=") in vocabulary(line).names
