"""The runs of each version side by side, one row for each time at which a run is due."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from dagclock.diagnosis.report import Explanation
from dagclock.scheduler import Run


class Row(NamedTuple):
    due: datetime
    runs: dict[int, Run]  # By major version, for those that make a run then.


def side_by_side(explanation: Explanation) -> list[Row]:
    rows: dict[tuple[datetime, int], dict[int, Run]] = {}
    for major, runs in explanation.runs.items():
        seen = Counter[datetime]()  # Two runs of one version can be due at the same instant.
        for run in runs or ():
            seen[run.run_after] += 1
            rows.setdefault((run.run_after, seen[run.run_after]), {})[major] = run
    return [Row(due, runs) for (due, _), runs in sorted(rows.items())]
