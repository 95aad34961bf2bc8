"""Turns every warning into a failure, and stops a failing build before it writes a page."""

import logging
import os
import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransformer
from sphinx.transforms.post_transforms import ReferencesResolver
from sphinx.util.logging import NAMESPACE, WarningStreamHandler

from dagclock.book.page import book_report
from dagclock.book.report import Failure, Report


class BookFailed(SystemExit):
    """Sphinx and Jupyter Book answer any other exception with a traceback."""

    def __init__(self, report: Report) -> None:
        super().__init__(1)
        self.report = report


class Verdict(logging.Filter):
    """Holds back Sphinx's warnings, ours among them, to report them all at once and in order."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__()
        self._source = Path(app.srcdir)
        self._failures: dict[Failure, None] = {}
        handlers = logging.getLogger(NAMESPACE).handlers
        self._handler = next(one for one in handlers if isinstance(one, WarningStreamHandler))
        self._handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        location = str(getattr(record, "location", None) or "")
        file, line = re.findall(r"^(.*?)(?::(\d*))?$", location)[0]
        if Path(file).is_relative_to(self._source):
            file = Path(file).relative_to(self._source).as_posix()
        # Sphinx's own `getMessage` would put the location in front.
        message = logging.LogRecord.getMessage(record).strip()
        self._failures[Failure(file, int(line or 0), message)] = None
        return False

    def before_writing(self, app: Sphinx, env: BuildEnvironment) -> None:
        for page in sorted(env.found_docs):
            _follow_links(app, page)
        self.pronounce(app)

    def pronounce(self, app: Sphinx, error: Exception | None = None) -> None:
        if error or not self._failures:
            return
        report = book_report(app.env)
        report.failures = sorted(self._failures, key=lambda failure: (failure.file, failure.line))
        lines = [str(failure) for failure in report.failures]
        if os.environ.get("GITHUB_ACTIONS"):
            lines += [annotation(failure, self._source) for failure in report.failures]
        self._handler.stream.write("\n".join([*lines, report.summary(), ""]))
        raise BookFailed(report)


def _follow_links(app: Sphinx, page: str) -> None:
    """Sphinx would find a broken link only while writing, over the last good site."""
    transformer = SphinxTransformer(app.env.get_doctree(page))
    transformer.set_environment(app.env)
    transforms = app.registry.get_post_transforms()
    transformer.add_transforms([one for one in transforms if issubclass(one, ReferencesResolver)])
    app.env.temp_data["docname"] = page
    transformer.apply_transforms()
    app.env.temp_data.clear()


def annotation(failure: Failure, source: Path) -> str:
    """The workflow command that makes GitHub show a failure beside its line."""

    def escape(text: str, special: str = "") -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)

    file = os.path.relpath(source / failure.file, os.environ.get("GITHUB_WORKSPACE"))
    place = f" file={escape(file, ':,')},line={failure.line or 1}" if failure.file else ""
    return f"::error{place}::{escape(failure.message)}"


def _pages_to_read(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> set[str]:
    # A claim can turn false through any file that its cells read, the library included.
    # Only a caller that watches all of those can name fewer pages than every one.
    only = app.config.dagclock_reread
    return env.found_docs if only is None else set(only)


def setup(app: Sphinx) -> None:
    verdict = Verdict(app)
    app.add_config_value("dagclock_reread", None, "", types=[list])
    app.connect("env-get-outdated", _pages_to_read)
    app.connect("env-check-consistency", verdict.before_writing, priority=900)
    app.connect("build-finished", verdict.pronounce, priority=900)
