"""The answer of `explain`. The terminal text, the JSON and the explorer are all drawn from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from dagclock.dagfile import Unknown
from dagclock.diagnosis.clock_changes import ClockChange
from dagclock.diagnosis.cron_words import Field, fields_of
from dagclock.diagnosis.findings import Finding, findings_about
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.phrases import by_version, capital, length
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.subject import Subject
from dagclock.diagnosis.timetable_kinds import both_readings
from dagclock.diagnosis.words import describe
from dagclock.model.instants import spell, zone_name
from dagclock.model.release import Release
from dagclock.scheduler import Run
from dagclock.timetables import ContinuousTimetable, Delta


@dataclass(frozen=True)
class Explanation:
    """All there is to say about one DAG. Each part is worked out when it is first asked for."""

    subject: Subject
    assumptions: tuple[str, ...] = ()

    @property
    def dag_id(self) -> str | None:
        return self.subject.found.dag_id

    @property
    def file(self) -> str | None:
        return self.subject.file

    @property
    def line(self) -> int | None:
        return self.subject.found.line or None

    @cached_property
    def schedule(self) -> str | None:
        """The schedule as it is written, or the value that a name stands for."""
        subject, given = self.subject, self.subject.found.arguments.get("schedule")
        if not given or subject.schedule_text is not None:
            return subject.schedule_text
        if subject.invalid_cron and not subject.names_timetable:
            return subject.invalid_cron
        ticks = subject.timetable.ticks if subject.timetable else ()
        if len(ticks) != 1 or subject.names_timetable or subject.awaited:
            return given.source
        if isinstance(ticks[0], Delta):
            is_span = given.source.partition("(")[0].endswith(("delta", "duration"))
            return given.source if is_span and "(" in given.source else str(ticks[0])
        return subject.crons[0].expression

    @cached_property
    def description(self) -> str:
        subject = self.subject
        readings = {v.major: subject.reading(v) for v in subject.importing or self._versions}
        words = {
            major: capital(describe(reading.timetable, reading.condition, subject.display_zone))
            for major, reading in readings.items()
            if reading.timetable
        }
        if len(set(words.values())) > 1:
            return by_version({major: f"{text}." for major, text in words.items()}, len(words))[:-1]
        missing = "The schedule is unknown" if self.unknown else "Airflow rejects the DAG"
        return next(iter(words.values()), missing)

    @property
    def timezone(self) -> str | None:
        return zone_name(self.subject.zone) if self.subject.zone else None

    @property
    def fields(self) -> list[Field]:
        """Those of its cron, if it has exactly one."""
        crons, text = self.subject.crons, self.subject.invalid_cron or self.subject.schedule_text
        if len(crons) == 1:
            return fields_of(crons[0].expression)
        return fields_of(text) if text else []

    @property
    def forecasts(self) -> dict[int, Forecast]:
        return self.subject.forecasts

    @property
    def runs(self) -> dict[int, tuple[Run, ...] | None]:
        """By major version. None where the DAG is rejected, or its runs cannot be known."""
        count, forecasts = self.subject.question.count, self.forecasts
        return {
            v.major: forecasts[v.major].runs[:count] if v.major in forecasts else None
            for v in self._versions
        }

    @property
    def clock_changes(self) -> list[ClockChange]:
        return self.subject.clock_changes

    @property
    def timetables(self) -> dict[str, list[Run]]:
        """How each of the two cron timetables reads its cron, if it has exactly one."""
        subject = self.subject
        if len(subject.crons) != 1 or not subject.zone:
            return {}
        expression, question = subject.crons[0].expression, subject.question
        return both_readings(expression, subject.zone, question.releases[-1], question.now)

    @cached_property
    def findings(self) -> list[Finding]:
        return findings_about(self.subject)

    @property
    def unknown(self) -> list[Unknown]:
        return self.subject.unknowns

    @property
    def assumed(self) -> list[str]:
        """What the runs rest on, beyond the file."""
        subject, runs_take = self.subject, self.subject.question.runs_take
        if not self.forecasts:
            return list(self.assumptions)
        if runs_take:
            duration = f"Each run succeeds after {length(runs_take)}."
        elif isinstance(subject.timetable, ContinuousTimetable):
            duration = "Only the first run is listed: the next depends on how long it takes."
        else:
            duration = "Each run succeeds at once."
        assets = ["Only the DAGs explained here update assets."] * bool(subject.awaited)
        now = spell(subject.question.now, subject.display_zone)
        start = f"A new DAG, unpaused at {now}, with Airflow's default settings."
        return [start, *self.assumptions, duration, *assets]

    @property
    def _versions(self) -> tuple[Release, ...]:
        return self.subject.question.releases

    def as_json(self) -> dict[str, Any]:
        forecasts = {v.major: self.forecasts.get(v.major) for v in self._versions}
        return {
            "dag_id": self.dag_id,
            "file": self.file,
            "line": self.line,
            "schedule": self.schedule,
            "description": self.description,
            "timezone": self.timezone,
            "fields": [cron_field._asdict() for cron_field in self.fields],
            "runs": {
                str(major): None if runs is None else [run.as_json() for run in runs]
                for major, runs in self.runs.items()
            },
            "unpause": {str(major): f and _unpause_json(f) for major, f in forecasts.items()},
            "clock_changes": [change.as_json() for change in self.clock_changes],
            "timetables": {
                name: [{key: run[key] for key in DATES} for run in map(Run.as_json, runs)]
                for name, runs in self.timetables.items()
            },
            "findings": [finding.as_json() for finding in self.findings],
            "unknown": [_unknown_json(unknown) for unknown in self.unknown],
            "assumptions": self.assumed,
        }


DATES = ("run_after", "logical_date", "data_interval_start", "data_interval_end", "ds")


def _unpause_json(forecast: Forecast) -> dict[str, Any]:
    return {
        "timetable": forecast.dag.timetable.name,
        "catchup": forecast.dag.catchup,
        "max_active_runs": forecast.dag.max_active_runs,
        "backlog": forecast.backlog,
        "message": forecast.at_unpause,
    }


def _unknown_json(unknown: Unknown) -> dict[str, Any]:
    return {"line": unknown.line or None, "what": unknown.what}


class Refusal(NamedTuple):
    """A file that could not be read, and the cause."""

    file: str
    error: str


class Placed(NamedTuple):
    """A finding, with the file and the DAG that it is about."""

    file: str | None
    dag_id: str | None
    finding: Finding


@dataclass
class Report:
    question: Question
    dags: list[Explanation] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    # What belongs to a file and to no DAG in it.
    file_findings: list[Placed] = field(default_factory=list)
    file_unknowns: list[tuple[str | None, Unknown]] = field(default_factory=list)

    def all_findings(self) -> Iterator[Placed]:
        for dag in self.dags:
            yield from (Placed(dag.file, dag.dag_id, finding) for finding in dag.findings)
        yield from self.file_findings

    @property
    def has_errors(self) -> bool:
        return any(placed.finding.severity == "error" for placed in self.all_findings())

    def as_json(self) -> dict[str, Any]:
        return {
            "now": self.question.now.isoformat(),
            "reader_timezone": zone_name(self.question.reader_zone),
            "airflow": {str(release.major): release.version for release in self.question.releases},
            "dags": [dag.as_json() for dag in self.dags],
            "findings": [{"file": p.file, **p.finding.as_json()} for p in self.file_findings],
            "unknown": [{"file": file, **_unknown_json(u)} for file, u in self.file_unknowns],
            "refused": [refusal._asdict() for refusal in self.refused],
        }
