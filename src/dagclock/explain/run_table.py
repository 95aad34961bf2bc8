"""The runs of each version side by side, one row for each time at which a run is due."""

from datetime import datetime
from typing import NamedTuple

from dagclock.explain.report import Explanation
from dagclock.scheduler import Run


class Row(NamedTuple):
    due: datetime
    runs: dict[int, Run]  # By major version, for those that make a run then.


def side_by_side(explanation: Explanation) -> list[Row]:
    rows: dict[datetime, dict[int, Run]] = {}
    for major, runs in explanation.runs.items():
        for run in runs or ():
            rows.setdefault(run.run_after, {})[major] = run
    return [Row(due, runs) for due, runs in sorted(rows.items())]
