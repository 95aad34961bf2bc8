"""Replays each job file named on the command line, and writes the result beside it."""

import gc
import json
import logging
import signal
import sys
import traceback
import warnings
from pathlib import Path

from .database import Database
from .story import replay

MAX_CPU_SECONDS = 120  # For one scenario.


class TooLong(BaseException):
    """Not an `Exception`, which Airflow would log and ignore."""


def _give_up(*_details) -> None:
    raise TooLong(f"Airflow was still at work after {MAX_CPU_SECONDS} seconds")


def main() -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    sql = Database()
    gc.freeze()  # Or each full collection would walk through all of Airflow.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGPROF, _give_up)
    for path in map(Path, sys.argv[1:]):
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
        try:
            result = {"checkpoints": replay(sql, **json.loads(path.read_bytes()))}
        except (Exception, TooLong):
            result = {"error": traceback.format_exc()}
        path.with_suffix(".result").write_text(json.dumps(result))


if __name__ == "__main__":
    main()
