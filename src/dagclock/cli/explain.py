"""`dagclock explain`: what Airflow will do with a cron, a DAG file or a folder."""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC
from functools import partial
from typing import Any, TypeVar

import click

from dagclock.cli import targets
from dagclock.cli.batches import on_every_core, with_progress
from dagclock.cli.options import (
    installation,
    installation_options,
    json_option,
    present,
    reader_zone,
)
from dagclock.diagnosis import (
    DeployedDag,
    Deployment,
    Finding,
    Question,
    findings_about,
    findings_about_files,
)
from dagclock.diagnosis.ignoring import known_codes
from dagclock.diagnosis.question import MAX_COUNT
from dagclock.model.scenario_format import located
from dagclock.views.dag_text import show_dag, show_files
from dagclock.views.explain_json import Asked, dag_json, deployment_json
from dagclock.views.folder_text import in_brief, show_folder
from dagclock.views.terminal import Terminal

T = TypeVar("T")


@click.command("explain")
@click.argument("whats", metavar="WHAT...", nargs=-1, required=True)
@installation_options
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
@click.option(
    "--ignore", metavar="CODE", multiple=True, help="Leave out a finding. May be repeated."
)
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@json_option
def command(
    whats: tuple[str, ...],
    tz: str | None,
    now: str | None,
    count: int,
    brief: bool,
    ignore: tuple[str, ...],
    strict: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Say what happens if a schedule or DAG is deployed and unpaused.

    WHAT is a cron in quotes, a preset, a DAG file or a folder. No file is imported or run.

    \b
      dagclock explain "30 2 * * 1-5" --tz Europe/Berlin
      dagclock explain dags/daily_sales.py
      dagclock explain dags/ --airflow 3.1
    """
    targets.check_quoted(whats)
    airflow, zone = installation(whats[0], **options), reader_zone(tz)
    brief = brief or any(map(os.path.isdir, whats))
    with located("--ignore"):
        ignored = known_codes([*airflow.ignored, *ignore])
    count = 1 if brief and not as_json else count
    question = Question(
        present(now, zone), airflow.releases, zone, count, ignored=ignored, outside=airflow.outside
    )
    deployment = targets.deploy(whats, question, zone if tz else UTC, is_named=not brief)
    about_files = list(findings_about_files(deployment))
    if as_json:
        severities = _print_json(deployment, about_files, airflow.asked)
    else:
        severities = (_print_in_brief if brief else _print_in_full)(deployment, about_files)
    severities.update(finding.severity for finding in about_files)
    targets.tell_refused(deployment)
    failing = {"error", "warning"} if strict or airflow.is_strict else {"error"}
    raise SystemExit(2 if deployment.refused else 1 if severities & failing else 0)


# Each of these returns the severities of the DAGs' findings.


def _print_json(deployment: Deployment, about_files: list[Finding], asked: Asked) -> set[str]:
    # Each worker returns text, which is far quicker to hand over than the data in it.
    entries, severities = _shown(
        deployment, lambda dag, found: json.dumps(dag_json(dag, found, asked))
    )
    rest = json.dumps(deployment_json(deployment, about_files, asked))
    print(f'{rest[:-1]}, "dags": [{", ".join(entries)}]}}')
    return severities


def _print_in_brief(deployment: Deployment, about_files: list[Finding]) -> set[str]:
    briefs, severities = _shown(deployment, partial(in_brief, Counter()))
    with Terminal() as terminal:
        show_folder(terminal, deployment, briefs, about_files)
    return severities


def _print_in_full(deployment: Deployment, about_files: list[Finding]) -> set[str]:
    dags, severities = deployment.dags, set[str]()
    with Terminal() as terminal:
        for index, dag in enumerate(with_progress(dags, len(dags), "Simulating")):
            if index:
                terminal.line()
                terminal.line()
            show_dag(terminal, dag, findings := findings_about(dag))
            severities.update(finding.severity for finding in findings)
        show_files(terminal, deployment, about_files)
    return severities


View = Callable[[DeployedDag, Sequence[Finding]], T]


def _shown(deployment: Deployment, view: View[T]) -> tuple[list[T], set[str]]:
    results = on_every_core(partial(_with_severities, view), deployment.dags, "Simulating")
    return [shown for shown, _ in results], {each for _, found in results for each in found}


def _with_severities(view: View[T], dag: DeployedDag) -> tuple[T, set[str]]:
    findings = findings_about(dag)
    return view(dag, findings), {finding.severity for finding in findings}
