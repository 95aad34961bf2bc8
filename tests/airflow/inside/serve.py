"""Replays each job file named on the command line, and writes the result beside it."""

import gc
import json
import logging
import sys
import traceback
import warnings
from pathlib import Path

from .database import Database
from .story import replay


def main() -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    sql = Database()
    gc.freeze()  # Or each full collection would walk through all of Airflow.
    gc.set_threshold(50_000)
    for path in map(Path, sys.argv[1:]):
        try:
            result = {"checkpoints": replay(sql, **json.loads(path.read_bytes()))}
        except Exception:
            result = {"error": traceback.format_exc()}
        path.with_suffix(".result").write_text(json.dumps(result))


if __name__ == "__main__":
    main()
