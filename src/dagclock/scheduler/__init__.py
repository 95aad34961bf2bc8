"""An ideal Airflow scheduler: DAGs, runs, assets, and a clock that jumps from event to event."""

from dagclock.model.run import Run
from dagclock.scheduler.engine import Scheduler

__all__ = ["Run", "Scheduler"]
