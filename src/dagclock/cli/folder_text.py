"""Many DAGs in brief, for a terminal: one line each, and then the findings."""

from collections import Counter
from collections.abc import Iterator

from dagclock.cli.finding_text import show_finding, show_unknown
from dagclock.cli.terminal import Terminal, chapter, plain
from dagclock.explain import Explanation, Report
from dagclock.explain.findings import CHAPTER_OF, SEVERITIES
from dagclock.explain.phrases import counted
from dagclock.instants import zone_name

# A note that comes more often than this is counted, not repeated.
MOST_REPEATS = 3
NARROWEST = 14
GAP = 2


def show_folder(terminal: Terminal, report: Report) -> None:
    if report.dags:
        _show_lines(terminal, report)
    findings = list(report.all_findings())
    notes = Counter(p.finding.code for p in findings if p.finding.severity == "note")
    folded = {code: count for code, count in notes.items() if count > MOST_REPEATS}
    unknowns = [(dag.file, unknown) for dag in report.dags for unknown in dag.unknown]
    if unknowns := list(dict.fromkeys([*unknowns, *report.file_unknowns])):
        terminal.heading("Not known without running the file")
        for file, unknown in unknowns:
            show_unknown(terminal, file, unknown)
    if findings:
        terminal.heading("Findings")
    for code, count in folded.items():
        about = f"{counted(count, 'DAG')}; explain one file to read it. {chapter(CHAPTER_OF[code])}"
        terminal.line(("  note", "cyan"), (f" {code}", "bold"))
        terminal.paragraph(about, indent=4, style="dim")
        terminal.line()
    # The gravest come last, next to the prompt.
    for placed in sorted(findings, key=lambda p: -SEVERITIES.index(p.finding.severity)):
        if placed.finding.severity != "note" or placed.finding.code not in folded:
            show_finding(terminal, placed)
            terminal.line()
    tally = Counter(placed.finding.severity for placed in findings)
    totals = [counted(tally[severity], severity) for severity in SEVERITIES]
    totals += [f"{len(unknowns):,} unknown"] * bool(unknowns)
    totals += [f"{counted(len(report.refused), 'file')} not read"] * bool(report.refused)
    if report.dags and not findings:
        terminal.line()
    terminal.line((f"{counted(len(report.dags), 'DAG')}: {', '.join(totals)}.", "bold"))


def _show_lines(terminal: Terminal, report: Report) -> None:
    """Padded by hand, since a rich table takes a second for a thousand rows."""
    question = report.question
    headings = ["DAG", "Schedule", *(f"Airflow {version.major}" for version in question.versions)]
    rows = [headings, *([plain(cell) for cell in _cells(dag)] for dag in report.dags)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    # On a terminal a long schedule is cut short, and a long id pushes its own line out.
    room = terminal.console.width - sum(widths[2:]) - GAP * (len(widths) - 1)
    widths[1] = min(widths[1], max(NARROWEST, room - widths[0]))
    widths[0] = min(widths[0], max(NARROWEST, room - widths[1]))
    terminal.line((f"The first run after unpausing, in {zone_name(question.reader_zone)}", "dim"))
    for row in rows:
        if len(row[1]) > widths[1]:
            row[1] = f"{row[1][: widths[1] - 3]}..."
        text = (" " * GAP).join(map(str.ljust, row, widths)).rstrip()
        terminal.line((text, "bold" if row is headings else ""))


def _cells(dag: Explanation) -> Iterator[str]:
    yield dag.dag_id or f"? ({dag.file})"
    yield dag.schedule or "(not given)"
    question = dag.subject.question
    for version in question.versions:
        if not (forecast := dag.forecasts.get(version.major)):
            yield "import error" if dag.subject.reading(version).rejection else "unknown"
        elif not forecast.runs:
            yield "on an update" if forecast.dag.condition else "no run"
        elif forecast.runs[0].created_at == question.now:
            yield f"{counted(max(forecast.backlog, 1), 'run')} now"
        else:
            yield f"{forecast.runs[0].created_at.astimezone(question.reader_zone):%Y-%m-%d %H:%M}"
