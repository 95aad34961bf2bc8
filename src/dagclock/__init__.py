"""When does my DAG run? A simulator of Airflow's scheduler that never runs a DAG file."""

from importlib import import_module
from typing import TYPE_CHECKING

from dagclock.errors import DagclockError

__all__ = ["Airflow", "DagclockError", "side_by_side", "timeline"]

if TYPE_CHECKING:
    from dagclock.airflow import Airflow
    from dagclock.views.figure import timeline
    from dagclock.views.table import side_by_side
else:
    _HOMES = {"Airflow": ".airflow", "side_by_side": ".views.table", "timeline": ".views.figure"}

    # Imported on first use, since `dagclock explain` needs none of them and must start quickly.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
