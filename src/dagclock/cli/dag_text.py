"""One DAG's explanation in full, for a terminal."""

from datetime import tzinfo

from dagclock.cli.finding_text import place, show_finding, show_unknown
from dagclock.cli.terminal import Piece, Terminal
from dagclock.diagnosis import Explanation, wording
from dagclock.diagnosis.report import Placed
from dagclock.diagnosis.run_table import Row, side_by_side
from dagclock.model.instants import spell, zone_name
from dagclock.scheduler import Run

AT_UNPAUSE = "*"
WIDEST_FIELD = 20
NO_RUN: list[Piece] = [("-", "dim"), ("-", "dim")]


def show_dag(terminal: Terminal, dag: Explanation) -> None:
    _show_schedule(terminal, dag)
    if dag.forecasts:
        terminal.heading(wording.UNPAUSING)
        _by_version(terminal, dag, {major: f.at_unpause for major, f in dag.forecasts.items()}, 2)
        _show_runs(terminal, dag)
        _show_clock_changes(terminal, dag)
    if dag.unknown:
        terminal.heading(wording.UNKNOWN)
        for unknown in dag.unknown:
            show_unknown(terminal, dag.file, unknown)
    terminal.heading(wording.FINDINGS)
    for index, finding in enumerate(dag.findings):
        if index:
            terminal.line()
        show_finding(terminal, Placed(dag.file, None, finding))
    if not dag.findings:
        terminal.paragraph(wording.no_findings(dag))
    if dag.forecasts:
        terminal.heading(wording.ASSUMED)
        terminal.paragraph(" ".join(dag.assumed), style="dim")


def _show_schedule(terminal: Terminal, dag: Explanation) -> None:
    if dag.file:
        terminal.line((dag.dag_id or "?", "bold"), (f"  {place(dag.file, dag.line)}", "dim"))
    if dag.schedule is not None:
        terminal.paragraph(dag.schedule, indent=0, style="bold cyan")
    terminal.paragraph(wording.summary(dag), indent=0)
    if fields := dag.fields:
        terminal.line()
        width = min(max(len(field.text) for field in fields), WIDEST_FIELD)
        for name, text, meaning, valid in fields:
            label = f"{name:12}  {text:{width}}  "
            terminal.paragraph(meaning, label=(label, "cyan"), style="" if valid else "bold red")


def _by_version(terminal: Terminal, dag: Explanation, texts: dict[int, str], indent: int) -> None:
    for name, text in wording.labelled(dag, texts):
        terminal.paragraph(text, indent=indent, label=(name and f"{name}  ", "dim"))


def _show_runs(terminal: Terminal, dag: Explanation) -> None:
    if not (rows := side_by_side(dag)):
        return
    terminal.heading(wording.NEXT_RUNS)
    together = _run_table(dag, rows, list(dag.forecasts))
    is_split = not terminal.has_room_for(*together)
    if is_split:
        for major in dag.forecasts:
            terminal.table(*_run_table(dag, [row for row in rows if major in row.runs], [major]))
            terminal.line()
    else:
        terminal.table(*together)
    legend = ['A run\'s data interval goes from "data from" to the time it is due.']
    if any(_is_overdue(row, dag) for row in rows):
        legend.append(f"{AT_UNPAUSE} Already due, so it fires on unpausing.")
    if not is_split and any(len(row.runs) < len(dag.forecasts) for row in rows):
        legend.append(f"- {wording.not_listed(dag.subject.question.count)}")
    for sentence in legend:
        terminal.paragraph(sentence, indent=0, style="dim")


def _run_table(
    dag: Explanation, rows: list[Row], majors: list[int]
) -> tuple[list[str], list[list[Piece]]]:
    zone, reader = dag.subject.display_zone, dag.subject.question.reader_zone
    has_reader = zone_name(reader) != zone_name(zone)
    city = zone_name(reader).rpartition("/")[2].replace("_", " ")
    headings = [f"Due\n{zone_name(zone)}", *[f"Your time\n{city}"] * has_reader]
    for major in majors:
        headings += [f"Airflow {major}\ndata from", "\nds"]
    cells = []
    for row in rows:
        line = [(_due(row, zone, dag), "")]
        line += [(wording.short_time(row.due, reader, row.due.astimezone(zone)), "")] * has_reader
        for major in majors:
            line += _dates(row.runs[major], zone) if major in row.runs else NO_RUN
        cells.append(line)
    return headings, cells


def _is_overdue(row: Row, dag: Explanation) -> bool:
    return row.due < dag.subject.question.now


def _due(row: Row, zone: tzinfo, dag: Explanation) -> str:
    words, abbreviation = spell(row.due, zone).rsplit(" ", 1)
    local = row.due.astimezone(zone)
    is_ambiguous = local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset()
    return f"{words}{f' {abbreviation}' * is_ambiguous}{AT_UNPAUSE * _is_overdue(row, dag)}"


def _dates(run: Run, zone: tzinfo) -> list[Piece]:
    start, ds = run.data_interval_start, (run.ds or "undefined", "green")
    if not start or start == run.data_interval_end:
        return [("(empty)" if start else "none", "dim"), ds]
    return [(wording.short_time(start, zone, run.run_after.astimezone(zone)), ""), ds]


def _show_clock_changes(terminal: Terminal, dag: Explanation) -> None:
    if not (dag.subject.timetable and dag.subject.timetable.ticks):
        return
    terminal.heading(wording.CLOCK_CHANGES)
    for change in dag.clock_changes:
        terminal.paragraph(change.change.words)
        _by_version(terminal, dag, {m: c.words for m, c in change.crossings.items()}, 4)
    if not dag.clock_changes:
        terminal.paragraph(f"None in {dag.timezone}.")
