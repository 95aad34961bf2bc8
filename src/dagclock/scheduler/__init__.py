"""An ideal Airflow scheduler: DAGs, runs, assets, and a clock that jumps from event to event."""

from dagclock.model.run import Run
from dagclock.scheduler.results import DagRecord
from dagclock.scheduler.simulation import Simulation

__all__ = ["DagRecord", "Run", "Simulation"]
