"""Failures in a row, as `max_consecutive_failed_dag_runs` counts them."""

from bisect import insort
from collections.abc import Sequence
from operator import attrgetter

from dagclock.model.release import Release
from dagclock.scheduler.rows import RunRow


class Streak:
    """A DAG's runs, in the order in which Airflow looks for the latest."""

    def __init__(self, release: Release) -> None:
        by_date = release.failures_counted_by_logical_date
        self._date_of = attrgetter("run.logical_date" if by_date else "run.run_after")
        self._dated: list[RunRow] = []
        self._undated: list[RunRow] = []

    def add(self, row: RunRow) -> None:
        if not (date := self._date_of(row)):
            self._undated.append(row)
        elif self._dated and date < self._date_of(self._dated[-1]):
            insort(self._dated, row, key=self._date_of)
        else:
            self._dated.append(row)

    def has_reached(self, limit: int) -> bool:
        """As on SQLite and MySQL, which take a run without a date to be the oldest."""
        return _ends_in_failures(self._undated, self._dated, limit)

    def depends_on_database(self, limit: int) -> bool:
        """Whether Postgres, which takes such a run to be the latest, says otherwise."""
        return self.has_reached(limit) != _ends_in_failures(self._dated, self._undated, limit)


def _ends_in_failures(older: Sequence[RunRow], newer: Sequence[RunRow], limit: int) -> bool:
    latest = [*older[-limit:], *newer[-limit:]][-limit:] if limit > 0 else []
    return 0 < limit == len(latest) and all(row.state == "failed" for row in latest)
