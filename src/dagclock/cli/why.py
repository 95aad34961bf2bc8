"""`dagclock why`: the run made at an instant, or the reason that there is none."""

import json
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

import click

from dagclock.cli.options import (
    Installation,
    installation,
    installation_options,
    json_option,
    reader_zone,
)
from dagclock.dagfile import read_file
from dagclock.diagnosis.why import Answer, Answers, why_in_file, why_in_scenario
from dagclock.errors import DagclockError
from dagclock.model.instants import spell
from dagclock.model.limits import read_limited
from dagclock.model.scenario_format import located
from dagclock.scenario import play, read_scenario
from dagclock.views import why_words, wording
from dagclock.views.phrases import some_of
from dagclock.views.terminal import Terminal, plain
from dagclock.views.typed_times import meanings


@click.command("why")
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@click.option("--at", required=True, metavar="INSTANT", help="Such as 2025-01-31T09:00:00Z.")
@click.option("--dag", "dag_id", metavar="ID", help="Only this DAG.  [default: all]")
@installation_options
@click.option(
    "--tz",
    metavar="ZONE",
    help="The zone of an --at without an offset.  [default: this computer's]",
)
@json_option
def command(
    file: Path, at: str, dag_id: str | None, tz: str | None, as_json: bool, **options: Any
) -> None:
    """Name the run made at an instant, or the reason that there is none.

    FILE is a DAG file, which is not run, or a scenario.

    \b
      dagclock why dags/daily_sales.py --at 2025-01-01T00:00Z
    """
    airflow, zone = installation(str(file), **options), reader_zone(tz)
    with located("--at"):
        when, *later = meanings(at, zone, datetime.now(UTC).replace(microsecond=0))
    try:
        result = _ask(file, when, airflow, bool(options["airflow"]), dag_id)
    except DagclockError as problem:
        raise DagclockError(plain(f"{file}: {problem}")) from None
    if later:
        result.assume(
            f"The clocks skip or repeat {at}, so it is taken as {spell(when, zone)}. "
            f"For {spell(later[0], zone)}, write {later[0].astimezone(zone).isoformat()}."
        )
    if dag_id:
        known = some_of(sorted({answer.dag_id or "?" for answer in result.answers}))
        result.answers = [answer for answer in result.answers if answer.dag_id == dag_id]
        if not result.answers:
            raise DagclockError(plain(f"--dag: {file} has no DAG {dag_id!r}; it has {known}"))
    if as_json:
        click.echo(json.dumps(result.as_json()))
    else:
        _show(result, zone)


def _ask(
    file: Path, at: datetime, airflow: Installation, is_named: bool, dag_id: str | None
) -> Answers:
    if file.suffix.lower() == ".py":
        releases = airflow.releases
        return why_in_file(read_file(file, releases, at), releases, at, dag_id)
    scenario = read_scenario(read_limited(file))
    return why_in_scenario(
        play(scenario | ({"airflow": airflow.releases[-1].name} if is_named else {})), at
    )


def _show(result: Answers, zone: tzinfo) -> None:
    terminal = Terminal()
    terminal.line((f"At {spell(result.at, zone)}", "bold"))
    for answer in sorted(result.answers, key=lambda answer: answer.dag_id or ""):
        _show_answer(terminal, answer)
    for heading, sentences in why_words.caveats(result).items():
        terminal.heading(heading)
        for sentence in sentences:
            terminal.paragraph(sentence, label=("- ", "dim"))
    terminal.flush()


def _show_answer(terminal: Terminal, answer: Answer) -> None:
    reason = answer.reason
    code = reason.code if reason else "unknown"
    terminal.line()
    terminal.line(
        (f"{answer.dag_id or 'The file'} on Airflow {answer.major}: ", "bold"),
        (code, "bold green" if code == "ran" else "bold yellow"),
    )
    terminal.paragraph(answer.message)
    for label, words in why_words.runs_around(answer).items():
        terminal.paragraph(words, label=(label, "cyan"))
    terminal.paragraph(wording.chapter(answer.chapter), style="dim")
