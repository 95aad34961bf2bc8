"""A finding in words."""

from typing import NamedTuple

from dagclock.diagnosis.findings import Finding, Severity
from dagclock.views.finding_templates import WORDS
from dagclock.views.phrases import by_release
from dagclock.views.sentences import filled


class WordedFinding(NamedTuple):
    """`message` gives the consequence. `line` is 0 where there is no file."""

    file: str | None
    line: int
    dag_id: str | None
    code: str
    severity: Severity
    message: str
    remedy: str
    chapter: int
    uses_dates: bool  # For a note on a run's dates: a task is seen to use them.


def worded(finding: Finding) -> WordedFinding:
    cases = finding.by_release or {"": finding.facts}
    messages = {name: filled(WORDS[case][0], values) for name, (case, values) in cases.items()}
    remedies = {name: filled(WORDS[case][1], values) for name, (case, values) in cases.items()}
    message = by_release(messages, finding.is_everywhere)
    return unworded(finding)._replace(message=message, remedy=by_release(remedies))


def unworded(finding: Finding) -> WordedFinding:
    """For one that is only counted or pointed at."""
    return WordedFinding(
        file=finding.file,
        line=finding.line,
        dag_id=finding.dag_id,
        code=finding.code,
        severity=finding.severity,
        message="",
        remedy="",
        chapter=finding.chapter,
        uses_dates=bool(finding.facts.values.get("used")),
    )
