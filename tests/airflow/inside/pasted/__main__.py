"""Tries what readers paste. Arguments: the file of jobs, and the one for the answers."""

import json
import os
import sys
from pathlib import Path

from ..serve import prepare  # It must come before Airflow's own modules.

# isort: split
from ..files import install_plugins
from . import blocks, commands
from .live import play


def main(jobs_file: Path, answers_file: Path) -> None:
    jobs, sql = json.loads(jobs_file.read_bytes()), prepare()
    install_plugins(jobs["plugins"])
    answers = {
        "recipes": {name: play(sql, events) for name, events in jobs["recipes"].items()},
        "blocks": blocks.problems(sql, jobs["blocks"]),
        "commands": commands.outcomes(sql, jobs["commands"]),
    }
    answers_file.write_text(json.dumps(answers))


main(*map(Path, sys.argv[1:]))
os._exit(0)  # Sleepers that never woke must not be unwound.
