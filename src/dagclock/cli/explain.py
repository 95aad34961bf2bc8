"""`dagclock explain`: what Airflow will do with a cron, a DAG file or a folder."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path

import click

from dagclock.cli import targets
from dagclock.cli.batches import on_every_core, with_progress
from dagclock.cli.dag_text import show_dag
from dagclock.cli.finding_text import show_finding, show_unknown
from dagclock.cli.folder_text import show_folder
from dagclock.cli.options import airflow_option, json_option, reader_zone, versions_named
from dagclock.cli.terminal import Terminal, plain
from dagclock.diagnosis import Explanation, Inquiry, Question, Report, wording
from dagclock.diagnosis.folders import python_files
from dagclock.diagnosis.question import MAX_COUNT
from dagclock.model.scenario_format import located
from dagclock.views.typed_times import read_time


@click.command("explain")
@click.argument("whats", metavar="WHAT...", nargs=-1, required=True)
@airflow_option
@click.option(
    "--tz",
    metavar="ZONE",
    help="Your zone, and the zone that a bare cron is read in.  "
    "[default: this computer's; a bare cron is read in UTC]",
)
@click.option("--now", metavar="INSTANT", help="When it is unpaused.  [default: the present]")
@click.option(
    "-n",
    "count",
    type=click.IntRange(0, MAX_COUNT),
    metavar="N",
    default=8,
    show_default=True,
    help="How many runs to list.",
)
@click.option("--brief", is_flag=True, help="One line for each DAG, as for a folder.")
@json_option
def command(
    whats: tuple[str, ...],
    airflow: str | None,
    tz: str | None,
    now: str | None,
    count: int,
    brief: bool,
    as_json: bool,
) -> None:
    """Say what happens if a schedule or DAG is deployed and unpaused.

    WHAT is a cron in quotes, a preset, a DAG file or a folder. No file is imported or run.

    \b
      dagclock explain "30 2 * * 1-5" --tz Europe/Berlin
      dagclock explain dags/daily_sales.py
      dagclock explain dags/ --airflow 3
    """
    targets.check_quoted(whats)
    zone = reader_zone(tz)
    with located("--now"):
        present = read_time(
            "now" if now is None else now, zone, datetime.now(UTC).replace(microsecond=0)
        )
    brief = brief or any(map(os.path.isdir, whats))
    question = Question(
        present, versions_named(airflow), zone, 1 if brief and not as_json else count
    )
    report = _gather(whats, question, zone if tz else UTC)
    has_errors = _print_json(report) if as_json else _print_text(report, brief)
    for file, error in report.refused:
        click.echo(plain(f"{file}: {error}"), err=True)
    raise SystemExit(2 if report.refused else int(has_errors))


def _gather(whats: Sequence[str], question: Question, cron_zone: tzinfo) -> Report:
    inquiry = Inquiry(question)
    files: dict[str, tuple[Path, Path | None]] = {}
    for what in whats:
        if targets.is_schedule(what):
            inquiry.add_schedule(what, cron_zone)
        elif not os.path.lexists(what):
            inquiry.refuse(what, targets.missing(what))
        elif os.path.isdir(what):  # noqa: PTH112 - this one never raises
            for path in python_files(Path(what), question.releases, inquiry.refuse):
                files.setdefault(os.path.realpath(path), (path, Path(what)))
        elif what.lower().endswith(".json"):
            inquiry.refuse(what, "it is not a DAG file; a scenario goes to `simulate` or `why`")
        else:
            files.setdefault(os.path.realpath(what), (Path(what), None))
    for path, folder in with_progress(files.values(), len(files), "Reading"):
        inquiry.add_file(path, folder)
    return inquiry.report


def _print_json(report: Report) -> bool:
    """Returns whether a finding is an error."""
    # Each worker returns text, which is far quicker to hand over than the data in it.
    entries = on_every_core(_json_entry, report.dags, "Simulating")
    rest = replace(report, dags=[])
    before, after = json.dumps(rest.as_json()).split('"dags": []', 1)
    print(f'{before}"dags": [{", ".join(text for text, _ in entries)}]{after}')
    return rest.has_errors or any(has_errors for _, has_errors in entries)


def _json_entry(dag: Explanation) -> tuple[str, bool]:
    return json.dumps(dag.as_json()), any(each.severity == "error" for each in dag.findings)


def _print_text(report: Report, brief: bool) -> bool:
    """Returns whether a finding is an error."""
    terminal = Terminal()
    has_errors = (show_folder if brief else _show_in_full)(terminal, report)
    terminal.flush()
    return has_errors


def _show_in_full(terminal: Terminal, report: Report) -> bool:
    for index, dag in enumerate(with_progress(report.dags, len(report.dags), "Simulating")):
        if index:
            terminal.line()
            terminal.line()
        show_dag(terminal, dag)
    if report.file_unknowns:
        terminal.heading(wording.hidden_dags(report))
    for file, unknown in report.file_unknowns:
        show_unknown(terminal, file, unknown)
    if report.file_findings:
        terminal.heading("Findings about the file")
    for placed in report.file_findings:
        show_finding(terminal, placed)
    if not (report.dags or report.file_unknowns or report.file_findings or report.refused):
        terminal.line((wording.NO_DAG, ""))
    return report.has_errors
