"""The files that Airflow would look at: in a DAGs folder, and in a zip file."""

import atexit
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from dagclock.errors import DagclockError, LimitExceeded
from dagclock.model.release import Release

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".airflowignore"
NOT_DAGS = ("__pycache__", "node_modules", "site-packages")
# What is taken out of a zip file: Python, and the templates that tasks name.
UNPACKED = (".py", ".sql", ".hql", ".sh", ".bash")
MOST_UNPACKED = 50_000_000


def word_missing(content: bytes, release: Release) -> str | None:
    """The word for lack of which Airflow's safe mode skips a file with this content."""
    if not release.settings.dag_discovery_safe_mode:
        return None
    content, words = content.lower(), release.dag_rules.safe_mode_words
    if b"airflow" not in content:
        return "airflow"
    return None if any(word.encode() in content for word in words) else words[0]


class Glob(NamedTuple):
    pattern: "GitIgnoreSpec"
    is_negated: bool
    # One with a slash inside goes by the path from here. Any other goes by the name alone.
    home: Path | None


@dataclass(frozen=True)
class IgnoreRules:
    """Those of a folder's .airflowignore and of the ones above it, in each syntax in use."""

    root: Path
    syntaxes: frozenset[str]
    expressions: tuple[re.Pattern[str], ...] = ()
    globs: tuple[Glob, ...] = ()

    @classmethod
    def for_folder(cls, root: Path, releases: Sequence[Release]) -> "IgnoreRules":
        return cls(root, frozenset(each.settings.dag_ignore_file_syntax for each in releases))

    def inside(self, folder: Path) -> "IgnoreRules":
        """With the folder's own rules added. Raises `OSError` if they cannot be read."""
        # Where a whole repository is searched, its DAGs folder is the one that Airflow is given.
        is_root = folder.name == "dags" and not (self.expressions or self.globs)
        root, expressions, globs = folder if is_root else self.root, [], []
        for line in _lines(folder / IGNORE_FILE):
            with suppress(re.error, ValueError):  # Airflow, too, goes on without a bad one.
                globs += [_glob(line, folder)] if "glob" in self.syntaxes else []
            with suppress(re.error):
                expressions += [re.compile(line)] if "regexp" in self.syntaxes else []
        return IgnoreRules(
            root, self.syntaxes, (*self.expressions, *expressions), (*self.globs, *globs)
        )

    def exclude(self, path: Path, is_folder: bool) -> bool:
        if any(each.search(path.relative_to(self.root).as_posix()) for each in self.expressions):
            return True
        for pattern, is_negated, home in reversed(self.globs):  # The last that matches decides.
            text = path.relative_to(home).as_posix() if home else path.name
            if pattern.match_file(f"{text}/" if is_folder else text):
                return not is_negated
        return False


def _lines(ignore_file: Path) -> list[str]:
    if not os.path.isfile(ignore_file):  # noqa: PTH113 - this one never raises
        return []
    text = ignore_file.read_text(encoding="utf-8-sig", errors="replace")
    return [bare for line in text.splitlines() if (bare := line.partition("#")[0].strip())]


def _glob(line: str, folder: Path) -> Glob:
    from pathspec import GitIgnoreSpec  # Few folders need it, and it is slow to import.

    pattern = GitIgnoreSpec.from_lines([line.removeprefix("!")])
    return Glob(pattern, line.startswith("!"), folder if "/" in line.rstrip("/") else None)


def dag_files(
    root: Path, releases: Sequence[Release], on_error: Callable[[Path, str], None]
) -> Iterator[Path]:
    """Python and zip files, in order of name. Links are followed; no folder is entered twice."""
    entered: set[Path] = set()
    waiting = [(root, IgnoreRules.for_folder(root, releases))]
    while waiting:
        folder, rules = waiting.pop()
        if (real := folder.resolve()) in entered:
            continue
        entered.add(real)
        try:
            paths = [folder / name for name in sorted(os.listdir(folder))]  # noqa: PTH208
            rules = rules.inside(folder)
        except OSError as problem:
            on_error(Path(problem.filename), f"cannot read it: {problem.strerror}")
            continue
        below = []
        for path in paths:
            is_folder = os.path.isdir(path)  # noqa: PTH112 - this one never raises
            if path.name.startswith(".") or rules.exclude(path, is_folder):
                continue
            if is_folder and path.name not in NOT_DAGS and not _is_environment(path):
                below.append((path, rules))
            elif not is_folder and path.suffix in (".py", ".zip"):
                yield path
        waiting += reversed(below)


def _is_environment(folder: Path) -> bool:
    return any(os.access(folder / mark, os.F_OK) for mark in ("pyvenv.cfg", "conda-meta"))


def is_ignored(file: Path, releases: Sequence[Release]) -> bool:
    """Whether a search of the DAGs folder that holds this file would leave it out."""
    path = Path(os.path.abspath(file))  # noqa: PTH100 - unlike resolve, it keeps links
    named = [folder for folder in path.parents if folder.name == "dags"]
    ruled = [folder for folder in path.parents if os.access(folder / IGNORE_FILE, os.R_OK)]
    if not ruled:
        return False
    folder = named[0] if named else ruled[-1]
    rules = IgnoreRules.for_folder(folder, releases)
    with suppress(OSError):
        for name in path.relative_to(folder).parts:
            rules, folder = rules.inside(folder), folder / name
            if rules.exclude(folder, is_folder=folder != path):
                return True
    return False


def unpacked(archive: Path) -> list[Path]:
    """The Python files at the top of a zip file, which are all that Airflow looks at.

    They lie in a temporary folder until the program ends. Raises `DagclockError`.
    """
    import tempfile  # These are slow to import, and seldom needed.
    import zipfile
    import zlib

    folder = tempfile.TemporaryDirectory(prefix="dagclock-")
    atexit.register(folder.cleanup)
    try:
        with zipfile.ZipFile(archive) as zipped:
            wanted = [m for m in zipped.infolist() if PurePosixPath(m.filename).suffix in UNPACKED]
            if sum(member.file_size for member in wanted) > MOST_UNPACKED:
                raise LimitExceeded(f"it holds over {MOST_UNPACKED // 1_000_000} MB of code")
            zipped.extractall(folder.name, wanted)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as problem:
        raise DagclockError(f"cannot unpack it: {problem}") from None
    return sorted(Path(folder.name).glob("*.py"))
