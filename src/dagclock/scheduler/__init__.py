"""An ideal Airflow scheduler: DAGs, runs, assets, and a clock that jumps from event to event."""

from dagclock.scheduler.engine import Scheduler
from dagclock.scheduler.run import Run

__all__ = ["Run", "Scheduler"]
