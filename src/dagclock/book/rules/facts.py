"""Facts: sentences about what the simulator does not play, each shown by a probe of real Airflow.

The build has no Airflow. It reads the probes as text, and trusts the record of where they held.
"""

import ast
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from dagclock.book.report import Fact
from dagclock.book.rules.writing import paragraphs, releases_for
from dagclock.errors import DagclockError
from dagclock.model.release import RELEASES

FOLDER = Path("book/facts")
RECORD = "confirmed.txt"
_MARKED = re.compile(r"^@fact\b", re.MULTILINE)
_HEAD = re.compile(
    r"^(?P<code>@fact\((?:on=(?P<on>.+))?\)\ndef (?P<name>\w+)\(\w+\):\n)"
    r' +(?P<docstring>"""(?s:.*?)""")$',
    re.MULTILINE,
)


@dataclass(frozen=True)
class Probes:
    """One file of them."""

    path: Path
    facts: tuple[Fact, ...]
    fingerprint: str  # Of its code. Docstrings are left out, so a new wording needs no new run.

    @cached_property
    def names(self) -> set[str]:
        return {fact.name for fact in self.facts}

    @property
    def heading(self) -> str:
        """How its line in the record begins, once every probe in it has held."""
        versions = (release.version for release in RELEASES.values())
        return " ".join([self.path.name, self.fingerprint, *versions])

    def recorded(self) -> str:
        """That line, or nothing."""
        record = self.path.with_name(RECORD)
        lines = record.read_text("utf-8-sig").splitlines() if record.is_file() else []
        return next((line for line in lines if line.startswith(self.heading)), "")


def all_probes(folder: Path) -> list[Probes]:
    """Raises `DagclockError` on a probe whose first lines cannot be read."""
    return [_read(path, path.read_text("utf-8-sig")) for path in sorted(folder.glob("*.py"))]


@lru_cache(64)
def _read(path: Path, text: str) -> Probes:
    heads = list(_HEAD.finditer(text))
    try:
        if len(heads) != len(_MARKED.findall(text)):
            raise DagclockError("each probe begins with `@fact(on=...)`, `def` and a docstring")
        facts = tuple(map(_fact_of, heads))
    except (SyntaxError, ValueError, DagclockError) as error:
        raise DagclockError(f"cannot read {FOLDER / path.name}: {error}") from None
    code = _HEAD.sub(r"\g<code>", text).splitlines()
    digest = hashlib.sha256("\n".join(filter(None, code)).encode())
    return Probes(path, facts, digest.hexdigest()[:20])


def _fact_of(head: re.Match[str]) -> Fact:
    on, wordings = (ast.literal_eval(head[part] or "None") for part in ("on", "docstring"))
    return Fact(head["name"], paragraphs(wordings), releases_for(on))
