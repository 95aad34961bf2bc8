"""Loads the timetables of a real Airflow plugin file, without Airflow. This runs the file."""

import builtins
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from dagclock.dagfile import built_in_timetables as built_in
from dagclock.errors import DagclockError
from dagclock.timetables import DagRunInfo, DataInterval, TimeRestriction


class PluginTimetable:
    """Stands in for the base class of Airflow's timetables."""


class AirflowPlugin:
    """Stands in for the base class of Airflow's plugins."""

    timetables: tuple[type, ...] = ()


STAND_INS = {
    "airflow.plugins_manager": SimpleNamespace(AirflowPlugin=AirflowPlugin),
    "airflow.timetables.base": SimpleNamespace(
        Timetable=PluginTimetable,
        DagRunInfo=DagRunInfo,
        DataInterval=DataInterval,
        TimeRestriction=TimeRestriction,
    ),
    "airflow.timetables.interval": SimpleNamespace(
        CronDataIntervalTimetable=built_in.CronDataIntervalTimetable,
        DeltaDataIntervalTimetable=built_in.DeltaDataIntervalTimetable,
    ),
    "airflow.timetables.trigger": SimpleNamespace(
        CronTriggerTimetable=built_in.CronTriggerTimetable,
        DeltaTriggerTimetable=built_in.DeltaTriggerTimetable,
    ),
}


def load_timetables(path: Path, source: str) -> list[type]:
    """The classes that the file registers. Airflow, too, knows a timetable only by its plugin."""
    module = ModuleType(path.stem)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    exec(compile(source, path, "exec"), vars(module))
    classes = (value for value in vars(module).values() if isinstance(value, type))
    found = [table for c in classes if issubclass(c, AirflowPlugin) for table in c.timetables]
    if not found:
        raise DagclockError(f"{path} has no AirflowPlugin class that lists any timetables")
    return found


def _import(
    name: str, outer: Any = None, inner: Any = None, wanted: Sequence[str] = (), level: int = 0
) -> Any:
    if name.partition(".")[0] != "airflow":
        return __import__(name, outer, inner, wanted, level)
    if name not in STAND_INS:
        raise DagclockError(f"a plugin can import from {', '.join(STAND_INS)}, not {name}")
    offered = vars(STAND_INS[name])
    if lacking := [each for each in wanted or () if each != "*" and each not in offered]:
        raise DagclockError(
            f"a plugin can import {', '.join(offered)} from {name}, not {lacking[0]}"
        )
    return STAND_INS[name]
