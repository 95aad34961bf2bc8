"""Replays each job file in a folder. Arguments: that folder, and the one that keeps answers."""

import gc
import json
import logging
import os
import signal
import sys
import traceback
import warnings
from pathlib import Path

from . import sleepers  # noqa: F401  Before Airflow's modules take `sleep` from `time`.
from .clockwork import Endless
from .database import Database
from .files import outside_values
from .story import replay

MAX_CPU_SECONDS = 120  # For one scenario.


class TooLong(BaseException):
    """Not an `Exception`, which Airflow would log and ignore."""


def _give_up(*_details) -> None:
    raise TooLong(f"Airflow was still at work after {MAX_CPU_SECONDS} seconds")


def prepare() -> Database:
    logging.disable()
    warnings.simplefilter("ignore")
    sql = Database()
    gc.freeze()  # Or each full collection would walk through all of Airflow.
    gc.set_threshold(50_000)
    return sql


def main(jobs: Path, kept: Path) -> None:
    sql = prepare()
    signal.signal(signal.SIGPROF, _give_up)
    for path in sorted(jobs.glob("*.json")):
        if (kept / path.name).exists():  # Another process has played it meanwhile.
            continue
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
        try:
            job = json.loads(path.read_bytes())
            with outside_values(job["variables"], job["env"]):
                answer = {"checkpoints": replay(sql, job["events"], job["plugins"], job["stops"])}
        except Endless as problem:
            answer = {"endless": str(problem)}
        except (Exception, TooLong):
            path.with_suffix(".error").write_text(traceback.format_exc())
            continue
        path.write_text(json.dumps(answer))
        path.replace(kept / path.name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
    os._exit(0)  # Sleepers that never woke must not be unwound.
