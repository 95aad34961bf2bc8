"""The answer of `explain` in full, for a terminal."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

from dagclock.diagnosis import DeployedDag, Deployment, Finding
from dagclock.model.instants import spell, zone_name
from dagclock.model.run import Run
from dagclock.views import dag_words, wording
from dagclock.views.finding_text import place, show_finding, show_unknown
from dagclock.views.finding_words import worded
from dagclock.views.phrases import alike
from dagclock.views.terminal import Piece, Terminal

AT_UNPAUSE = "*"
WIDEST_FIELD = 20
NO_RUN: list[Piece] = [("-", "dim"), ("-", "dim")]


class DueRow(NamedTuple):
    due: datetime
    runs: dict[str, Run]  # By column, for those that have a run then.


def show_dag(terminal: Terminal, dag: DeployedDag, findings: Sequence[Finding]) -> None:
    _show_schedule(terminal, dag)
    if dag.forecasts:
        terminal.heading(wording.UNPAUSING)
        _show_labelled(terminal, dag_words.unpausing(dag), 2)
        _show_runs(terminal, dag)
        _show_clock_changes(terminal, dag)
    if dag.unknowns:
        terminal.heading(wording.UNKNOWN)
        for unknown in dag.unknowns:
            show_unknown(terminal, dag.file, unknown)
    terminal.heading(wording.FINDINGS)
    for index, finding in enumerate(findings):
        if index:
            terminal.line()
        show_finding(terminal, worded(finding)._replace(dag_id=None))
    if not findings:
        terminal.paragraph(wording.no_findings(dag))
    terminal.heading(wording.ASSUMED)
    terminal.paragraph(" ".join(dag_words.assumptions(dag)), style="dim")


def show_files(terminal: Terminal, deployment: Deployment, findings: Sequence[Finding]) -> None:
    """What belongs to no DAG."""
    unknowns = deployment.file_unknowns
    if unknowns:
        terminal.heading(wording.hidden_dags(deployment))
    for file, unknown in unknowns:
        show_unknown(terminal, file, unknown)
    if findings:
        terminal.heading("Findings about the file")
    for finding in findings:
        show_finding(terminal, worded(finding))
    if not (deployment.dags or unknowns or findings or deployment.refused):
        terminal.line((wording.NO_DAG, ""))


def _show_schedule(terminal: Terminal, dag: DeployedDag) -> None:
    if dag.file:
        terminal.line((dag.dag_id or "?", "bold"), (f"  {place(dag.file, dag.line)}", "dim"))
    if (schedule := dag_words.schedule(dag)) is not None:
        terminal.paragraph(schedule, indent=0, style="bold cyan")
    terminal.paragraph(dag_words.summary(dag), indent=0)
    if fields := dag_words.fields(dag):
        terminal.line()
        width = min(max(len(field.text) for field in fields), WIDEST_FIELD)
        for name, text, meaning, valid in fields:
            label = f"{name:12}  {text:{width}}  "
            terminal.paragraph(meaning, label=(label, "cyan"), style="" if valid else "bold red")


def _show_labelled(terminal: Terminal, texts: Iterable[tuple[str, str]], indent: int) -> None:
    for name, text in texts:
        terminal.paragraph(text, indent=indent, label=(name and f"{name}  ", "dim"))


def rows_by_due(columns: Mapping[str, Sequence[Run]]) -> list[DueRow]:
    rows: dict[tuple[datetime, int], dict[str, Run]] = {}
    for heading, runs in columns.items():
        seen = Counter[datetime]()  # Two runs of one release can be due at the same instant.
        for run in runs:
            seen[run.run_after] += 1
            rows.setdefault((run.run_after, seen[run.run_after]), {})[heading] = run
    return [DueRow(due, runs) for (due, _), runs in sorted(rows.items())]


def _show_runs(terminal: Terminal, dag: DeployedDag) -> None:
    known = {name: runs for name, runs in dag.runs.items() if runs is not None}
    # Releases share a column if they differ only in what is not shown, such as a run's id.
    shown = {
        name: [(r.run_after, r.data_interval, r.ds, r.partition_key) for r in known[name]]
        for name in known
    }
    runs_of = {tuple(dates): known[name] for name, dates in shown.items()}
    columns = {who: runs_of[tuple(dates)] for who, dates in alike(shown).items()}
    if not (rows := rows_by_due(columns)):
        return
    terminal.heading(wording.NEXT_RUNS)
    together = _run_table(dag, rows, list(columns))
    is_split = not terminal.has_room_for(*together)
    if is_split:
        for who in columns:
            terminal.table(*_run_table(dag, [row for row in rows if who in row.runs], [who]))
            terminal.line()
    else:
        terminal.table(*together)
    legend = ['A run\'s data interval goes from "data from" to the time it is due.']
    if rows[0].due < dag.question.now:
        legend.append(f"{AT_UNPAUSE} Already due, so it fires on unpausing.")
    if not is_split and any(len(row.runs) < len(columns) for row in rows):
        legend.append(f"- {wording.not_listed(dag.question.count)}")
    for sentence in legend:
        terminal.paragraph(sentence, indent=0, style="dim")


def _run_table(
    dag: DeployedDag, rows: list[DueRow], columns: list[str]
) -> tuple[list[str], list[list[Piece]]]:
    zone, reader = dag.display_zone, dag.question.reader_zone
    own = zone_name(zone)
    headings = [f"Due\n{own if len(own) <= WIDEST_FIELD else _city(zone)}"]
    if has_reader := zone_name(reader) != own:
        headings.append(f"Your time\n{_city(reader)}")
    for who in columns:
        is_keyed = any(who in row.runs and row.runs[who].partition_key for row in rows)
        headings += [f"{who}\ndata from", "\npartition key" if is_keyed else "\nds"]
    cells = []
    for due, runs in rows:
        line = [(_due(due, zone, dag.question.now), "")]
        if has_reader:
            line.append((wording.short_time(due, reader, due.astimezone(zone)), ""))
        for who in columns:
            line += _dates(runs[who], zone) if who in runs else NO_RUN
        cells.append(line)
    return headings, cells


def _city(zone: tzinfo) -> str:
    return zone_name(zone).rpartition("/")[2].replace("_", " ")


def _due(due: datetime, zone: tzinfo, now: datetime) -> str:
    words, local = spell(due, zone), due.astimezone(zone)
    if local.utcoffset() == local.replace(fold=1 - local.fold).utcoffset():
        words = words.rpartition(" ")[0]  # Only a repeated time needs the zone's abbreviation.
    return words + AT_UNPAUSE if due < now else words


def _dates(run: Run, zone: tzinfo) -> list[Piece]:
    start, ds = run.data_interval_start, (run.partition_key or run.ds or "undefined", "green")
    if not start or start == run.data_interval_end:
        return [("(empty)" if start else "none", "dim"), ds]
    return [(wording.short_time(start, zone, run.run_after.astimezone(zone)), ""), ds]


def _show_clock_changes(terminal: Terminal, dag: DeployedDag) -> None:
    if not (dag.timetable and dag.timetable.ticks):
        return
    terminal.heading(wording.CLOCK_CHANGES)
    for change, effects in dag_words.clock_changes(dag).items():
        terminal.paragraph(change)
        _show_labelled(terminal, effects, 4)
    if not dag.clock_changes:
        terminal.paragraph(f"None in {zone_name(dag.display_zone)}.")
