"""Collects the simulations that some code runs, so that real Airflow can replay them."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from dagclock.airflow import Airflow, observer
from dagclock.model.release import NEWEST, Release, release_named
from dagclock.model.run import Run


@dataclass(eq=False)
class Recording:
    """One `Airflow` object, and all that could be read from it after each step."""

    airflow: Airflow
    checkpoints: list[dict[str, Any]] = field(default_factory=list)
    # Each checkpoint again, with only the runs that it changes. Most runs stay as they are.
    _news: list[dict[str, Any]] = field(default_factory=list)
    # By its place, each run as it last stood, and its JSON.
    _runs: dict[int, Run] = field(default_factory=dict)
    _written: dict[int, dict[str, Any]] = field(default_factory=dict)

    def _changed_runs(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for place, run in enumerate(self.airflow.simulation.runs):
            if self._runs.get(place) is not run:
                self._runs[place], written = run, run.as_json()
                if self._written.get(place) != written:
                    self._written[place] = written
                    yield place, written

    def add_checkpoint(self) -> None:
        airflow = self.airflow
        news = {
            "events": len(airflow.events),
            "now": airflow.now.isoformat(),
            "runs": list(self._changed_runs()),
            "paused": {key: bool(dag.paused) for key, dag in airflow.simulation.dags.items()},
            "refused": [refusal.event for refusal in airflow.refused],
            "import_failed": [failure.event for failure in airflow.import_errors],
        }
        if not self._news or news != self._news[-1] | {"runs": []}:
            self._news.append(news)
            self.checkpoints.append(news | {"runs": list(self._written.values())})

    def as_json(self) -> dict[str, Any]:
        return {
            "scenario": self.airflow.scenario,
            "plugins": dict(self.airflow.plugin_sources),
            "checkpoints": list(self.checkpoints),
        }

    @property
    def fingerprint(self) -> str:
        """Changes with the scenario, with any result, and with the Airflow release."""
        whole = [self.airflow.release.version, self.as_json() | {"checkpoints": self._news}]
        return hashlib.sha256(json.dumps(whole, check_circular=False).encode()).hexdigest()[:20]


class Recorder:
    """Keeps a `Recording` of each `Airflow`, in the order in which they are made.

    `lineup` gives the releases that `version=2` and `version=3` stand for.
    """

    def __init__(self, lineup: dict[int, Release] = NEWEST) -> None:
        self.recordings: list[Recording] = []
        self.lines: list[int] = []  # Each that is asked for as a whole, as by `version=2`.
        self.stops = 0  # How often any of them has been made, acted on or run.
        self._lineup = lineup
        self.places: dict[Airflow, int] = {}  # In `recordings`.

    def release_for(self, version: int | str) -> Release:
        release = release_named(version, self._lineup)
        if str(version).strip() == str(release.major):
            self.lines.append(release.major)
        return release

    def stopped(self, airflow: Airflow) -> None:
        self.stops += 1
        if airflow in self.places:
            self.recordings[self.places[airflow]].add_checkpoint()
        else:
            self.places[airflow] = len(self.recordings)
            self.recordings.append(Recording(airflow))


@contextmanager
def recording(recorder: Recorder | None = None) -> Iterator[list[Recording]]:
    """Yields a list that gains a `Recording` for each `Airflow` made inside the block."""
    recorder = recorder or Recorder()
    token = observer.set(recorder)
    try:
        yield recorder.recordings
    finally:
        observer.reset(token)
