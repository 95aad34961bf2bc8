"""Many DAGs in brief, for a terminal: one line each, and then the findings."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dagclock.cli.batches import on_every_core
from dagclock.cli.finding_text import show_finding, show_unknown
from dagclock.cli.terminal import Terminal, plain
from dagclock.dagfile import Unknown
from dagclock.diagnosis import Explanation, Report
from dagclock.diagnosis.findings import CHAPTER_OF, SEVERITIES, Finding
from dagclock.diagnosis.report import Placed
from dagclock.diagnosis.wording import chapter
from dagclock.model.instants import zone_name
from dagclock.model.plurals import counted
from dagclock.model.release import Release
from dagclock.timetables import NullTimetable

# A note that comes more often than this is counted, not repeated.
MOST_REPEATS = 3
NARROWEST, WIDEST_ID = 12, 50
GAP = "  "


class _Simulated(NamedTuple):
    """The part of a DAG's answer that takes time."""

    findings: list[Placed]
    first_runs: dict[int, str]  # By major version.
    unknown: list[tuple[str | None, Unknown]]


def _simulate(dag: Explanation) -> _Simulated:
    first_runs = {v.major: _first_run(dag, v) for v in dag.subject.question.releases}
    findings = [Placed(dag.file, dag.dag_id, each) for each in dag.findings]
    return _Simulated(findings, first_runs, [(dag.file, each) for each in dag.unknown])


def show_folder(terminal: Terminal, report: Report) -> bool:
    """Returns whether a finding is an error."""
    simulated = on_every_core(_simulate, report.dags, "Simulating")
    if report.dags:
        _show_lines(terminal, report, simulated)
    findings = [placed for dag in simulated for placed in dag.findings] + report.file_findings
    notes = Counter(p.finding.code for p in findings if p.finding.severity == "note")
    folded = {code: count for code, count in notes.items() if count > MOST_REPEATS}
    unknowns = [unknown for dag in simulated for unknown in dag.unknown]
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
    alike: dict[Finding, list[Placed]] = {}
    for placed in sorted(findings, key=lambda p: -SEVERITIES.index(p.finding.severity)):
        if placed.finding.severity != "note" or placed.finding.code not in folded:
            alike.setdefault(replace(placed.finding, line=0), []).append(placed)
    for places in alike.values():
        show_finding(terminal, *places)
        terminal.line()
    tally = Counter(placed.finding.severity for placed in findings)
    totals = [counted(tally[severity], severity) for severity in SEVERITIES]
    totals += [f"{len(unknowns):,} unknown"] * bool(unknowns)
    totals += [f"{counted(len(report.refused), 'file')} not read"] * bool(report.refused)
    if report.dags and not findings:
        terminal.line()
    terminal.line((f"{counted(len(report.dags), 'DAG')}: {', '.join(totals)}.", "bold"))
    return bool(tally["error"])


def _show_lines(terminal: Terminal, report: Report, simulated: list[_Simulated]) -> None:
    """Padded by hand, since a rich table takes a second for a thousand rows."""
    question = report.question
    used = [v for v in question.releases if any(v in dag.subject.importing for dag in report.dags)]
    releases = used or list(question.releases)
    headings = ["DAG", *(f"Airflow {release.major}" for release in releases), "Schedule"]
    rows = [headings]
    for dag, (_, first_runs, _) in zip(report.dags, simulated, strict=True):
        name = dag.dag_id or (f"? ({Path(dag.file).name})" if dag.file else "-")
        rows.append([plain(name), *(first_runs[v.major] for v in releases), plain(_schedule(dag))])
    widest_id, *widths, _ = (max(map(len, cells)) for cells in zip(*rows, strict=True))
    # A very long id pushes its own row along. Only the schedule is ever cut short.
    room = terminal.console.width - sum(widths) - len(GAP) * (len(widths) + 1) - NARROWEST
    widths.insert(0, min(widest_id, room, WIDEST_ID))
    terminal.line((f"The first run after unpausing, in {zone_name(question.reader_zone)}", "dim"))
    for row in rows:
        *cells, schedule = row
        text = GAP.join(map(str.ljust, cells, widths)) + GAP
        if len(schedule) > (width := terminal.console.width - len(text)):
            schedule = f"{schedule[: width - 3]}..." if width > 3 else ""
        terminal.line(((text + schedule).rstrip(), "bold" if row is headings else ""))
    for release in question.releases:
        if release not in releases:
            terminal.line((f"Airflow {release.major} imports none of them.", "dim"))


def _schedule(dag: Explanation) -> str:
    if dag.schedule is None:
        return "(not given)"
    # A variable's name tells the reader nothing.
    is_name = dag.subject.timetable and dag.schedule.isidentifier() and dag.schedule != "None"
    return dag.description if is_name else dag.schedule or '""'


def _first_run(dag: Explanation, release: Release) -> str:
    question = dag.subject.question
    if not (forecast := dag.forecasts.get(release.major)):
        return "import error" if dag.subject.reading(release).rejection else "unknown"
    if forecast.runs and forecast.runs[0].created_at == question.now:
        return f"{counted(max(forecast.backlog, 1), 'run')} now"
    if forecast.runs:
        return f"{forecast.runs[0].created_at.astimezone(question.reader_zone):%Y-%m-%d %H:%M}"
    if forecast.dag.condition:
        return "on an update"
    return "on a trigger" if isinstance(forecast.dag.timetable, NullTimetable) else "never"
