"""Findings. Each module holds one family of checks, and lists them in `CHECKS`."""

from dagclock.diagnosis.findings import (
    arguments,
    assets,
    clocks,
    cron,
    dates,
    ds,
    hazards,
    imports,
    upgrade,
)
from dagclock.diagnosis.findings.finding import CHAPTER_OF, SEVERITIES, Finding, Severity
from dagclock.diagnosis.subject import Subject

__all__ = ["CHAPTER_OF", "SEVERITIES", "Finding", "Severity", "findings_about"]

FAMILIES = (imports, cron, dates, arguments, clocks, ds, hazards, upgrade, assets)


def findings_about(subject: Subject) -> list[Finding]:
    """The gravest first."""
    found = [finding for f in FAMILIES for check in f.CHECKS for finding in check(subject)]
    return sorted(found, key=lambda finding: (SEVERITIES.index(finding.severity), finding.line))
