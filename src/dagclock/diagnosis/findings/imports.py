"""A DAG that Airflow fails to import, does not see, or confuses with another."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from dagclock.dagfile import DagFile, Rejection
from dagclock.diagnosis.cron_words import rejected_cron, reworded
from dagclock.diagnosis.findings.finding import Finding, Severity
from dagclock.diagnosis.phrases import capital, listed, sentence
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.subject import Subject


def rejected(subject: Subject) -> Iterator[Finding]:
    readings = subject.found.by_release
    rejections = {major: r.rejection for major, r in readings.items() if r.rejection}
    yield from _about_rejections(rejections, subject.question)


def about_file(file: DagFile, question: Question) -> Iterator[Finding]:
    """The findings that belong to no DAG."""
    if not file.dags:
        yield from _about_rejections(file.rejections, question)
    for unseen in file.unseen:
        message = f"{capital(unseen.reason)}. The DAG is never listed, and no error is shown."
        remedy = (
            "Make the DAG at the top level of a file that imports airflow: in a `with` block, in "
            "a global variable, or by calling its @dag function."
        )
        yield Finding("dag-not-seen", "warning", unseen.line, message, remedy)


def _about_rejections(by_name: Mapping[str, Rejection], question: Question) -> Iterator[Finding]:
    rejections = {r.major: by_name[r.name] for r in question.releases if r.name in by_name}
    majors_by_rejection: dict[Rejection, list[int]] = {}
    for major, rejection in rejections.items():
        # The message names the versions, so one fault on both is told once.
        reason = rejection.reason.replace(f" in Airflow {major}", "")
        majors_by_rejection.setdefault(replace(rejection, reason=reason), []).append(major)
    for rejection, majors in majors_by_rejection.items():
        severity = _severity(majors, rejections, question)
        who = f"Airflow {listed(majors)} fail{'s' * (len(majors) == 1)} to import the DAG"
        reason = sentence(reworded(rejection.reason))
        if (cron := rejected_cron(rejection.reason)) is not None:
            code, message = "invalid-cron", f"{reason} {who}, so it makes no runs."
            remedy = _cron_remedy(cron)
        elif severity == "error":
            code, message = "import-error", f"{who}, so it makes no runs: {reason}"
            remedy = "Mend that line; `airflow dags list-import-errors` shows Airflow's own words."
        else:
            code, message = "one-version-only", f"{who}: {reason}"
            remedy = (
                f"Change that line before you use Airflow {listed(majors)}. To hear of one version "
                "only, name it with --airflow."
            )
        yield Finding(code, severity, rejection.line, message, remedy)


def _cron_remedy(cron: str) -> str:
    if cron.strip().lower() in ("", "none", "@none"):
        return "For no schedule, write schedule=None, without quotes."
    remedy = "Write minute, hour, day of month, month and day of week, as in '30 5 * * *'."
    if len(cron.split()) > 5:
        remedy += " Quartz and Spring put the second first; leave it out."
    return remedy


def _severity(
    majors: list[int], rejections: Mapping[int, Rejection], question: Question
) -> Severity:
    """A file that is written for one version is no error for those who use that version."""
    others = [v.major for v in question.releases if v.major not in majors]
    is_spelling = rejections[majors[0]].cause == "spelling"
    if all(major in rejections for major in others):
        has_graver = any(rejections[major].cause != "spelling" for major in others)
        if not (is_spelling and has_graver):
            return "error"
    # People move to the newer version, and seldom back.
    return "note" if is_spelling and max(majors) < max(others) else "warning"


def duplicate_id(subject: Subject) -> Iterator[Finding]:
    namesakes = subject.neighbours.by_id.get(subject.found.dag_id or "", [])
    first = namesakes[0] if namesakes else subject
    if first.file != subject.file and set(first.importing) & set(subject.importing):
        yield Finding(
            "duplicate-dag-id",
            "warning",
            subject.found.line,
            f"{first.file}, line {first.found.line}, has a DAG with the same id. In one "
            "installation the two share one list of runs, and each parse overwrites the other.",
            "Give each DAG an id of its own.",
        )


CHECKS = (rejected, duplicate_id)
