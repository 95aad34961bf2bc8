"""The Python files of a DAGs folder, less those that Airflow would be told to ignore."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from dagclock.model.release import AIRFLOW_2_11, AIRFLOW_3_3, Release

IGNORE_FILE = ".airflowignore"
NOT_DAGS = ("__pycache__", "node_modules", "site-packages")

Rule = Callable[[Path, bool], bool]  # Given a path and whether it is a folder: is it ignored?


def python_files(
    root: Path, releases: Sequence[Release], on_error: Callable[[Path, str], None]
) -> Iterator[Path]:
    """In order of name. Links are followed, and no folder is entered twice."""
    entered: set[Path] = set()
    waiting: list[tuple[Path, list[Rule]]] = [(root, [])]
    while waiting:
        folder, rules = waiting.pop()
        if (real := folder.resolve()) in entered:
            continue
        entered.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            if any(entry.name == IGNORE_FILE for entry in entries):
                rules = [*rules, *_rules(folder, root, releases)]
        except OSError as problem:
            on_error(Path(problem.filename), f"cannot read it: {problem.strerror}")
            continue
        below = []
        for entry in entries:
            path = folder / entry.name
            is_folder = os.path.isdir(path)  # noqa: PTH112 - this one never raises
            if entry.name.startswith(".") or any(rule(path, is_folder) for rule in rules):
                continue
            if is_folder and entry.name not in NOT_DAGS and not _is_environment(path):
                below.append((path, rules))
            elif not is_folder and path.suffix == ".py":
                yield path
        waiting += reversed(below)


def _is_environment(folder: Path) -> bool:
    return any(os.access(folder / mark, os.F_OK) for mark in ("pyvenv.cfg", "conda-meta"))


def _rules(folder: Path, root: Path, releases: Sequence[Release]) -> Iterator[Rule]:
    """By default Airflow 2 reads the patterns as regular expressions, and 3 as globs."""
    text = (folder / IGNORE_FILE).read_text(encoding="utf-8-sig", errors="replace")
    patterns = [bare for line in text.splitlines() if (bare := line.partition("#")[0].strip())]
    majors = [release.major for release in releases]
    if AIRFLOW_2_11.major in majors:
        expressions = []
        for pattern in patterns:
            with suppress(re.error):  # Airflow, too, goes on without it.
                expressions.append(re.compile(pattern))
        yield lambda path, _: any(e.search(path.relative_to(root).as_posix()) for e in expressions)
    if AIRFLOW_3_3.major in majors:
        from pathspec import GitIgnoreSpec  # Few folders need it, and it is slow to import.

        globs = GitIgnoreSpec([])
        for pattern in patterns:
            with suppress(ValueError):
                globs += GitIgnoreSpec.from_lines([pattern])
        yield lambda path, is_folder: globs.match_file(
            path.relative_to(folder).as_posix() + "/" * is_folder
        )
