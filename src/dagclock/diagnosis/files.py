"""From the paths that are given to what each file holds. No file's reading hangs on another's."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dagclock.dagfile import DagFile, read_file
from dagclock.dagfile.folders import is_ignored, unpacked, word_missing
from dagclock.diagnosis.ignoring import ignored_in
from dagclock.diagnosis.question import Question
from dagclock.errors import DagclockError
from dagclock.model.limits import read_limited
from dagclock.model.release import Release


class GivenFile(NamedTuple):
    """A file that Airflow would pass over is left out, unless it `is_named` for its own sake."""

    path: Path
    folder: Path | None = None  # The DAGs folder that is being added whole.
    is_named: bool = False


class PythonFile(NamedTuple):
    name: str  # For one in a zip file, this is not where it has been unpacked.
    given: GivenFile
    is_ignored: bool


class RefusedFile(NamedTuple):
    file: str
    error: str


class DeployedFile(NamedTuple):
    """`name` is None for text that came from no file."""

    name: str | None
    content: DagFile
    ignored_findings: set[tuple[int, str]]  # Each line and code that its comments name.
    is_ignored: bool = False  # An .airflowignore hides it from Airflow.


def python_files(given: GivenFile, releases: Sequence[Release]) -> list[PythonFile | RefusedFile]:
    """The file itself, or those in it if it is a zip file."""
    path = given.path
    ignored = not given.folder and is_ignored(path, releases)
    if ignored and not given.is_named:
        return []
    if path.suffix != ".zip":
        return [PythonFile(str(path), given, ignored)]
    try:
        members = unpacked(path)
    except DagclockError as problem:
        return [RefusedFile(str(path), str(problem))]
    return [PythonFile(str(path / m.name), GivenFile(m, m.parent), ignored) for m in members]


def read_python(
    question: Question, file: PythonFile | RefusedFile
) -> DeployedFile | RefusedFile | None:
    """None for a file that cannot be read, and that Airflow would not try to."""
    if isinstance(file, RefusedFile):
        return file
    (path, folder, is_named), releases, raw = file.given, question.releases, None
    try:
        raw = read_limited(path)
        content = read_file(path, releases, question.now, folder, question.outside, raw)
    except DagclockError as problem:
        # Safe mode hides a binary or UTF-16 file too, but that is likely a DAG that is lost.
        is_skipped = raw and b"\0" not in raw and all(word_missing(raw, r) for r in releases)
        return RefusedFile(file.name, str(problem)) if is_named or not is_skipped else None
    comments = ignored_in(raw.decode(errors="replace"))
    return DeployedFile(file.name, content, comments, file.is_ignored)
