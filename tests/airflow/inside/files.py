"""The DAG files and plugins of the scenario being replayed."""

import sys
from datetime import UTC, datetime, timedelta
from importlib import invalidate_caches
from itertools import count
from pathlib import Path
from shutil import rmtree

import time_machine
from airflow import settings

from dagclock.model.instants import offset_changes, zone, zone_names

from .installed import adapter
from .operators import MOMENT

DAGS, PLUGINS = Path(settings.DAGS_FOLDER), Path(settings.PLUGINS_FOLDER)
# Every field of the date and the time differs this much later.
MUCH_LATER = timedelta(days=402, hours=1, minutes=1, seconds=1)
_numbers = count()


class ImportFailed(Exception):
    pass


class DagFile:
    """A file in the DAGs folder. Raises `ImportFailed` where Airflow would show an import error."""

    def __init__(self, source: str) -> None:
        DAGS.mkdir(exist_ok=True)
        self.path = DAGS / f"file_{next(_numbers)}.py"
        self.path.write_text(source, encoding="utf-8")
        with time_machine.travel(datetime.now(UTC) + MUCH_LATER, tick=False):
            try:
                later = self.load()
            except ImportFailed:
                later = None
        # A file that gives the same DAGs at any time need not be imported for every parse.
        self.reads_clock = self.load() != later
        named = {name for name in zone_names() if name in source} | {settings.TIMEZONE.name}
        self.zones = [zone(name) for name in named]

    def clock_changes(self, start: datetime, end: datetime) -> list[datetime]:
        """In any zone that the file may use."""
        return [at for each in self.zones for at in offset_changes(each, start, end)]

    def timetable(self, dag_id: str):
        return self.serialized[dag_id].timetable

    def load(self) -> dict[str, str]:
        """Import the file. Returns, for each DAG, a value that changes with it."""
        bag = adapter.Installation.bag(self.path)
        if bag.import_errors:
            raise ImportFailed(*bag.import_errors.values())
        for dag in bag.dags.values():
            if dag.dagrun_timeout:  # It ends a run once it has passed: on a real clock, at once.
                dag.dagrun_timeout -= MOMENT
        try:
            forms = {key: adapter.Installation.serialize(dag) for key, dag in bag.dags.items()}
        except Exception as problem:
            raise ImportFailed(repr(problem)) from problem
        self.dags = bag.dags
        self.serialized = {dag_id: form for dag_id, (form, _) in forms.items()}
        return {dag_id: digest for dag_id, (_, digest) in forms.items()}


def install_plugins(sources: dict[str, str]) -> None:
    """Make these the only files in the plugins folder."""
    PLUGINS.mkdir(exist_ok=True)
    installed = {path.name: path.read_text(encoding="utf-8") for path in PLUGINS.glob("*.py")}
    if installed == sources:
        return
    for name in installed:
        (PLUGINS / name).unlink()
        sys.modules.pop(Path(name).stem, None)
    for name, source in sources.items():
        (PLUGINS / name).write_text(source, encoding="utf-8")
    rmtree(PLUGINS / "__pycache__", ignore_errors=True)
    invalidate_caches()
    adapter.Installation.forget_plugins()
