"""Facts: sentences about what the simulator does not play, each shown by a probe of real Airflow.

The build has no Airflow. It reads the probes as text, and trusts the record of where they held.
"""

import ast
import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from dagclock.book.report import Fact
from dagclock.book.rules.writing import paragraphs, releases_for
from dagclock.errors import DagclockError
from dagclock.model.release import RELEASES

FOLDER = Path("book/facts")
RECORD = "confirmed.txt"


@dataclass(frozen=True)
class Probes:
    """One file of them."""

    path: Path
    facts: tuple[Fact, ...]
    fingerprint: str  # Of its code. Docstrings are left out, so a new wording needs no new run.

    @property
    def record(self) -> str:
        """Its line in the record, once every probe in it has held."""
        versions = (release.version for release in RELEASES.values())
        return " ".join([self.path.name, self.fingerprint, *versions])

    def is_confirmed(self) -> bool:
        record = self.path.with_name(RECORD)
        return record.is_file() and self.record in record.read_text("utf-8-sig").splitlines()


def all_probes(folder: Path) -> list[Probes]:
    return [_read(path, text) for path, text in _texts(folder)]


def probes_with(folder: Path, names: set[str]) -> list[Probes]:
    """The files that define any of these. Only those are parsed."""
    return [_read(path, text) for path, text in _texts(folder) if names & _functions(text)]


def _texts(folder: Path) -> list[tuple[Path, str]]:
    return [(path, path.read_text("utf-8-sig")) for path in sorted(folder.glob("*.py"))]


@lru_cache(64)
def _functions(text: str) -> set[str]:
    return set(re.findall(r"^def (\w+)", text, re.MULTILINE))


@lru_cache(64)
def _read(path: Path, text: str) -> Probes:
    code, facts = text.splitlines(), []
    try:
        for function in ast.parse(text).body:
            if isinstance(function, ast.FunctionDef) and (fact := _fact_of(function)):
                facts.append(fact)
                for line in range(function.body[0].lineno - 1, function.body[0].end_lineno or 0):
                    code[line] = ""
    except (SyntaxError, ValueError, DagclockError) as error:
        raise DagclockError(f"cannot read {FOLDER / path.name}: {error}") from None
    digest = hashlib.sha256("\n".join(filter(None, code)).encode())
    return Probes(path, tuple(facts), digest.hexdigest()[:20])


def _fact_of(function: ast.FunctionDef) -> Fact | None:
    match function.decorator_list:
        case [ast.Call(ast.Name("fact"), [], keywords)]:
            given = {word.arg: ast.literal_eval(word.value) for word in keywords}
        case _:
            return None
    if not (wordings := ast.get_docstring(function)):
        raise DagclockError(f"{function.name} needs a docstring, with the words that it backs")
    return Fact(function.name, paragraphs(wordings), releases_for(given.get("on")))
