"""Runs probes from `book/facts/`. Arguments: the file of jobs, and the one for the answers."""

import json
import os
import sys
import traceback
from functools import cache
from pathlib import Path
from runpy import run_path

from ..serve import prepare  # It must come before Airflow's own modules.

# isort: split
from .bench import fresh_airflow

defined_in = cache(run_path)


def problem(sql, file: str, name: str) -> str | None:
    try:
        with fresh_airflow(sql, Path(file).parents[1]) as real:
            said, truths = defined_in(file)[name](real), 0
            for truth in said:
                if truth is not True:
                    known = {k: v for k, v in said.gi_frame.f_locals.items() if v is not real}
                    return f"line {said.gi_frame.f_lineno} yields {truth!r}, with {known!r:.2000}"
                truths += 1
            return None if truths else "it yields nothing"
    except (Exception, SystemExit):
        return traceback.format_exc(limit=-6)


def main(jobs_file: Path, answers_file: Path) -> None:
    sql = prepare()
    jobs = json.loads(jobs_file.read_bytes())
    answers_file.write_text(json.dumps([problem(sql, *job) for job in jobs]))


main(*map(Path, sys.argv[1:]))
os._exit(0)  # Sleepers that never woke must not be unwound.
