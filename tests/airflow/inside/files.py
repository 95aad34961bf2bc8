"""The DAG files and plugins of the scenario being replayed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib import invalidate_caches
from itertools import count
from pathlib import Path
from shutil import rmtree
from unittest.mock import patch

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

    def __init__(self, source: str, path: str | None, modules: dict[str, str]) -> None:
        # A file that comes with its path has a folder to itself, where its modules are too.
        self._top = DAGS / f"file_{next(_numbers)}"
        self.path = self._top / path if path else self._top.with_suffix(".py")
        files = {self.path: source} | {self._top / name: text for name, text in modules.items()}
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        self._has_modules = bool(modules)
        with time_machine.travel(datetime.now(UTC) + MUCH_LATER, tick=False):
            try:
                later = self.load()
            except ImportFailed:
                later = None
        # A file that gives the same DAGs at any time need not be imported for every parse.
        self.reads_clock = self.load() != later
        texts = "".join(files.values())
        named = {name for name in zone_names() if name in texts} | {settings.TIMEZONE.name}
        self.zones = [zone(name) for name in named]

    def clock_changes(self, start: datetime, end: datetime) -> list[datetime]:
        """In any zone that the file may use."""
        return [at for each in self.zones for at in offset_changes(each, start, end)]

    def timetable(self, dag_id: str):
        return self.serialized[dag_id].timetable

    @contextmanager
    def _modules(self) -> Iterator[None]:
        """Each parse imports them anew, as Airflow's does in a process of its own."""
        if not self._has_modules:
            yield
            return
        folders = [folder for folder in self.path.parents if self._top in folder.parents]
        folders += [folder / "plugins" for folder in folders]
        before = set(sys.modules)
        invalidate_caches()
        try:
            with patch.object(sys, "path", [*sys.path, *map(str, folders)]):
                yield
        finally:
            ours = {file.stem for folder in folders for file in folder.glob("*")}
            for name in sys.modules.keys() - before:
                if name.partition(".")[0] in ours:
                    del sys.modules[name]

    def load(self) -> dict[str, str]:
        """Import the file. Returns, for each DAG, a value that changes with it."""
        with self._modules():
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


@contextmanager
def outside_values(variables: dict[str, str | None], env: dict[str, str | None]) -> Iterator[None]:
    """Every release looks for a Variable in the environment first."""
    given = {f"AIRFLOW_VAR_{name.upper()}": value for name, value in variables.items()} | env
    with patch.dict(os.environ):
        for name, value in given.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        yield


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
