"""Collects the simulations that some code runs, so that real Airflow can replay them."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dagclock.airflow import Airflow


@dataclass(eq=False)
class Simulation:
    """One `Airflow` object, and all that could be read from it after each step."""

    airflow: "Airflow"
    checkpoints: list[dict[str, Any]] = field(default_factory=list)

    def add_checkpoint(self) -> None:
        airflow = self.airflow
        checkpoint = {
            "events": len(airflow.events),
            "now": airflow.now.isoformat(),
            "runs": [run.as_json() for run in airflow.scheduler.runs],
            "paused": {dag_id: airflow.is_paused(dag_id) for dag_id in airflow.scheduler.dags},
            "refused": [refusal.event for refusal in airflow.refused],
            "import_failed": [failure.event for failure in airflow.import_errors],
        }
        if [checkpoint] != self.checkpoints[-1:]:
            self.checkpoints.append(checkpoint)

    def as_json(self) -> dict[str, Any]:
        return {
            "scenario": self.airflow.scenario,
            "plugins": dict(self.airflow.plugin_sources),
            "checkpoints": list(self.checkpoints),
        }

    @property
    def fingerprint(self) -> str:
        """Changes with the scenario, with any result, and with the Airflow release."""
        text = json.dumps([self.airflow.release.version, self.as_json()], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:20]


_simulations: ContextVar[list[Simulation] | None] = ContextVar("simulations", default=None)


@contextmanager
def recording() -> Iterator[list[Simulation]]:
    """Yields a list that gains a `Simulation` for each `Airflow` made inside the block."""
    simulations: list[Simulation] = []
    token = _simulations.set(simulations)
    try:
        yield simulations
    finally:
        _simulations.reset(token)


def enlist(airflow: "Airflow") -> Simulation | None:
    """The record to keep for a new `Airflow`, if anything is recording."""
    if (simulations := _simulations.get()) is None:
        return None
    simulations.append(Simulation(airflow))
    return simulations[-1]
