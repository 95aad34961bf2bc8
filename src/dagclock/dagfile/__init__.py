"""DAG source to `Dag` values, through the syntax tree. Nothing in the source is imported or run.

A file passes through, in order:

    host         tells `dagclock.interpreter`, as it follows the file, what Airflow's names mean
      importable   which names each release has, and where
      members      which attributes its DAG and its enums have
      outside      the Variables, environment and settings that the caller gives
      declared/    stand-ins that record the DAGs, tasks, timetables and assets that the file makes
    dagbag       which of the declared DAGs Airflow would find
    rules/       what one release makes of each: a `Dag`, a rejection, or unknowns
    clock        reads the file again at other instants, if it looked at the clock
    uses/        what its templates and task functions take from their context
    report       sets the releases side by side, as the types in `results`

`folders` finds the files, and `packing` takes each off the disk with the modules that it imports.
`plugins` runs a timetable plugin. `rewrite` changes a DAG's arguments in its source.
See also docs/reader.md.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from dagclock.dagfile.clock import bag_over_time
from dagclock.dagfile.dagbag import Job
from dagclock.dagfile.folders import word_missing
from dagclock.dagfile.outside import Outside, how_to_give
from dagclock.dagfile.packing import PackedFile
from dagclock.dagfile.report import read
from dagclock.dagfile.results import (
    Argument,
    ContextUse,
    DagFile,
    FoundDag,
    ImportFailed,
    Mention,
    NotReadable,
    ParsedDag,
    Rejection,
    Unknown,
    Uses,
)
from dagclock.dagfile.rewrite import with_arguments
from dagclock.interpreter.machine.values import Need
from dagclock.interpreter.source import NotPython, decoded, parse
from dagclock.model.dag import Dag
from dagclock.model.limits import read_limited
from dagclock.model.release import Release

__all__ = [
    "Argument",
    "ContextUse",
    "DagFile",
    "FoundDag",
    "ImportFailed",
    "Mention",
    "Need",
    "NotReadable",
    "Outside",
    "ParsedDag",
    "Rejection",
    "Unknown",
    "Uses",
    "load_dags",
    "read_file",
    "read_source",
    "with_arguments",
]


# A file with a syntax error has no tree, so its DAGs are known only where their ids are spelt out.
WRITTEN_ID = re.compile(
    r"""(?:\b(?:DAG|dag)\(\s*["']|\bdag_id\s*=\s*["']|@dag\b[^@]{0,2000}?\bdef\s+)([\w.-]+)"""
)


def read_file(
    path: Path,
    releases: Sequence[Release],
    now: datetime,
    root: Path | None = None,
    outside: Outside | None = None,
    content: bytes | None = None,
) -> DagFile:
    """Imports are looked for beside the file and in its parents up to `root`, the DAGs folder.

    `content` is that of the file, if it has been read already.
    Raises `DagclockError` on a file that is missing, binary, not Python or too costly.
    """
    content = read_limited(path) if content is None else content
    source = parse(decoded(content), path.absolute())
    found = read(
        Job(source, root=root and root.absolute(), outside=outside or Outside()), releases, now
    )
    missing = [word_missing(content, release) for release in releases]
    if not all(missing):
        return found
    reason = f'Airflow skips this file, because the word "{missing[-1]}" is not in it'
    return DagFile(unseen=tuple(Rejection(dag.line, reason) for dag in found.dags))


def read_source(
    source: str, releases: Iterable[Release], now: datetime, outside: Outside | None = None
) -> DagFile:
    """Like `read_file`, for text. No file is opened, whatever the text imports."""
    return read(Job(parse(source), outside=outside or Outside()), releases, now)


def load_dags(
    source: str | PackedFile,
    release: Release,
    now: datetime,
    plugins: Mapping[str, type] = {},
    outside: Outside | None = None,
) -> list[Dag]:
    """The DAGs that `release` finds in `source`. `plugins` are timetable classes, by name.

    Raises `ImportFailed` if the file cannot be imported, and `NotReadable` if any run depends on
    something that only running the file would tell. A file that safe mode skips has no DAGs.
    """
    packed = PackedFile(source) if isinstance(source, str) else source
    is_skipped = bool(word_missing(packed.source.encode(errors="replace"), release))
    try:
        job = packed.job(plugins, outside or Outside())
    except NotPython as problem:
        dag_ids = tuple(WRITTEN_ID.findall(packed.source))
        fault = Rejection(problem.line, problem.reason, dag_ids=dag_ids)
        raise ImportFailed(fault, is_skipped=is_skipped) from None
    bag = bag_over_time(job, release, now)
    for rejection in (bag.rejection, *(each.parsed.rejection for each in bag.outcomes)):
        if rejection:
            raise ImportFailed(rejection, is_skipped=is_skipped)
    if is_skipped:
        return []
    for unknown in (
        *(unknown for each in bag.outcomes for unknown in each.parsed.unknowns),
        *(unknown for each in bag.outcomes for unknown in sorted(each.side_unknowns)),
        *sorted(bag.walk.host.more_dags),
    ):
        names = list(map(how_to_give, unknown.needs))
        raise NotReadable(unknown, f"; to settle it, give {' and '.join(names)}" if names else "")
    return [each.parsed.dag for each in bag.outcomes if each.parsed.dag]
