"""DAG source to `Dag` values, through the syntax tree. Nothing in the source is imported or run."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

from dagclock.dag import Dag
from dagclock.reader.results import Argument, DagFile, FoundDag, Reading, Rejection, Unknown
from dagclock.versions import Version

__all__ = [
    "Argument",
    "DagFile",
    "FoundDag",
    "Reading",
    "Rejection",
    "Unknown",
    "load_dags",
    "read_file",
    "read_source",
    "with_arguments",
]


def read_file(
    path: Path, versions: Iterable[Version], now: datetime, root: Path | None = None
) -> DagFile:
    """Imports are looked for beside the file and in its parents up to `root`, the DAGs folder.

    Raises `DagclockError` on a file that is missing, binary, not Python or too costly.
    """
    raise NotImplementedError


def read_source(source: str, versions: Iterable[Version], now: datetime) -> DagFile:
    raise NotImplementedError


def load_dags(
    source: str, version: Version, now: datetime, plugins: Mapping[str, type] = {}
) -> list[Dag]:
    raise NotImplementedError


def with_arguments(source: str, **arguments: str) -> str:
    raise NotImplementedError
