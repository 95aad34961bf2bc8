"""`dagclock why`: the run made at an instant, or the reason that there is none."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

import click

from dagclock.cli import targets
from dagclock.cli.options import (
    UsersAirflow,
    installation,
    installation_options,
    json_option,
    reader_zone,
)
from dagclock.diagnosis import Deployment, Question
from dagclock.diagnosis.history import Listing, read_listing, why_in_history
from dagclock.diagnosis.history.listing import MAX_LISTING_BYTES
from dagclock.diagnosis.why import Answers, why_in_files, why_in_story
from dagclock.errors import DagclockError
from dagclock.model.limits import check_size, read_limited
from dagclock.model.release import SETTING_VARIABLES
from dagclock.model.scenario_format import check_scenario, located, read_scenario, release_of
from dagclock.views import dag_words
from dagclock.views.phrases import release_names, some_of
from dagclock.views.terminal import Terminal, plain
from dagclock.views.typed_times import UnclearZone, meanings
from dagclock.views.why_output import answers_json, show_answers


@click.command("why")
@click.argument("path", metavar="FILE")
@click.option("--at", required=True, metavar="INSTANT", help="Such as '2025-01-31 9:00', or now.")
@click.option("--dag", "dag_id", metavar="ID", help="Only this DAG.  [default: all]")
@click.option(
    "--runs",
    metavar="FILE",
    help="The real history: `airflow dags list-runs -o json`, or the REST API's reply.",
)
@installation_options
@click.option(
    "--tz",
    metavar="ZONE",
    help="The zone of an --at without an offset.  [default: this computer's]",
)
@json_option
def command(
    path: str,
    at: str,
    dag_id: str | None,
    runs: str | None,
    tz: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Name the run made at an instant, or the reason that there is none.

    FILE is a DAG file or a folder of them, which are not run, or a scenario.

    \b
      dagclock why dags/daily_sales.py --at 2025-01-01T00:00Z
      dagclock why dags/ --runs runs.json --at "yesterday 6:00"
    """
    airflow, zone = installation(path, **options), reader_zone(tz)
    present = datetime.now(UTC).replace(microsecond=0)
    is_story = not (os.path.isdir(path) or path.lower().endswith((".py", ".zip")))  # noqa: PTH112
    listing = None
    if runs:
        with _about(runs):
            if is_story:
                raise DagclockError(f"a history goes with a DAG file or a folder, not with {path}")
            listing = read_listing(_content(runs))
            airflow = _that_wrote(listing, airflow)
    with located("--at"):
        try:
            when, *later = meanings(at, zone, present)
        except UnclearZone as unclear:
            dags = () if is_story else _deploy(path, airflow, unclear.instants[0]).dags
            when, *later = meanings(at, zone, present, [dag.display_zone for dag in dags])
    deployment = None if is_story else _deploy(path, airflow, when)
    with _about(path):
        if deployment:
            answers = _ask_files(deployment, listing, present, dag_id)
        else:
            airflow, answers = _ask_story(Path(path), airflow, options, when, dag_id)
    if later:
        iso = later[0].astimezone(zone).isoformat()
        answers.assume("earlier-meaning", text=at, earlier=when, later=later[0], iso=iso, zone=zone)
    _print(answers, airflow, zone, as_json)
    if deployment and deployment.refused:
        targets.tell_refused(deployment)
        raise SystemExit(2)


def _deploy(path: str, airflow: UsersAirflow, at: datetime) -> Deployment:
    return targets.deploy([path], Question(at, airflow.releases, outside=airflow.outside))


@contextmanager
def _about(path: str) -> Iterator[None]:
    try:
        yield
    except DagclockError as problem:
        raise DagclockError(plain(f"{path}: {problem}")) from None


def _content(runs: str) -> bytes:
    if runs != "-":
        return read_limited(Path(runs), MAX_LISTING_BYTES)
    content = sys.stdin.buffer.read(MAX_LISTING_BYTES + 1)
    check_size(content, MAX_LISTING_BYTES)
    return content


def _that_wrote(listing: Listing, airflow: UsersAirflow) -> UsersAirflow:
    asked = {name: r for name, r in airflow.asked.items() if listing.major in (None, r.major)}
    if not asked:
        names = release_names(release.name for release in airflow.releases)
        raise DagclockError(f"it is from Airflow {listing.major}, not from {names}")
    return replace(airflow, asked=asked)


def _ask_files(
    deployment: Deployment, listing: Listing | None, present: datetime, dag_id: str | None
) -> Answers:
    if deployment.refused and not (deployment.is_folder or deployment.files):
        raise DagclockError(deployment.refused[0].error)
    if listing and dag_id and listing.runs and dag_id not in listing.runs:
        raise DagclockError(f"the history is of {some_of(list(listing.runs))}, not of {dag_id!r}")
    answers = why_in_history(deployment, listing, present, dag_id) if listing else None
    wanted = dag_id or next(iter(listing.runs if listing else ()), None)
    if not (answers and answers.reasons):  # A file that fails to import may hide its DAG.
        answers = why_in_files(deployment, present, wanted)
    if wanted and not answers.reasons:
        raise _no_such_dag(wanted, list(deployment.by_id))
    if not (answers.reasons or deployment.refused):
        raise DagclockError("there is no DAG in it")
    answers.assume("installation", installation=dag_words.installation(deployment.question))
    return answers


def _ask_story(
    path: Path, airflow: UsersAirflow, options: dict[str, Any], at: datetime, dag_id: str | None
) -> tuple[UsersAirflow, Answers]:
    """A scenario has its own release and settings, unless the options give others."""
    from dagclock.scenario import play  # Slow to import, and DAG files do not need it.

    scenario = check_scenario(read_scenario(read_limited(path)))
    if not options["airflow"]:
        airflow = replace(airflow, asked={str(scenario["airflow"]): release_of(scenario)})
    if options["config"] or options["env"]:
        scenario |= {"config": (scenario.get("config") or {}) | airflow.settings}
    env = {
        name: text
        for name, text in airflow.outside.environment.items()
        if name not in SETTING_VARIABLES
    }
    for name, given in (("variables", airflow.outside.variables), ("env", env)):
        scenario |= {name: {**(scenario.get(name) or {}), **given}}
    answers = Answers(at)
    for release in airflow.releases:
        played = play(scenario | {"airflow": release.name})
        answers.add(why_in_story(played.simulation, at, played.failed_imports, in_place=True))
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


def _print(answers: Answers, airflow: UsersAirflow, zone: tzinfo, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(answers_json(answers, airflow.asked)))
        return
    with Terminal() as terminal:
        show_answers(terminal, answers, zone)
