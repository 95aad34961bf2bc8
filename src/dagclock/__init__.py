"""When does my DAG run? A simulator of Airflow's scheduler that never runs a DAG file."""

from dagclock.airflow import Airflow
from dagclock.errors import DagclockError
from dagclock.views import side_by_side, timeline

__all__ = ["Airflow", "DagclockError", "side_by_side", "timeline"]
