"""Turns every warning into a failure, and stops a failing build before it writes a page."""

import logging
import os
import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransformer
from sphinx.transforms.post_transforms import ReferencesResolver
from sphinx.util.logging import NAMESPACE, MemoryHandler, WarningStreamHandler

from dagclock.book.causes import worth_telling
from dagclock.book.disk import require_room
from dagclock.book.page import book_report
from dagclock.book.report import Failure, Report
from dagclock.model.plurals import counted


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
        self._failures: dict[Failure, str] = {}  # Each with its fault of a DAG file, if any.
        self._os_error: OSError | None = None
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
        failure = Failure(file, int(line or 0), message)
        self._failures[failure] = getattr(record, "dag_file_fault", "")
        for argument in record.args or ():
            if isinstance(argument, OSError):
                self._os_error = argument
        return False

    def before_writing(self, app: Sphinx, env: BuildEnvironment) -> None:
        self._gather()
        # Writing follows each link too. That is soon enough, unless it would spoil a good site.
        is_soon_enough = app.config.dagclock_writes_a_draft and not self._failures
        self.judge_pages(app, [] if is_soon_enough else sorted(env.found_docs))

    def judge_pages(self, app: Sphinx, pages: list[str]) -> None:
        for page in pages:
            _follow_links(app, page)
        self._gather()
        self.pronounce(app)

    def _gather(self) -> None:
        """While it reads, Sphinx keeps its warnings back."""
        for handler in logging.getLogger(NAMESPACE).handlers:
            if isinstance(handler, MemoryHandler):
                for record in handler.clear():
                    self._handler.handle(record)

    def pronounce(self, app: Sphinx, error: Exception | None = None) -> None:
        if error or not self._failures:
            return
        require_room(Path(app.doctreedir).parent, self._os_error)
        report = book_report(app.env)
        report.failures = worth_telling(self._failures)
        lines = [str(failure) for failure in report.failures]
        if untold := len(self._failures) - len(report.failures):
            lines.append(f"Mend that first: {counted(untold, 'other failure')} may follow from it.")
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


def verdict_of(app: Sphinx) -> Verdict:
    verdict: Verdict = vars(app)["dagclock_verdict"]
    return verdict


def setup(app: Sphinx) -> None:
    verdict = vars(app)["dagclock_verdict"] = Verdict(app)
    app.add_config_value("dagclock_reread", None, "", types=[list])
    app.add_config_value("dagclock_writes_a_draft", False, "")
    app.connect("env-get-outdated", _pages_to_read)
    app.connect("env-check-consistency", verdict.before_writing, priority=900)
    app.connect("build-finished", verdict.pronounce, priority=900)
