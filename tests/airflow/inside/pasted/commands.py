"""Runs `airflow` commands on a DAG that has a run, or else gives them to Airflow's parser."""

import shlex
from argparse import _SubParsersAction
from datetime import timedelta
from itertools import groupby, takewhile

from airflow.cli.cli_parser import get_parser
from airflow.configuration import write_default_airflow_configuration_if_needed

from ..database import Database
from .live import Rejected, after, terminal, type_in

# These start or look for a process that goes on running.
ONLY_PARSED = (
    "api-server",
    "dag-processor",
    "dags backfill",
    "jobs check",
    "scheduler",
    "standalone",
    "triggerer",
    "webserver",
)


def outcomes(sql: Database, jobs: dict[str, dict]) -> dict[str, dict]:
    """For each job, `how` it was tried, and its `problem` if it had one."""
    write_default_airflow_configuration_if_needed()  # As `airflow` does when it starts.
    found = {}
    by_setup = sorted(jobs.items(), key=lambda item: repr(item[1]["setup"]))
    for setup, group in groupby(by_setup, key=lambda item: item[1]["setup"]):
        with after(sql, setup, is_live=False) as story:
            for key, job in group:
                # Two triggers at one instant would get one id.
                story.airflow.advance(story.airflow.now + timedelta(seconds=1))
                try:
                    found[key] = {"how": _try(job["text"], job["is_inline"]), "problem": None}
                except Exception as problem:
                    found[key] = {"how": "failed", "problem": repr(problem)}
    return found


def _try(command: str, is_inline: bool) -> str:
    words = shlex.split(command)[1:]
    try:
        with terminal():
            get_parser().parse_args(words)
    except Rejected:
        if is_inline and _is_a_name(words):
            return "named"
        raise
    if " ".join(words).startswith(ONLY_PARSED):
        return "parsed"
    output = type_in(command)
    if "get-value" in words and not output.strip():  # Its status is 0 even so.
        raise Rejected("there is no such setting")
    return "run"


def _is_a_name(words: list[str]) -> bool:
    """A sentence may name a command and its options, and leave out what they take."""
    parser, path = get_parser(), list(takewhile(lambda word: word[0] != "-", words))
    for word in path:
        groups = [each for each in parser._actions if isinstance(each, _SubParsersAction)]
        if not groups or word not in groups[0].choices:
            return False
        parser = groups[0].choices[word]
    return set(words[len(path) :]) <= parser._option_string_actions.keys()
