"""`dagclock why`: the run made at an instant, or the reason that there is none."""

import json
import os
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

import click

from dagclock.cli import targets
from dagclock.cli.options import (
    Installation,
    installation,
    installation_options,
    json_option,
    reader_zone,
)
from dagclock.diagnosis import Deployment, Question
from dagclock.diagnosis.why import Answers, why_in_files, why_in_story
from dagclock.errors import DagclockError
from dagclock.model.limits import read_limited
from dagclock.model.scenario_format import check_scenario, located, read_scenario, release_of
from dagclock.views.phrases import some_of
from dagclock.views.terminal import Terminal, plain
from dagclock.views.typed_times import UnclearZone, meanings
from dagclock.views.why_output import answers_json, show_answers


@click.command("why")
@click.argument("path", metavar="FILE")
@click.option("--at", required=True, metavar="INSTANT", help="Such as '2025-01-31 9:00', or now.")
@click.option("--dag", "dag_id", metavar="ID", help="Only this DAG.  [default: all]")
@installation_options
@click.option(
    "--tz",
    metavar="ZONE",
    help="The zone of an --at without an offset.  [default: this computer's]",
)
@json_option
def command(
    path: str, at: str, dag_id: str | None, tz: str | None, as_json: bool, **options: Any
) -> None:
    """Name the run made at an instant, or the reason that there is none.

    FILE is a DAG file or a folder of them, which are not run, or a scenario.

    \b
      dagclock why dags/daily_sales.py --at 2025-01-01T00:00Z
    """
    airflow, zone = installation(path, **options), reader_zone(tz)
    present = datetime.now(UTC).replace(microsecond=0)
    is_story = not (os.path.isdir(path) or path.lower().endswith((".py", ".zip")))  # noqa: PTH112
    with located("--at"):
        try:
            when, *later = meanings(at, zone, present)
        except UnclearZone as unclear:
            dags = () if is_story else _deploy(path, airflow, unclear.instants[0]).dags
            when, *later = meanings(at, zone, present, [dag.display_zone for dag in dags])
    deployment = None if is_story else _deploy(path, airflow, when)
    try:
        if deployment:
            answers = _ask_files(deployment, airflow, present, dag_id)
        else:
            airflow, answers = _ask_story(Path(path), airflow, options, when, dag_id)
    except DagclockError as problem:
        raise DagclockError(plain(f"{path}: {problem}")) from None
    if later:
        iso = later[0].astimezone(zone).isoformat()
        answers.assume("earlier-meaning", text=at, earlier=when, later=later[0], iso=iso, zone=zone)
    _print(answers, airflow, zone, as_json)
    if deployment and deployment.refused:
        targets.tell_refused(deployment)
        raise SystemExit(2)


def _deploy(path: str, airflow: Installation, at: datetime) -> Deployment:
    return targets.deploy([path], Question(at, airflow.releases, outside=airflow.outside))


def _ask_files(
    deployment: Deployment, airflow: Installation, present: datetime, dag_id: str | None
) -> Answers:
    if deployment.refused and not (deployment.is_folder or deployment.files):
        raise DagclockError(deployment.refused[0].error)
    answers = why_in_files(deployment, present, dag_id)
    if dag_id and dag_id not in deployment.by_id and not answers.reasons:
        raise _no_such_dag(dag_id, list(deployment.by_id))
    if not (answers.reasons or deployment.refused):
        raise DagclockError("there is no DAG in it")
    answers.assume(
        "given-settings" if airflow.settings else "default-settings", names=airflow.settings
    )
    return answers


def _ask_story(
    path: Path, airflow: Installation, options: dict[str, Any], at: datetime, dag_id: str | None
) -> tuple[Installation, Answers]:
    """A scenario has its own release and settings, unless the options give others."""
    from dagclock.scenario import play  # Slow to import, and DAG files do not need it.

    scenario = check_scenario(read_scenario(read_limited(path)))
    if not options["airflow"]:
        airflow = replace(airflow, asked={str(scenario["airflow"]): release_of(scenario)})
    if options["config"] or options["env"]:
        scenario |= {"config": (scenario.get("config") or {}) | airflow.settings}
    answers = Answers(at)
    for release in airflow.releases:
        played = play(scenario | {"airflow": release.name})
        answers.add(why_in_story(played.simulation, at, played.failed_imports))
    if not answers.reasons:
        raise DagclockError("the scenario deploys no DAG")
    ids = [reason.dag_id or "?" for reason in answers.reasons]
    if dag_id and dag_id not in ids:
        raise _no_such_dag(dag_id, ids)
    answers.reasons = [each for each in answers.reasons if dag_id in (None, each.dag_id)]
    return airflow, answers


def _no_such_dag(dag_id: str, ids: list[str]) -> DagclockError:
    known = some_of(sorted(set(ids)) or ["none"])
    return DagclockError(f"it has no DAG {dag_id!r}; it has {known}")


def _print(answers: Answers, airflow: Installation, zone: tzinfo, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(answers_json(answers, airflow.asked)))
        return
    with Terminal() as terminal:
        show_answers(terminal, answers, zone)
