"""The answer of `explain` as JSON. `asked` gives the release for each key of "by version"."""

from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, TypeVar

from dagclock.dagfile import Unknown
from dagclock.diagnosis import DeployedDag, Deployment, Finding, Question
from dagclock.diagnosis.changes import ClockChange, Crossing
from dagclock.diagnosis.forecast import Forecast
from dagclock.model.instants import zone_name
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.views import dag_words
from dagclock.views.chapters import CHAPTERS
from dagclock.views.finding_text import settling_options
from dagclock.views.finding_words import worded

T = TypeVar("T")
Json = dict[str, Any]
Asked = Mapping[str, Release]
DATES = ("run_after", "logical_date", "data_interval_start", "data_interval_end", "ds")


def by_version(asked: Asked, values: Mapping[str, T | None], as_json: Callable[[T], Any]) -> Json:
    """`values` are by the release's name. One that is missing becomes null."""
    found = {key: values.get(release.name) for key, release in asked.items()}
    return {key: None if value is None else as_json(value) for key, value in found.items()}


def run_json(run: Run) -> Json:
    """Without its tasks, which nothing was asked about."""
    return {key: value for key, value in run.as_json().items() if key != "tasks"}


def runs_json(runs: Iterable[Run]) -> list[Json]:
    return [run_json(run) for run in runs]


def asked_json(question: Question, asked: Asked) -> Json:
    return {
        "now": question.now.isoformat(),
        "reader_timezone": zone_name(question.reader_zone),
        "airflow": {key: release.version for key, release in asked.items()},
    }


def deployment_json(deployment: Deployment, findings: Iterable[Finding], asked: Asked) -> Json:
    """All but the DAGs' entries. `findings` are those about the files."""
    return asked_json(deployment.question, asked) | {
        "findings": [{"file": each.file, **_finding(each)} for each in findings],
        "unknown": [{"file": file, **unknown_json(u)} for file, u in deployment.file_unknowns],
        "refused": [refused._asdict() for refused in deployment.refused],
    }


def dag_json(dag: DeployedDag, findings: Iterable[Finding], asked: Asked) -> Json:
    return {
        "dag_id": dag.dag_id,
        "file": dag.file,
        "line": dag.line or None,
        "schedule": dag_words.schedule(dag),
        "description": dag_words.description(dag),
        "timezone": zone_name(dag.zone) if dag.zone else None,
        "fields": [field._asdict() for field in dag_words.fields(dag)],
        "runs": by_version(asked, dag.runs, runs_json),
        "unpause": by_version(asked, dag.forecasts, _unpause),
        "clock_changes": [_change(*each, asked) for each in dag.clock_changes.items()],
        "timetables": {
            name: [{key: run[key] for key in DATES} for run in runs_json(runs)]
            for name, runs in dag.timetables.items()
        },
        "findings": [_finding(finding) for finding in findings],
        "unknown": [unknown_json(unknown) for unknown in dag.unknowns],
        "unmodelled": [each._asdict() for each in dag.unmodelled],
        "assumptions": dag_words.assumptions(dag),
    }


def unknown_json(unknown: Unknown) -> Json:
    return {
        "line": unknown.line or None,
        "what": unknown.what,
        "options": settling_options(unknown.needs),
    }


def _unpause(forecast: Forecast) -> Json:
    return {
        "timetable": forecast.dag.timetable.name,
        "catchup": forecast.dag.catchup,
        "max_active_runs": forecast.dag.max_active_runs,
        "backlog": forecast.backlog,
        "message": dag_words.at_unpause(forecast),
    }


def _change(change: ClockChange, crossings: Mapping[str, Crossing], asked: Asked) -> Json:
    def effects(crossing: Crossing) -> Json:
        return {"kinds": [e.kind for e in crossing], "message": dag_words.crossing_words(crossing)}

    known = {key: release for key, release in asked.items() if release.name in crossings}
    return {
        "at": change.at.isoformat(),
        "timezone": zone_name(change.zone),
        "shift_minutes": change.shift // timedelta(minutes=1),
        "message": dag_words.change_words(change),
        "effects": by_version(known, crossings, effects),
    }


def _finding(finding: Finding) -> Json:
    words = worded(finding)
    return {
        "code": finding.code,
        "severity": finding.severity,
        "line": finding.line or None,
        "message": words.message,
        "remedy": words.remedy,
        "chapter": finding.chapter,
        "page": CHAPTERS[finding.chapter].page,
    }
