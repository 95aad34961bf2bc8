"""Findings and unknowns, for a terminal."""

import shlex
from collections.abc import Iterable

from dagclock.dagfile import Need, Unknown
from dagclock.dagfile.outside import in_environment
from dagclock.views.finding_words import WordedFinding
from dagclock.views.terminal import COLOURS, Terminal
from dagclock.views.wording import chapter


def place(file: str | None, line: int | None) -> str:
    """In the form that editors and CI logs turn into a link."""
    return f"{file}:{line}" if file and line else file or ""


def show_place(terminal: Terminal, finding: WordedFinding) -> None:
    terminal.line(
        (f"  {place(finding.file, finding.line)}: " if finding.file else "  ", ""),
        (finding.severity, COLOURS[finding.severity]),
        (f" {finding.code}", "bold"),
        (f" ({finding.dag_id})" if finding.dag_id else "", "dim"),
    )


def show_finding(terminal: Terminal, *places: WordedFinding) -> None:
    """Each place where one finding comes, and then its words."""
    for finding in places:
        show_place(terminal, finding)
    terminal.paragraph(finding.message, indent=4)
    terminal.paragraph(finding.remedy, indent=4, label=("Remedy: ", "green"))
    terminal.paragraph(chapter(finding.chapter), indent=4, style="dim")


def settling_options(needs: Iterable[Need]) -> list[str]:
    """The command-line options that give the values which the file asks for."""
    names = (
        ("--var", need.name) if need.kind == "variable" else ("--env", in_environment(need))
        for need in needs
    )
    return [f"{option} {shlex.quote(f'{name}=VALUE')}" for option, name in names]


def show_unknown(terminal: Terminal, file: str | None, unknown: Unknown) -> None:
    where = f"  {place(file, unknown.line)}: " if file else "  "
    terminal.line((where, ""), ("unknown", COLOURS["unknown"]))
    terminal.paragraph(unknown.what, indent=4)
    if options := settling_options(unknown.needs):
        terminal.paragraph(" ".join(options), indent=4, label=("To settle it: ", "green"))
