"""The page that is being read: its text, its live cells and what has been found in it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from dagclock.book.report import Claim, Report, Simulation
from dagclock.book.session import Session
from dagclock.book.source import Source

logger = logging.getLogger(__name__)

# Priorities at `doctree-read`. Sphinx's own collectors, which copy the titles, are at 500.
ARRANGE, INSPECT, CLOSE = 300, 400, 450


class Page:
    def __init__(self, env: BuildEnvironment, text: str) -> None:
        self.name = env.docname
        self.path = Path(env.doc2path(self.name))
        self.source = Source(text)
        self.report = Report(pages=[self.name])
        # Called with a cell's line, just before that cell runs.
        self.before_cell: list[Callable[[int], None]] = []
        self._seconds = env.config.nb_execution_timeout
        self._rests_on: list[tuple[Claim, frozenset[int]]] = []

    @cached_property
    def session(self) -> Session:
        return Session(self.path, max(self._seconds or 0, 0))

    def fail(self, line: int | None, message: str) -> None:
        logger.warning("%s", message, location=(self.name, line))

    def add_claim(self, claim: Claim, simulations: frozenset[int]) -> None:
        self.report.claims.append(claim)
        self._rests_on.append((claim, simulations))

    def close(self) -> Report:
        """End the chapter. Only now is each simulation whole, and its fingerprint known."""
        made = [
            Simulation(self.name, line, simulation.fingerprint, simulation.as_json())
            for simulation, line in zip(self.session.simulations, self.session.lines, strict=False)
        ]
        self.session.close()
        for claim, indexes in self._rests_on:
            claim.fingerprints = tuple(made[index].fingerprint for index in sorted(indexes))
        self.report.simulations = made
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


def _open(app: Sphinx, docname: str, text: list[str]) -> None:
    app.env.temp_data["dagclock_page"] = Page(app.env, text[0])


def _close(app: Sphinx, doctree: nodes.document) -> None:
    page_reports(app.env)[app.env.docname] = current_page(app.env).close()


def _forget(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    page_reports(env).pop(docname, None)


def setup(app: Sphinx) -> None:
    app.connect("source-read", _open, priority=900)
    app.connect("doctree-read", _close, priority=CLOSE)
    app.connect("env-purge-doc", _forget)
