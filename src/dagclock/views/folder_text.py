"""Many DAGs in brief, for a terminal: one line each, and then the findings."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dagclock.dagfile import Unknown
from dagclock.diagnosis import DeployedDag, Deployment, Finding
from dagclock.diagnosis.codes import CHAPTER_OF
from dagclock.diagnosis.findings import SEVERITIES
from dagclock.model.instants import zone_name
from dagclock.model.plurals import counted
from dagclock.model.release import Release
from dagclock.views import dag_words, wording
from dagclock.views.finding_text import show_finding, show_place, show_unknown
from dagclock.views.finding_words import WordedFinding, unworded, worded
from dagclock.views.phrases import alike, release_names
from dagclock.views.terminal import Terminal, plain

# A note that comes more often than this is counted, not repeated.
MOST_REPEATS = 3
NARROWEST, WIDEST_ID = 12, 50
GAP = "  "
IMPORT_ERROR = "import error"


class Brief(NamedTuple):
    """All that is shown of one DAG. It is only text, so another process can work it out."""

    name: str
    schedule: str
    next_runs: dict[str, str]  # By the release's name.
    findings: list[WordedFinding]  # A note that is sure to be only counted has no words.
    unknowns: list[tuple[str | None, Unknown]]


def in_brief(notes_met: Counter[str], dag: DeployedDag, findings: Sequence[Finding]) -> Brief:
    """`notes_met` counts, by code, the notes of the DAGs that have been put in brief so far."""
    notes_met.update(finding.code for finding in findings if finding.severity == "note")
    folded = _folded(notes_met)
    return Brief(
        name=plain(dag.dag_id or (f"? ({Path(dag.file).name})" if dag.file else "-")),
        schedule=plain(_schedule(dag)),
        next_runs={release.name: _next_run(dag, release) for release in dag.question.releases},
        findings=[(unworded if _is_in(folded, each) else worded)(each) for each in findings],
        unknowns=[(dag.file, unknown) for unknown in dag.unknowns],
    )


def show_folder(
    terminal: Terminal, deployment: Deployment, dags: list[Brief], about_files: Sequence[Finding]
) -> None:
    if dags:
        _show_lines(terminal, deployment, dags)
    findings = [*(each for dag in dags for each in dag.findings), *map(worded, about_files)]
    if findings:
        terminal.heading(wording.FINDINGS)
        _show_findings(terminal, findings)
    unknowns = [unknown for dag in dags for unknown in dag.unknowns]
    if unknowns := list(dict.fromkeys([*unknowns, *deployment.file_unknowns])):
        terminal.heading(wording.UNKNOWN)
    for file, unknown in unknowns:
        show_unknown(terminal, file, unknown)
    tally = Counter(finding.severity for finding in findings)
    totals = [counted(tally[severity], severity) for severity in SEVERITIES]
    if unknowns:
        totals.append(f"{len(unknowns):,} unknown")
    if deployment.refused:
        totals.append(f"{counted(len(deployment.refused), 'file')} not read")
    if dags or findings or unknowns:
        terminal.line()
    terminal.line((f"{counted(len(dags), 'DAG')}: {', '.join(totals)}.", "bold"))


def _folded(notes: Counter[str]) -> dict[str, int]:
    return {code: count for code, count in notes.items() if count > MOST_REPEATS}


def _is_in(folded: dict[str, int], finding: Finding | WordedFinding) -> bool:
    return finding.severity == "note" and finding.code in folded


def _show_findings(terminal: Terminal, findings: list[WordedFinding]) -> None:
    """The most serious first. Those with the same words are worded once."""
    folded = _folded(Counter(each.code for each in findings if each.severity == "note"))
    same: dict[WordedFinding, list[WordedFinding]] = {}
    for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        if not _is_in(folded, finding):
            same.setdefault(finding._replace(file=None, line=0, dag_id=None), []).append(finding)
    for index, places in enumerate(same.values()):
        if index:
            terminal.line()
        show_finding(terminal, *places)
    for index, (code, count) in enumerate(folded.items()):
        if index or same:
            terminal.line()
        singled_out = [each for each in findings if each.code == code and each.uses_dates]
        for each in singled_out:
            show_place(terminal, each)
        if not singled_out:
            terminal.line(("  note", "cyan"), (f" {code}", "bold"))
        which = ". In those above, a task uses its dates" if singled_out else ""
        about = f"{counted(count, 'note')}{which}. Explain one file to read it."
        terminal.paragraph(f"{about} {wording.chapter(CHAPTER_OF[code])}", indent=4, style="dim")


def _show_lines(terminal: Terminal, deployment: Deployment, dags: list[Brief]) -> None:
    """Padded by hand, since a rich table takes a second for a thousand rows."""
    question = deployment.question
    cells = {r.name: [dag.next_runs[r.name] for dag in dags] for r in question.releases}
    used = {name: column for name, column in cells.items() if set(column) != {IMPORT_ERROR}}
    columns = alike(used or cells)
    headings = ["DAG", *columns, "Schedule"]
    rows = [headings]
    for dag, *next_runs in zip(dags, *columns.values(), strict=True):
        rows.append([dag.name, *next_runs, dag.schedule])
    widest_id, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    # A very long id pushes its own row along. Only the schedule is ever cut short.
    room = terminal.columns - sum(widths) - len(GAP) * (len(widths) + 1) - NARROWEST
    widths.insert(0, min(widest_id, room, WIDEST_ID))
    what = "Each DAG's next run" if deployment.is_folder else "The first run after unpausing"
    terminal.line((f"{what}, in {zone_name(question.reader_zone)}", "dim"))
    for row in rows:
        *others, schedule = row
        text = GAP.join(map(str.ljust, others, widths)) + GAP
        if len(schedule) > (width := terminal.columns - len(text)):
            schedule = f"{schedule[: width - 3]}..." if width > 3 else ""
        terminal.line(((text + schedule).rstrip(), "bold" if row is headings else ""))
    if used and (unused := cells.keys() - used.keys()):
        terminal.line((f"None of them imports on {release_names(unused)}.", "dim"))


def _schedule(dag: DeployedDag) -> str:
    if (schedule := dag_words.schedule(dag)) is None:
        return "(not given)"
    # A variable's name tells the reader nothing.
    is_name = dag.timetable and schedule.isidentifier() and schedule != "None"
    return dag_words.description(dag) if is_name else schedule or '""'


def _next_run(dag: DeployedDag, release: Release) -> str:
    """In a folder, the DAG is taken to be up to date. Any other is new."""
    question = dag.question
    if not (forecast := dag.forecasts.get(release.name)):
        return IMPORT_ERROR if dag.on(release).rejection else "unknown"
    timetable = forecast.dag.timetable
    due = forecast.runs[0].created_at if forecast.runs else None
    if dag.deployment.is_folder and due == question.now:
        if timetable.is_always_due:
            return "continuous"
        if not (due := forecast.next_due) and not forecast.dag.condition:
            return "no more"
    if due == question.now:
        return f"{counted(max(forecast.backlog, 1), 'run')} now"
    if due:
        return f"{due.astimezone(question.reader_zone):%Y-%m-%d %H:%M}"
    if forecast.dag.condition:
        return "on an update"
    return "never" if timetable.can_be_scheduled else "on a trigger"
