"""The DAGs that are explained together, gathered from schedules, text and files."""

from bisect import bisect
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dagclock.dagfile import (
    Argument,
    DagFile,
    FoundDag,
    ParsedDag,
    Rejection,
    Unknown,
    read_file,
    read_source,
)
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.question import Question
from dagclock.errors import DagclockError, InvalidSchedule, Unknowable
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.model.task import Task
from dagclock.timetables import timetable_for


class RefusedFile(NamedTuple):
    file: str
    error: str


class DeployedFile(NamedTuple):
    """`name` is None for text that came from no file."""

    name: str | None
    content: DagFile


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
        self._add(read_source(source, self.question.releases, self.question.now), None)

    def add_file(self, path: Path, folder: Path | None = None) -> None:
        """`folder` is the DAGs folder that is being added whole. A bad file is only noted."""
        self.is_folder |= bool(folder)
        try:
            self._add(read_file(path, self.question.releases, self.question.now, folder), str(path))
        except DagclockError as problem:
            self.refuse(path, str(problem))

    def refuse(self, path: Path | str, cause: str) -> None:
        self.refused.append(RefusedFile(str(path), cause))
        self.has_gaps = True

    @property
    def file_unknowns(self) -> list[tuple[str | None, Unknown]]:
        """The places where a file may make more DAGs, each with the file's name."""
        return [(name, unknown) for name, content in self.files for unknown in content.unknowns]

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

    def _add(self, file: DagFile, name: str | None) -> None:
        self.files.append(DeployedFile(name, file))
        self.has_gaps |= bool(file.unknowns)
        for found in file.dags:
            self._add_dag(found, name)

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
