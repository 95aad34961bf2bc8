"""Findings. Each module holds one family of checks, and lists them in `CHECKS`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.deployment import Deployment
from dagclock.diagnosis.findings import (
    arguments,
    assets,
    clocks,
    context,
    cron,
    dates,
    ds,
    hazards,
    imports,
    tasks,
    upgrade,
)
from dagclock.diagnosis.findings.finding import SEVERITIES, Finding, Severity

__all__ = [
    "SEVERITIES",
    "Finding",
    "Severity",
    "findings_about",
    "findings_about_files",
]

FAMILIES = (imports, cron, dates, arguments, clocks, context, tasks, ds, hazards, upgrade, assets)


def findings_about(dag: DeployedDag) -> list[Finding]:
    """The most serious first."""
    found = (finding for f in FAMILIES for check in f.CHECKS for finding in check(dag))
    placed = [replace(finding, file=dag.file, dag_id=dag.dag_id) for finding in found]
    return sorted(
        _wanted(placed, dag.deployment),
        key=lambda finding: (SEVERITIES.index(finding.severity), finding.line),
    )


def findings_about_files(deployment: Deployment) -> Iterator[Finding]:
    """Those that belong to a file, and to no DAG in it."""
    for file in deployment.files:
        found = imports.about_file(file, deployment.question)
        yield from _wanted((replace(finding, file=file.name) for finding in found), deployment)


def _wanted(findings: Iterable[Finding], deployment: Deployment) -> Iterator[Finding]:
    return (each for each in findings if not deployment.ignores(each.code, each.file, each.line))
