"""When does my DAG run? A simulator of Airflow's scheduler that never runs a DAG file."""

from importlib import import_module
from typing import TYPE_CHECKING

from dagclock.errors import DagclockError

__all__ = ["Airflow", "DagclockError", "side_by_side", "timeline"]

if TYPE_CHECKING:
    from dagclock.airflow import Airflow
    from dagclock.views import side_by_side, timeline
else:
    # Imported on first use, since `dagclock explain` needs none of them and must start quickly.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".airflow" if name == "Airflow" else ".views", __name__), name)
