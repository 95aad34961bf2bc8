"""Something about a DAG that its author should know."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Literal

from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.phrases import by_version
from dagclock.diagnosis.subject import Subject
from dagclock.views.chapters import CHAPTERS

# An error is certain on every version asked about. A note is true of a sound DAG too.
Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

# Every code, with the chapter that teaches it.
CHAPTER_OF = {
    "import-error": 14,
    "invalid-cron": 5,
    "one-version-only": 13,
    "dag-not-seen": 14,
    "duplicate-dag-id": 12,
    "never-fires": 5,
    "day-or-weekday": 5,
    "uneven-step": 5,
    "short-months": 5,
    "sixth-field": 5,
    "large-backlog": 3,
    "start-date-moves": 12,
    "start-date-future": 1,
    "end-date-passed": 3,
    "end-before-start": 3,
    "events-over": 9,
    "no-runs": 14,
    "schedule-in-default-args": 14,
    "catchup-in-default-args": 3,
    "argument-in-default-args": 14,
    "missing-hour": 7,
    "repeated-hour": 7,
    "clock-change-loses-run": 7,
    "clock-change-adds-run": 7,
    "clock-change-race": 7,
    "clock-change-loop": 7,
    "timedelta-drifts": 7,
    "ds-other-day": 2,
    "events-race": 9,
    "manual-run-stalls": 4,
    "upgrade-changes-runs": 13,
    "upgrade-changes-dates": 13,
    "asset-not-produced": 8,
}


@dataclass(frozen=True)
class Finding:
    """`message` gives the consequence. `line` is 0 where there is no file."""

    code: str
    severity: Severity
    line: int
    message: str
    remedy: str

    @property
    def chapter(self) -> int:
        return CHAPTER_OF[self.code]

    def as_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "line": self.line or None,
            "message": self.message,
            "remedy": self.remedy,
            "chapter": self.chapter,
            "page": CHAPTERS[self.chapter].page,
        }


Check = Callable[[Subject], Iterable[Finding]]


def on_each_version(check: Callable[[Subject, Forecast], Iterable[Finding]]) -> Check:
    """Runs `check` on each version's forecast, and merges the findings that share a code."""

    @wraps(check)
    def merged(subject: Subject) -> Iterator[Finding]:
        by_code: dict[tuple[str, int], dict[int, Finding]] = {}
        for major, forecast in subject.forecasts.items():
            for finding in check(subject, forecast):
                by_code.setdefault((finding.code, finding.line), {})[major] = finding
        for findings in by_code.values():
            yield _merge(findings, len(subject.importing))

    return merged


def _merge(findings: dict[int, Finding], releases: int) -> Finding:
    worst = min(findings.values(), key=lambda finding: SEVERITIES.index(finding.severity))
    errors = sum(finding.severity == "error" for finding in findings.values())
    if 0 < errors < releases:
        worst = replace(worst, severity="warning")
    return replace(worst, message=by_version({m: f.message for m, f in findings.items()}, releases))
