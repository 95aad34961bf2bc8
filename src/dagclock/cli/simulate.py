"""`dagclock simulate`: plays scenario files."""

import json
import sys
from pathlib import Path

import click

from dagclock.airflow import Airflow
from dagclock.errors import DagclockError
from dagclock.model.limits import read_limited
from dagclock.model.scenario_format import event_name
from dagclock.scenario import play, read_scenario
from dagclock.views.table import Runs


@click.command("simulate")
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
def command(files: tuple[Path, ...], as_json: bool) -> None:
    """Play scenario files, and list the runs that Airflow makes."""
    any_refused = False
    for path in files:
        try:
            airflow = play(read_scenario(read_limited(path)))
        except DagclockError as problem:
            any_refused = True
            line = json.dumps({"error": str(problem)}) if as_json else f"{path}: {problem}"
            click.echo(line, err=not as_json)
            continue
        if as_json:
            _print_json(airflow)
        else:
            _print_text(path, airflow)
    if any_refused:
        raise SystemExit(2)


def _print_json(airflow: Airflow) -> None:
    notes = {
        "airflow": airflow.release.name,
        "refused": [failure._asdict() for failure in airflow.refused],
        "import_errors": [failure._asdict() for failure in airflow.import_errors],
        "warnings": airflow.warnings,
        "unmodelled": [
            {"dag_id": dag_id, "line": each.line, "what": each.what}
            for dag_id, each in airflow.unmodelled
        ],
    }
    # Run by run, so that a long simulation is never in memory a second time as text.
    sys.stdout.write('{"runs": [')
    for index, run in enumerate(airflow.simulation.runs):
        sys.stdout.write(", " * bool(index) + json.dumps(run.as_json()))
    click.echo(f"], {json.dumps(notes)[1:]}")


def _print_text(path: Path, airflow: Airflow) -> None:
    runs = Runs(airflow.simulation.runs)
    click.echo(f"{path}: Airflow {airflow.release.version}")
    for line in runs.table(whole=True).lines() if runs else [runs]:
        click.echo(line)
    for index, reason in airflow.refused:
        click.echo(f"{event_name(index)} ({airflow.events[index]['do']}) was refused: {reason}")
    for index, reason in airflow.import_errors:
        click.echo(f"{event_name(index)} (deploy) failed to import: {reason}")
    for warning in airflow.warnings:
        click.echo(f"warning: {warning}")
    for dag_id, each in airflow.unmodelled:
        click.echo(f"not simulated: {each.what} ({dag_id}, line {each.line})")
    click.echo()
