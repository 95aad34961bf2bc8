"""What a probe in `book/facts/` is given: a fresh, real Airflow on the replay's clock."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from shutil import rmtree
from types import SimpleNamespace
from unittest.mock import patch

import time_machine
from airflow import settings

from .. import operators
from ..clockwork import Clockwork
from ..database import Database
from ..files import DAGS, DagFile, ImportFailed, install_plugins
from ..installed import MAJOR, VERSION
from ..pasted.live import LiveStory, Rejected, type_in

BEGINNING = datetime(2024, 12, 31, tzinfo=UTC)
_DATES = {"logical_date", "from", "to"}


def fact(on: int | str | None = None):
    """Marks a probe. The build reads `on` from the file's text, so here it does nothing."""
    return lambda probe: probe


def instant(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def warnings_of(action, *arguments, **keywords) -> tuple[object, str]:
    """What the action returns, and the text of all that it warns of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = action(*arguments, **keywords)
    return result, "\n".join(str(each.message) for each in caught)


class RealAirflow:
    major = MAJOR
    minor = tuple(map(int, VERSION.split(".")[:2]))

    def __init__(self, story: LiveStory, book: Path, exits: ExitStack) -> None:
        self.story, self.book, self.sql = story, book, story.sql
        self._events = count()
        self.until_the_end = exits.enter_context  # For a patch, or any other context manager.

    @property
    def now(self) -> datetime:
        return self.story.airflow.now

    def run_until(self, when: str) -> None:
        self.story.airflow.advance(instant(when))

    def do(self, action: str, dag_id: str | None = None, **fields) -> bool:
        """An event of a scenario. Tells whether Airflow accepted it."""
        dates = {key: instant(fields[key]).isoformat() for key in fields.keys() & _DATES}
        event = {"do": action, "at": self.now.isoformat(), "dag_id": dag_id} | fields | dates
        failures = len(self.story.refused + self.story.import_failed)
        self.story.apply(next(self._events), event)
        return failures == len(self.story.refused + self.story.import_failed)

    def parse_comes_first(self, tick: str) -> None:
        """The scheduler is busy for a moment, while the parser goes on."""
        self.run_until(str(instant(tick) - timedelta(seconds=1)))
        self.do("scheduler_down")
        self.run_until(str(instant(tick) + timedelta(seconds=1)))
        self.do("scheduler_up")

    def source(self, file: str) -> str:
        """`file` is a path in `book/`, or else the source itself."""
        return (self.book / file).read_text(encoding="utf-8") if file.endswith(".py") else file

    def deploy(self, file: str, unpause: bool = False) -> None:
        known = set(self.story.airflow.files)
        self.story.airflow.parser.deploy(self.source(file), None, None)
        self.story.airflow.settle()
        for dag_id in sorted(self.story.airflow.files.keys() - known) if unpause else ():
            self.do("unpause", dag_id)

    def install_plugin(self, file: str) -> None:
        install_plugins({Path(file).name: self.source(file)})

    def dag(self, dag_id: str):
        """As its file made it."""
        return self.story.airflow.files[dag_id].dags[dag_id]

    def stored_timetable(self, dag_id: str):
        """As the scheduler gets it from the database."""
        from airflow.models.serialized_dag import SerializedDagModel

        return SerializedDagModel.get(dag_id).dag.timetable

    def import_error(self, file: str) -> str:
        """Empty if it imports."""
        try:
            DagFile(self.source(file), None, {})
        except ImportFailed as problem:
            return str(problem)
        return ""

    def command(self, line: str) -> str:
        """What an `airflow` command prints. Raises `Rejected` if it fails."""
        output = type_in(line)
        self.story.airflow.settle()
        return output

    def rejects(self, line: str) -> bool:
        try:
            self.command(line)
        except Rejected:
            return True
        return False

    def set(self, section: str, name: str, value: object) -> None:
        """A setting of airflow.cfg. Code that has read it already keeps the old value."""
        variable = f"AIRFLOW__{section}__{name}".upper()
        self.until_the_end(patch.dict(os.environ, {variable: str(value)}))

    def run_task_code(self) -> None:
        """From now on every task runs its own code, and not only those that bear on scheduling."""
        self.until_the_end(patch.object(operators, "is_played", lambda _task: True))

    def runs(self, dag_id: str) -> list[SimpleNamespace]:
        """Oldest first, with the fields that the replay compares. Instants are ISO text."""
        runs = self.story.checkpoint()["runs"]
        return [SimpleNamespace(**run) for run in runs if run["dag_id"] == dag_id]

    def logical_dates(self, dag_id: str) -> list[str]:
        """Of its runs, without the year: "01-02T21:30"."""
        return [run.logical_date[5:16] for run in self.runs(dag_id)]


@contextmanager
def fresh_airflow(sql: Database, book: Path) -> Iterator[RealAirflow]:
    sql.empty()
    install_plugins({})
    rmtree(DAGS, ignore_errors=True)  # Some of Airflow 2's commands read every file there.
    engine = settings.engine
    with time_machine.travel(BEGINNING, tick=False) as clock, ExitStack() as exits:
        yield RealAirflow(LiveStory(Clockwork(sql, clock)), book, exits)
    if settings.engine is not engine:
        raise RuntimeError("it connects Airflow anew, which puts later probes on the real clock")
