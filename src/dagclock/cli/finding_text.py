"""Findings and unknowns, for a terminal."""

from dagclock.cli.terminal import COLOURS, Terminal
from dagclock.dagfile import Unknown
from dagclock.diagnosis.report import Placed
from dagclock.diagnosis.wording import chapter


def place(file: str | None, line: int | None) -> str:
    """In the form that editors and CI logs turn into a link."""
    return f"{file}:{line}" if file and line else file or ""


def show_finding(terminal: Terminal, *places: Placed) -> None:
    """Each place where one finding comes, and then its words."""
    for file, dag_id, finding in places:
        terminal.line(
            (f"  {place(file, finding.line)}: " if file else "  ", ""),
            (finding.severity, COLOURS[finding.severity]),
            (f" {finding.code}", "bold"),
            (f" ({dag_id})" if dag_id else "", "dim"),
        )
    terminal.paragraph(finding.message, indent=4)
    terminal.paragraph(finding.remedy, indent=4, label=("Remedy: ", "green"))
    terminal.paragraph(chapter(finding.chapter), indent=4, style="dim")


def show_unknown(terminal: Terminal, file: str | None, unknown: Unknown) -> None:
    where = f"  {place(file, unknown.line)}: " if file else "  "
    terminal.line((where, ""), ("unknown", COLOURS["unknown"]))
    terminal.paragraph(unknown.what, indent=4)
