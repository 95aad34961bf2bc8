"""The DAGs that are explained together, gathered from schedules, text and files."""

from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from dagclock.dagfile import (
    Argument,
    FoundDag,
    ParsedDag,
    Rejection,
    Unknown,
    read_source,
)
from dagclock.diagnosis.asset_graph import AssetGraph
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.files import DeployedFile, GivenFile, RefusedFile, python_files, read_python
from dagclock.diagnosis.ignoring import WHOLE_FILE, ignored_in
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.unmodelled import UnmodelledUpdates
from dagclock.errors import InvalidSchedule, Unknowable
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.model.task import Task
from dagclock.timetables import timetable_for

# As `map`, which a caller with several cores may replace.
ReadEach = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]


class Deployment:
    """Add everything before asking about anything: what a DAG does depends on the others."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.dags: list[DeployedDag] = []
        self.files: list[DeployedFile] = []
        self.refused: list[RefusedFile] = []
        self.is_folder = False  # It has a whole DAGs folder, so there are no other DAGs.
        self.has_gaps = False  # Some file or task could not be read in full.
        self.producers: dict[str, list[DeployedDag]] = {}  # By asset URI.
        self.by_id: dict[str, list[DeployedDag]] = {}
        self._ignored: dict[str | None, set[tuple[int, str]]] = {}  # By file.
        self._graphs: dict[str, AssetGraph] = {}
        self._unmodelled: dict[str, UnmodelledUpdates] = {}

    def add_schedule(self, schedule: str, zone: tzinfo = UTC) -> None:
        """A cron or preset, as the schedule of a DAG that starts now, with catchup off."""
        now = self.question.now
        parsed = {r.name: _bare_dag(schedule, zone, now, r) for r in self.question.releases}
        given = {"schedule": repr(schedule), "catchup": "False"}
        arguments = {name: Argument(name, source, 0) for name, source in given.items()}
        found = FoundDag(
            dag_id=None, line=0, by_release=parsed, schedule_text=schedule, arguments=arguments
        )
        self._add_dag(found, None)

    def add_source(self, source: str) -> None:
        """The text of a DAG file. Raises `DagclockError` if it cannot be read."""
        content = read_source(
            source, self.question.releases, self.question.now, self.question.outside
        )
        self._add(DeployedFile(None, content, ignored_in(source)))

    def add_files(self, files: Iterable[GivenFile], read_each: ReadEach = map) -> None:
        """Python and zip files. A bad one is only noted."""
        to_read = []
        for file in files:
            self.is_folder |= bool(file.folder)
            to_read += python_files(file, self.question.releases)
        for read in read_each(partial(read_python, self.question), to_read):
            if isinstance(read, RefusedFile):
                self.refuse(*read)
            elif read:
                self._add(read)

    def ignores(self, code: str, file: str | None, line: int) -> bool:
        """Whether the user has asked not to hear of a finding."""
        if code in self.question.ignored:
            return True
        return not self._ignored.get(file, set()).isdisjoint([(line, code), (WHOLE_FILE, code)])

    def graph(self, release: Release) -> AssetGraph:
        if release.name not in self._graphs:
            dags = ((dag.on(release), dag.found.outlets) for dag in self.dags)
            self._graphs[release.name] = AssetGraph(dags, release, self.question)
        return self._graphs[release.name]

    def unmodelled(self, release: Release) -> UnmodelledUpdates:
        if release.name not in self._unmodelled:
            self._unmodelled[release.name] = UnmodelledUpdates(
                self.dags, self.graph(release), release
            )
        return self._unmodelled[release.name]

    def refuse(self, path: Path | str, cause: str) -> None:
        self.refused.append(RefusedFile(str(path), cause))
        self.has_gaps = True

    @property
    def file_unknowns(self) -> list[tuple[str | None, Unknown]]:
        """The places where a file may make more DAGs, each with the file's name."""
        return [(file.name, unknown) for file in self.files for unknown in file.content.unknowns]

    @cached_property
    def awaited_names(self) -> set[str]:
        """The name and the URI of each asset that some DAG waits for."""
        return {name for dag in self.dags for each in dag.awaited for name in (each.name, each.uri)}

    @cached_property
    def text_outlets(self) -> dict[str | None, DeployedDag]:
        """By the text, a DAG that has it among its outlets where an asset should be."""
        return {outlet.name: dag for dag in self.dags for outlet in dag.found.uses.text_outlets}

    @cached_property
    def with_alias_outlets(self) -> list[DeployedDag]:
        return [dag for dag in self.dags if dag.found.uses.alias_outlets]

    def produced_like(self, uri: str) -> str | None:
        """A URI that some task updates and that `uri` may be a misspelling of."""
        # Comparing with thousands is slow. A near miss shares a long beginning, or a long end.
        near = []
        for way, uris in self._sorted_uris.items():
            place = bisect(uris, uri[::way].lower(), key=lambda other: other[::way].lower())
            near += uris[max(0, place - 1) : place + 1]
        return next(iter(get_close_matches(uri, set(near), n=1, cutoff=0.8)), None)

    @cached_property
    def _sorted_uris(self) -> dict[int, list[str]]:
        return {way: sorted(self.producers, key=lambda uri: uri[::way].lower()) for way in (1, -1)}

    def _add(self, file: DeployedFile) -> None:
        self.files.append(file)
        self._ignored[file.name] = file.ignored_findings
        self.has_gaps |= bool(file.content.unknowns)
        for found in file.content.dags:
            self._add_dag(found, file.name)

    def _add_dag(self, found: FoundDag, file: str | None) -> None:
        dag = DeployedDag(found, file, self)
        self.dags.append(dag)
        for asset in found.outlets:
            self.producers.setdefault(asset.uri, []).append(dag)
        if found.dag_id:
            self.by_id.setdefault(found.dag_id, []).append(dag)
        self.has_gaps |= bool(found.unknown_outlets)


def _bare_dag(schedule: str, zone: tzinfo, start_date: datetime, release: Release) -> ParsedDag:
    known = ParsedDag(timezone=zone, start_date=start_date, catchup=False)
    try:
        timetable = timetable_for(schedule, zone, release)
    except InvalidSchedule as problem:
        return replace(known, rejection=Rejection.of(problem, 0, "schedule"))
    except Unknowable as problem:
        return replace(known, unknowns=(Unknown(0, str(problem)),))
    dag = Dag(
        dag_id="my_dag",
        timetable=timetable,
        tasks=(Task(task_id="task", start_date=start_date),),
        catchup=False,
        timezone=zone,
        start_date=start_date,
        max_active_runs=1 if timetable.is_always_due else release.settings.max_active_runs_per_dag,
    )
    return replace(known, dag=dag, timetable=timetable)
