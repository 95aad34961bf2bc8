"""Which of Airflow's names each release has, and where they can be imported from."""

from functools import lru_cache

from dagclock.dagfile.declared.record import reject
from dagclock.dagfile.results import Rejection
from dagclock.interpreter.machine.state import State
from dagclock.model.release import RELEASES, Release

# Where each thing that the reader knows can be imported from, in one release or another.
HOMES = {
    "DAG": "airflow airflow.models airflow.models.dag airflow.sdk",
    "dag": "airflow.decorators airflow.models.dag airflow.sdk",
    "task": "airflow.decorators airflow.operators.python airflow.sdk",
    "setup": "airflow.decorators airflow.sdk",
    "teardown": "airflow.decorators airflow.sdk",
    "task_group": "airflow.decorators airflow.sdk",
    "TaskGroup": "airflow.utils.task_group airflow.sdk",
    "asset": "airflow.sdk",
    "Asset": "airflow airflow.sdk",
    "AssetAlias": "airflow.sdk",
    "AssetAll": "airflow.sdk",
    "AssetAny": "airflow.sdk",
    "Dataset": "airflow airflow.datasets airflow.models.dataset",
    "DatasetAlias": "airflow.datasets",
    "DatasetAll": "airflow.datasets",
    "DatasetAny": "airflow.datasets",
    "AssetOrTimeSchedule": "airflow.timetables.assets airflow.sdk",
    "DatasetOrTimeSchedule": "airflow.timetables.datasets",
    "CronDataIntervalTimetable": "airflow.timetables.interval airflow.sdk",
    "DeltaDataIntervalTimetable": "airflow.timetables.interval airflow.sdk",
    "CronTriggerTimetable": "airflow.timetables.trigger airflow.sdk",
    "DeltaTriggerTimetable": "airflow.timetables.trigger airflow.sdk",
    "MultipleCronTriggerTimetable": "airflow.timetables.trigger airflow.sdk",
    "EventsTimetable": "airflow.timetables.events airflow.sdk",
    "AssetTriggeredTimetable": "airflow.timetables.simple",
    "ContinuousTimetable": "airflow.timetables.simple",
    "NullTimetable": "airflow.timetables.simple",
    "OnceTimetable": "airflow.timetables.simple",
    "days_ago": "airflow.utils.dates",
    "timezone": "airflow.utils airflow.sdk",
}
# Packages that pass those names on. The reader does not know their layout.
PASSING_ON = ("airflow.sdk.definitions.", "airflow.providers.common.compat.")
# Modules that are known to hold none of those names but their own.
CLOSED = frozenset(
    """airflow airflow.sdk airflow.timetables airflow.timetables.trigger airflow.timetables.events
    airflow.timetables.interval""".split()  # noqa: SIM905
)


def airflow_key(name: str) -> str | None:
    """The reader's name for something under `airflow`, whichever module it was imported from.

    >>> airflow_key("airflow.models.dag.DAG"), airflow_key("airflow.sdk.Asset.ref")
    ('airflow.DAG', 'airflow.Asset.ref')
    """
    parts = name.split(".")
    for index in range(len(parts) - 1, 0, -1):
        module, homes = ".".join(parts[:index]), HOMES.get(parts[index], "").split()
        if homes and (module in homes or f"{module}.".startswith(PASSING_ON)):
            return ".".join(["airflow", *parts[index:]])
    return None


def require(state: State, name: str, kind: type[Exception]) -> None:
    """The file fails here on each release that lacks the dotted `name`."""
    lacking = _rejections(name)
    # A module that was missing at its import has been reported there.
    if lacking and not (kind is AttributeError and _rejections(name.rpartition(".")[0])):
        reject(state, kind, lacking)


@lru_cache(maxsize=4096)
def _rejections(name: str) -> dict[str, Rejection]:
    lacking = [release for release in RELEASES.values() if _lacks(release, name)]

    def who(release: Release) -> str:
        others = [each for each in RELEASES.values() if each not in lacking]
        if any(each.major == release.major for each in others):
            return str(release)
        return f"Airflow {release.major}" if others else "Airflow"

    return {
        release.name: Rejection(0, f"{who(release)} has no {name}", "spelling", missing_import=name)
        for release in lacking
    }


def _lacks(release: Release, name: str) -> bool:
    rules, parts = release.dag_rules, name.split(".")
    steps = [(".".join(parts[:index]), parts[index]) for index in range(1, len(parts))]
    return any(
        (module in CLOSED and part[:1].isupper() and module not in HOMES.get(part, module).split())
        or f"{module}.{part}" in rules.missing
        or part not in rules.only.get(module, (part,))
        for module, part in steps
    )
