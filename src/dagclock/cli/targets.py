"""Tells the arguments of `explain` apart: is this a cron, a file, or a mistake?"""

import os
import re
from collections.abc import Sequence
from datetime import UTC, tzinfo
from functools import partial
from pathlib import Path

import click

from dagclock.cli.batches import on_every_core
from dagclock.dagfile.folders import dag_files
from dagclock.diagnosis import Deployment, Question
from dagclock.diagnosis.files import GivenFile
from dagclock.errors import DagclockError
from dagclock.views.terminal import plain

CRON_FIELD = re.compile(r"[\d*?][\d*?,/#lw-]*", re.IGNORECASE)


def deploy(
    whats: Sequence[str], question: Question, cron_zone: tzinfo = UTC, *, is_named: bool = False
) -> Deployment:
    """A file that Airflow would pass over is left out, unless it `is_named` for its own sake."""
    deployment = Deployment(question)
    files: dict[str, GivenFile] = {}
    for what in whats:
        if is_schedule(what):
            deployment.add_schedule(what, cron_zone)
        elif not os.path.lexists(what):
            deployment.refuse(what, missing(what))
        elif os.path.isdir(what):  # noqa: PTH112 - this one never raises
            folder = Path(what).absolute()
            for path in dag_files(Path(what), question.releases, deployment.refuse):
                files.setdefault(os.path.realpath(path), GivenFile(path, folder))
        elif what.lower().endswith(".json"):
            deployment.refuse(what, "it is not a DAG file; a scenario goes to `simulate` or `why`")
        else:
            files.setdefault(os.path.realpath(what), GivenFile(Path(what), is_named=is_named))
    deployment.add_files(files.values(), partial(on_every_core, doing="Reading"))
    return deployment


def tell_refused(deployment: Deployment) -> None:
    for file, error in deployment.refused:
        click.echo(plain(f"{file}: {error}"), err=True)


def is_schedule(what: str) -> bool:
    """Whether `what` is meant as a cron or preset, valid or not.

    >>> is_schedule("61 * * *"), is_schedule("my dags/no such file.py")
    (True, False)
    """
    if os.path.lexists(what) or what.endswith(".py"):
        return False
    words = what.split()
    if len(words) == 1:
        return words[0].startswith("@")
    return len(words) >= 5 or any(map(CRON_FIELD.fullmatch, words))


def check_quoted(whats: Sequence[str]) -> None:
    """Raises `DagclockError` on a cron that the shell has split, or whose stars it has expanded."""
    strays = [w for w in whats if CRON_FIELD.fullmatch(w) and not os.path.lexists(w)]
    if len(whats) >= 5 and strays:
        raise DagclockError(
            "this looks like a cron that the shell has taken apart; put it in quotes, as in: "
            'dagclock explain "30 5 * * *"'
        )


def missing(what: str) -> str:
    """Why an argument that is no schedule and no path was refused."""
    if re.fullmatch(r"hourly|daily|weekly|monthly|quarterly|yearly|once|continuous", what):
        return f"no such file or folder; did you mean the preset @{what}?"
    if "." in what or os.sep in what:
        return "no such file or folder"
    return "no such file or folder, and it is neither a cron of five fields nor a preset"
