"""The names under `airflow` that each release can import. It is found at `Release.importable`.

`make importable` writes the table from the real releases. Each section of it is a release, as its
changes from the one before. A line is a module, and then these:

    name     it gains this name
    name!    and this is the place to import it from
    name?    it has this name only if some other package is installed
    -name    it loses this name
    *        its names are not listed, so it may have any
    -        the module is gone

The table also has lines for some classes, which `classes.py` reads.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_suffix(".txt")
ANY, HOME, OPTIONAL, GONE = "*", "!", "?", "-"


class Presence(Enum):
    MODULE = auto()
    NAME = auto()
    OPTIONAL = auto()  # It depends on what else is installed, or is not listed.
    ABSENT = auto()


class Importable:
    """One release's modules. The names of each are worked out when first asked for."""

    def __init__(self, changes: dict[str, str], before: "Importable | None") -> None:
        self._changes, self._before = changes, before
        self._names: dict[str, dict[str, str] | None] = {}

    def names(self, module: str) -> dict[str, str] | None:
        """Each of the module's names, with its mark. None if the release has no such module."""
        if module not in self._changes:
            return self._before.names(module) if self._before else None
        if module not in self._names:
            self._names[module] = self._changed(module)
        return self._names[module]

    def _changed(self, module: str) -> dict[str, str] | None:
        words = self._changes[module].split()
        if words == [GONE]:
            return None
        names = dict((self._before and self._before.names(module)) or {})
        for word in words:
            if word.startswith(GONE):
                del names[word[1:]]
            else:
                name = word.rstrip(HOME + OPTIONAL)
                names[name] = word.removeprefix(name)
        return names

    def find(self, dotted: str) -> Presence:
        """What lies below a name that is no module, such as a class's method, is not checked."""
        module, _, rest = dotted.partition(".")
        is_also_a_name = False
        for part in rest.split(".") if rest else ():
            names = self.names(module) or {}
            if self.names(f"{module}.{part}") is not None:
                module, is_also_a_name = f"{module}.{part}", part in names
            elif part in names:
                return Presence.OPTIONAL if names[part] == OPTIONAL else Presence.NAME
            elif ANY in names or part.startswith("_"):
                return Presence.OPTIONAL
            else:
                return Presence.NAME if is_also_a_name else Presence.ABSENT
        return Presence.MODULE

    def homes(self, name: str) -> set[str]:
        """The modules that define `name`, or that are there to pass it on."""
        candidates = self._mentioning(name + HOME)
        return {each for each in candidates if (self.names(each) or {}).get(name) == HOME}

    def _mentioning(self, word: str) -> Iterator[str]:
        yield from (module for module, words in self._changes.items() if word in words)
        if self._before:
            yield from self._before._mentioning(word)


def parse_table(text: str) -> dict[str, Importable]:
    releases: dict[str, Importable] = {}
    latest = None
    for section in text.split("\n[")[1:]:
        heading, *lines = section.splitlines()
        parts = (line.partition(" ") for line in lines)
        latest = Importable({module: words for module, _, words in parts}, latest)
        releases[heading.removesuffix("]")] = latest
    return releases


@cache
def _table() -> dict[str, Importable]:
    return parse_table(TABLE.read_text(encoding="utf-8"))


def importable_on(release_name: str) -> Importable:
    return _table()[release_name]
