"""A rebuild that is set up before the save, and shows the saved pages ahead of all the rest."""

import gc
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from dagclock.book.application import opened_book, run_build
from dagclock.book.cores import write_page
from dagclock.book.page import page_reports
from dagclock.book.report import Report
from dagclock.book.rules.runner import head_start
from dagclock.book.verdict import verdict_of

_AFTER_THE_CHECKS = 800


class Rebuild:
    """Holds all that the last build in `work` knew. It serves for one save of pages alone."""

    def __init__(self, source: Path, work: Path) -> None:
        self._exits = ExitStack()
        self._exits.enter_context(head_start(source))
        self._app = self._exits.enter_context(opened_book(source, work, sys.stderr))
        if (front := self._app.config.root_doc) in self._app.env.all_docs:
            self._write([front])  # Which compiles the theme's templates.
        gc.freeze()

    def knows(self, pages: list[str]) -> bool:
        return all(page in self._app.env.all_docs for page in pages)

    def close(self) -> None:
        self._exits.close()

    def run(
        self,
        pages: list[str],
        on_verdict: Callable[[Report], None],
        on_written: Callable[[list[str]], None],
    ) -> Report:
        """If the pages pass, `on_verdict` gets their report, and then `on_written` their files."""

        def go_ahead(app: Sphinx, env: BuildEnvironment) -> None:
            verdict_of(app).judge_pages(app, pages)
            report = Report()
            for page in pages:
                report.extend(page_reports(env)[page])
            on_verdict(report)
            self._write(pages)
            on_written([app.builder.get_target_uri(page) for page in pages])

        self._app.config.dagclock_reread = pages
        self._app.connect("env-updated", go_ahead, priority=_AFTER_THE_CHECKS)
        return run_build(self._app)

    def _write(self, pages: list[str]) -> None:
        builder = self._app.builder
        builder.prepare_writing(set(pages))
        for page in pages:
            write_page(builder, page)
