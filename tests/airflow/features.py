"""What a generated story may use on each release. This is kept apart from the simulator's rules."""

from dagclock.model.release import RELEASES, Release, release_named

# The first release that has each.
SINCE = {
    "DeltaTriggerTimetable": "2.11",
    "MultipleCronTriggerTimetable": "3.0",
    "run_immediately": "3.0",
    "backfill": "3.0",
    "all_done_min_one_success": "3.1",
    "partitions": "3.2",
    "rollups": "3.3",
    "AssetAndTimeSchedule": "3.4",
    "batch_asset_events": "3.4",
    "drain": "3.4",
}
_COMMON = """\
from datetime import datetime, time, timedelta, timezone
import pendulum
from dateutil.relativedelta import relativedelta
from airflow.timetables.events import EventsTimetable
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable
"""
_BY_LINE = {
    2: """\
from airflow import DAG
from airflow import Dataset as Asset
from airflow.decorators import dag, task
from airflow.timetables.datasets import DatasetOrTimeSchedule
from airflow.sensors.time_sensor import TimeSensor
""",
    3: """\
from airflow.sdk import DAG, Asset, dag, task
from airflow.timetables.assets import AssetOrTimeSchedule
from airflow.providers.standard.sensors.time import TimeSensor
""",
}
_OPERATORS = {
    "operators.bash": "BashOperator",
    "operators.empty": "EmptyOperator",
    "operators.latest_only": "LatestOnlyOperator",
    "operators.trigger_dagrun": "TriggerDagRunOperator",
    "sensors.date_time": "DateTimeSensor, DateTimeSensorAsync",
    "sensors.external_task": "ExternalTaskSensor",
    "sensors.filesystem": "FileSensor",
    "sensors.time_delta": "TimeDeltaSensor, TimeDeltaSensorAsync",
}
_LATER = {
    "DeltaTriggerTimetable": "airflow.timetables.trigger",
    "MultipleCronTriggerTimetable": "airflow.timetables.trigger",
    "AssetAndTimeSchedule": "airflow.sdk",
}


def has(release: Release, feature: str) -> bool:
    """A version that we have never seen has all that we know of."""
    names = list(RELEASES)
    return release.name not in names or names.index(release.name) >= names.index(SINCE[feature])


def imports(release: Release, body: str | None = None) -> str:
    """The top of a DAG file: all that a story may use, or only the lines that `body` needs."""
    package = "airflow" if release.major == 2 else "airflow.providers.standard"
    lines = [
        *(_COMMON + _BY_LINE[min(release.major, 3)]).splitlines(),
        *(f"from {package}.{module} import {names}" for module, names in _OPERATORS.items()),
        *(f"from {module} import {name}" for name, module in _LATER.items() if has(release, name)),
    ]
    if body is not None:
        lines = [line for line in lines if any(name in body for name in _bound_by(line))]
    return "".join(f"{line}\n" for line in lines)


def _bound_by(line: str) -> list[str]:
    return [part.split()[-1] for part in line.partition("import ")[2].split(",")]


def releases_named(text: str) -> list[Release]:
    """From the command line: "3.1 3.4", or "all"."""
    if text == "all":
        return list(RELEASES.values())
    return [release_named(word) for word in text.replace(",", " ").split()]
