"""The page that is being read: its text, its live cells and what has been found in it."""

from collections.abc import Callable
from functools import cached_property
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from dagclock.book.checks import Check
from dagclock.book.cores import processes_for
from dagclock.book.report import PageSimulation, Report
from dagclock.book.reruns import FIRST_RUN, Reruns, RerunStep, Worker
from dagclock.book.session import Session
from dagclock.book.source import PageText
from dagclock.forks import ForkFailed

if TYPE_CHECKING:
    from dagclock.book.marks import ReleaseMark

logger = logging.getLogger(__name__)
T = TypeVar("T")

# Priorities at `doctree-read`. Sphinx's own collectors, which copy the titles, are at 500.
ARRANGE, JUDGE, INSPECT, CLOSE = 300, 350, 400, 450
OF_THE_RULES = ""  # Their place among the pages' reports.


class Page:
    def __init__(self, env: BuildEnvironment, text: str, reruns: Reruns) -> None:
        self.name = env.docname
        self.path = Path(env.doc2path(self.name))
        self.source = PageText(text)
        self.report = Report(pages=[self.name])
        # Called with a cell's line, just before that cell runs.
        self.before_cell: list[Callable[[int], None]] = []
        self.checks: list[Check] = []
        self.marks: list[ReleaseMark] = []
        self.simulations: dict[str, list[PageSimulation]] = {}  # By run, after `end_runs`.
        self._seconds = max(env.config.nb_execution_timeout or 0, 0)
        self._reruns = reruns
        self._awaited: list[dict[str, Any]] = []

    @cached_property
    def session(self) -> Session:
        return Session(self.path, self._seconds)

    @cached_property
    def python_files(self) -> list[Path]:
        """Those in the folders beside it."""
        return list(self.path.parent.glob("*/*.py"))

    @cached_property
    def dag_files(self) -> list[bytes]:
        """The contents of those that it names."""
        files = self.path.parent.glob("dags/**/*.py")
        return [file.read_bytes() for file in files if file.stem in self.source.text]

    def fail(self, line: int | None, message: str, dag_file_fault: str = "") -> None:
        """Failures that name the same fault of a DAG file are reported as one."""
        extra = {"dag_file_fault": dag_file_fault}
        logger.warning("%s", message, location=(self.name, line), extra=extra)

    def rerun(
        self,
        job: Callable[[Session], T],
        only_on: frozenset[int] | None = None,
        otherwise: Callable[[Session], object] | None = None,
    ) -> dict[str, T]:
        """Have the reruns do what the first run just has. `end_runs` fills in their results."""
        footprint = self.session.take_footprint()
        self._reruns.send(RerunStep(self.path, self._seconds, job, footprint, only_on, otherwise))
        results: dict[str, T] = {}
        self._awaited.append(results)
        return results

    def end_runs(self) -> None:
        """Wait for the reruns, and gather the simulations of every run."""
        first = self.session.finished(self.name)
        elsewhere = self.rerun(methodcaller("finished", self.name))
        try:
            answers = self._reruns.end_page()
        except ForkFailed as fate:
            answers = {}
            self.fail(None, f"the process that checks the older releases {fate}")
        for run, results in answers.items():
            for awaited, result in zip(self._awaited, results, strict=True):
                if result is not None:
                    awaited[run] = result
        self.simulations = {FIRST_RUN: first} | elsewhere
        known = {(one.line, one.fingerprint) for one in first}
        others = {(one.line, one.fingerprint): one for run in elsewhere.values() for one in run}
        made = first + [one for key, one in others.items() if key not in known]
        self.report.simulations = [one for one in made if not one.is_empty]

    def close(self) -> Report:
        self.session.close()
        self.report.claims.sort(key=lambda claim: claim.line)
        return self.report


def current_page(env: BuildEnvironment) -> Page:
    page: Page = env.temp_data["dagclock_page"]
    return page


def page_reports(env: BuildEnvironment) -> dict[str, Report]:
    reports: dict[str, Report] = vars(env).setdefault("dagclock_reports", {})
    return reports


def book_report(env: BuildEnvironment) -> Report:
    """The reports of all pages as one, in reading order."""
    order = {name: place for place, name in enumerate(env.collect_relations())}
    whole = Report()
    for name in sorted(page_reports(env), key=lambda name: order.get(name, len(order))):
        whole.extend(page_reports(env)[name])
    return whole


class _Reading:
    """The phase of a build in which pages are read, and the reruns that go with it."""

    _reruns = Reruns()

    def start(self, app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
        self._reruns = Worker() if processes_for(pages) == 1 else Reruns()

    def open_page(self, app: Sphinx, docname: str, text: list[str]) -> None:
        app.env.temp_data["dagclock_page"] = Page(app.env, text[0], self._reruns)

    def stop(self, app: Sphinx, *_: object) -> None:
        self._reruns.stop()
        self._reruns = Reruns()


def _close(app: Sphinx, doctree: nodes.document) -> None:
    page_reports(app.env)[app.env.docname] = current_page(app.env).close()


def _forget(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    page_reports(env).pop(docname, None)


def _merge(app: Sphinx, env: BuildEnvironment, pages: set[str], other: BuildEnvironment) -> None:
    page_reports(env).update({page: page_reports(other)[page] for page in pages})


def setup(app: Sphinx) -> None:
    reading = _Reading()
    app.connect("env-before-read-docs", reading.start)
    app.connect("source-read", reading.open_page, priority=900)
    app.connect("env-updated", reading.stop)
    app.connect("build-finished", reading.stop)
    app.connect("doctree-read", _close, priority=CLOSE)
    app.connect("env-purge-doc", _forget)
    app.connect("env-merge-info", _merge)
