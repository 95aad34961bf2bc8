"""A DAG that Airflow fails to import, does not see, or confuses with another."""

from collections.abc import Iterator, Mapping

from dagclock.dagfile import Rejection
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.files import DeployedFile
from dagclock.diagnosis.findings.finding import Finding, Severity, finding
from dagclock.diagnosis.question import Question
from dagclock.timetables import croniter_differences


def rejected(dag: DeployedDag) -> Iterator[Finding]:
    parsed = dag.found.by_release
    rejections = {name: each.rejection for name, each in parsed.items() if each.rejection}
    yield from _about_rejections(rejections, dag.question)


def perhaps_rejected(dag: DeployedDag) -> Iterator[Finding]:
    names_by_rejection: dict[Rejection, list[str]] = {}
    for name, parsed in dag.found.by_release.items():
        if parsed.rejection_if_made and not parsed.rejection:
            names_by_rejection.setdefault(parsed.rejection_if_made, []).append(name)
    for rejection, names in names_by_rejection.items():
        line = rejection.line
        yield finding("possible-import-error", "warning", line, rejection=rejection, releases=names)


def about_file(deployed: DeployedFile, question: Question) -> Iterator[Finding]:
    """The findings that belong to no DAG."""
    file = deployed.content
    if deployed.is_ignored and file.dags:
        yield finding("dag-not-seen", "warning", file.dags[0].line, "ignored")
    if not file.dags:
        yield from _about_rejections(file.rejections, question)
    for unseen in file.unseen:
        yield finding("dag-not-seen", "warning", unseen.line, reason=unseen.reason)


def _about_rejections(rejections: Mapping[str, Rejection], question: Question) -> Iterator[Finding]:
    names_by_rejection: dict[Rejection, list[str]] = {}
    for name, rejection in rejections.items():
        names_by_rejection.setdefault(rejection, []).append(name)
    for rejection, names in names_by_rejection.items():
        severity = _severity(names, rejections, question)
        if rejection.cron is not None:
            code, case = "invalid-cron", _cron_case(rejection.cron)
            if severity == "error" and _older_croniter_accepts(rejection.cron):
                severity = "warning"
        else:
            code, case = "import-error" if severity == "error" else "one-version-only", ""
        yield finding(code, severity, rejection.line, case, rejection=rejection, releases=names)


def _older_croniter_accepts(cron: str) -> bool:
    return any(each.effect == "accepts" for each in croniter_differences(cron))


def _cron_case(cron: str) -> str:
    if cron.strip().lower() in ("", "none", "@none"):
        return "none"
    return "long" if len(cron.split()) > 5 else ""


def _severity(
    names: list[str], rejections: Mapping[str, Rejection], question: Question
) -> Severity:
    """A file that is written for one release is no error for those who use that release."""
    others = [release.name for release in question.releases if release.name not in names]
    is_spelling = rejections[names[0]].cause == "spelling"
    if all(name in rejections for name in others):
        has_graver = any(rejections[name].cause != "spelling" for name in others)
        if not (is_spelling and has_graver):
            return "error"
    # People move to a newer release, and seldom back.
    return "note" if is_spelling and question.releases[-1].name in others else "warning"


def duplicate_id(dag: DeployedDag) -> Iterator[Finding]:
    first = dag.deployment.by_id.get(dag.dag_id or "", [dag])[0]
    if first.file != dag.file and any(release in dag.importing for release in first.importing):
        yield finding("duplicate-dag-id", "warning", dag.line, file=first.file, at=first.line)


CHECKS = (rejected, perhaps_rejected, duplicate_id)
