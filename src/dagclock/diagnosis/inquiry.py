"""Gathers DAGs from schedules, text and files into one report."""

from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path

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
from dagclock.diagnosis.findings.imports import about_file
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.report import Explanation, Placed, Refusal, Report
from dagclock.diagnosis.subject import Neighbours, Subject
from dagclock.errors import DagclockError, InvalidSchedule, Unknowable
from dagclock.model.dag import Dag
from dagclock.model.instants import spell, zone_name
from dagclock.model.release import Release
from dagclock.model.task import Task
from dagclock.timetables import ContinuousTimetable, timetable_for


class Inquiry:
    """Add everything first, then read `report`: a DAG's findings depend on its neighbours."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.report = Report(question)
        self._neighbours = Neighbours()

    def add_schedule(
        self,
        schedule: str,
        zone: tzinfo = UTC,
        *,
        start_date: datetime | None = None,
        catchup: bool = False,
    ) -> None:
        """A cron or preset, as the schedule of a DAG that by default starts now."""
        now = self.question.now
        readings = {
            release.name: _bare_reading(schedule, zone, start_date or now, catchup, release)
            for release in self.question.releases
        }
        given = {"schedule": repr(schedule), "catchup": repr(catchup)}
        arguments = {name: Argument(name, source, 0) for name, source in given.items()}
        found = FoundDag(
            dag_id=None, line=0, by_release=readings, schedule_text=schedule, arguments=arguments
        )
        start = spell(start_date, zone) if start_date else "that same instant"
        assumed = f"Its start_date is {start}, its zone {zone_name(zone)}, and catchup={catchup}."
        self._add_dag(found, None, assumed)

    def add_source(self, source: str) -> None:
        """The text of a DAG file. Raises `DagclockError` if it cannot be read."""
        self._add(read_source(source, self.question.releases, self.question.now), None)

    def add_file(self, path: Path, folder: Path | None = None) -> None:
        """`folder` is the DAGs folder that is being added whole. A bad file is only noted."""
        self._neighbours.is_folder |= bool(folder)
        try:
            self._add(read_file(path, self.question.releases, self.question.now, folder), str(path))
        except DagclockError as problem:
            self.refuse(path, str(problem))

    def refuse(self, path: Path | str, cause: str) -> None:
        self.report.refused.append(Refusal(str(path), cause))
        self._neighbours.has_gaps = True

    def _add(self, file: DagFile, name: str | None) -> None:
        for found in file.dags:
            self._add_dag(found, name)
        self.report.file_findings += (
            Placed(name, None, f) for f in about_file(file, self.question)
        )
        self.report.file_unknowns += ((name, unknown) for unknown in file.unknowns)
        self._neighbours.has_gaps |= bool(file.unknowns)

    def _add_dag(self, found: FoundDag, file: str | None, *assumptions: str) -> None:
        subject = Subject(found, file, self.question, self._neighbours)
        self._neighbours.add(subject)
        self.report.dags.append(Explanation(subject, assumptions))


def _bare_reading(
    schedule: str, zone: tzinfo, start_date: datetime, catchup: bool, release: Release
) -> ParsedDag:
    known = ParsedDag(timezone=zone, start_date=start_date, catchup=catchup)
    try:
        timetable = timetable_for(schedule, zone, release)
    except InvalidSchedule as problem:
        return replace(known, rejection=Rejection.of(problem, 0, "schedule"))
    except Unknowable as problem:
        return replace(known, unknowns=(Unknown(0, str(problem)),))
    is_continuous = isinstance(timetable, ContinuousTimetable)
    dag = Dag(
        dag_id="my_dag",
        timetable=timetable,
        tasks=(Task(task_id="task", start_date=start_date),),
        catchup=catchup,
        timezone=zone,
        start_date=start_date,
        max_active_runs=1 if is_continuous else release.settings.max_active_runs_per_dag,
    )
    return replace(known, dag=dag, timetable=timetable)
