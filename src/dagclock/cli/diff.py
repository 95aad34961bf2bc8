"""`dagclock diff`: what deploying an edit does to the runs."""

import json
import os
from functools import reduce
from itertools import islice, product
from typing import Any

import click

from dagclock.cli import targets
from dagclock.cli.batches import on_every_core
from dagclock.cli.options import (
    installation,
    installation_options,
    json_option,
    present,
    reader_zone,
)
from dagclock.diagnosis import Deployment, Question
from dagclock.diagnosis.edits import Edit, changed_dags, compared
from dagclock.diagnosis.question import MAX_COUNT
from dagclock.errors import DagclockError
from dagclock.model.release import Release
from dagclock.views.edit_text import WordedEdit, assumptions, edit_json, edit_words, show_edits
from dagclock.views.explain_json import Asked, Json, asked_json
from dagclock.views.terminal import Terminal, plain


@click.command("diff")
@click.argument("old")
@click.argument("new")
@installation_options
@click.option("--now", metavar="INSTANT", help="When NEW is deployed.  [default: the present]")
@click.option(
    "--tz",
    metavar="ZONE",
    help="The zone of a --now without an offset.  [default: this computer's]",
)
@json_option
def command(
    old: str, new: str, now: str | None, tz: str | None, as_json: bool, **options: Any
) -> None:
    """Say which runs an edit makes at once, loses, or dates differently.

    OLD and NEW are two DAG files or folders. OLD has been running, and NEW takes its place. No
    file is imported or run.

    \b
      dagclock diff main/dags dags --airflow 3.1
    """
    for path in (old, new):
        if not os.path.lexists(path):
            raise DagclockError(plain(f"{path}: no such file or folder"))
    airflow, zone = installation(new, **options), reader_zone(tz)
    question = Question(
        present(now, zone),
        airflow.releases,
        zone,
        MAX_COUNT if as_json else 1,
        outside=airflow.outside,
    )
    before, after = (targets.deploy([path], question) for path in (old, new))
    if as_json:
        answer = asked_json(question, airflow.asked) | {
            "dags": _as_json(before, after, airflow.asked),
            "refused": [refused._asdict() for refused in before.refused + after.refused],
            "assumptions": assumptions(question),
        }
        click.echo(json.dumps(answer))
    else:
        edits = _in_words(before, after)
        with Terminal() as terminal:
            show_edits(terminal, edits, question)
    for deployment in (before, after):
        targets.tell_refused(deployment)
    raise SystemExit(2 if before.refused or after.refused else 0)


def _as_json(old: Deployment, new: Deployment, asked: Asked) -> list[Json]:
    def entry(edit: Edit) -> Json:
        return edit_json(compared(edit, old, new, new.question.releases), asked)

    return on_every_core(entry, changed_dags(old, new), "Simulating", least=1)


def _in_words(old: Deployment, new: Deployment) -> list[tuple[Edit, WordedEdit]]:
    """Each release is a job of its own, so that even one DAG's work is shared."""

    def words(job: tuple[Edit, Release]) -> WordedEdit:
        edit, release = job
        return edit_words(compared(edit, old, new, [release]))

    edits, releases = changed_dags(old, new), new.question.releases
    parts = iter(on_every_core(words, list(product(edits, releases)), "Simulating", least=1))
    return [(edit, reduce(WordedEdit.joined, islice(parts, len(releases)))) for edit in edits]
