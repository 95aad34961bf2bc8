"""Runs each build in a process of its own, which is ready before the author saves.

The processes are forked from one that has imported Sphinx but nothing of ours, so each starts
quickly and yet sees the library as it now is.
"""

import json
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Self

from sphinx.application import builtin_extensions

from dagclock.book.project import check_book, rebuild_book
from dagclock.book.report import Report
from dagclock.book.rules.runner import MEMORY_VARIABLE
from dagclock.errors import DagclockError

_PRELOAD = [
    *builtin_extensions,
    "jupyter_book.config",
    "myst_nb.sphinx_ext",
    "sphinx_book_theme",
    "sphinx_design.extension",
    "sphinx_external_toc.events",
    "IPython.display",
    "pendulum",
    "watchfiles",
]
_PROCESSES = multiprocessing.get_context("forkserver")
_WARM_UP = {
    "_config.yml": "title: Warm",
    "_toc.yml": "root: index",
    "index.md": "# Warm\n\n```{code-cell}\n1\n```\n",
}


class _Worker:
    """A process that warms up, then waits for its one job."""

    def __init__(self, job: "_Job") -> None:
        theirs, self.changes = _PROCESSES.Pipe(duplex=False)
        self.process = _PROCESSES.Process(target=job.wait_and_run, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.changes.close()


class _Job:
    def __init__(self, source: Path, folder: Path) -> None:
        self.source, self.folder = source, folder
        self.site, self.status = folder / "site", folder / "status.json"

    def wait_and_run(self, changes: Connection) -> None:
        tempfile.tempdir = str(self.folder)  # What a killed job leaves goes when the server does.
        os.environ[MEMORY_VARIABLE] = str(self.folder)
        try:
            check_book(self.folder / "warm")
            self._run(changes.recv())
        except DagclockError as problem:
            print(problem, file=sys.stderr)
            self._tell([str(problem)])
            sys.exit(2)
        except (KeyboardInterrupt, EOFError):
            sys.exit(1)

    def _run(self, changed: set[Path]) -> None:
        pages = sorted(path for path in changed if path.suffix == ".md")
        if saved := [str(page) for page in pages if page.is_file()]:
            report = check_book(self.source, saved, sys.stderr)
            self._stop_if_failed(report)
            print(report.summary(), file=sys.stderr)
        work = self.folder / "work"
        if len(pages) < len(changed):
            shutil.rmtree(work, ignore_errors=True)
        names = [page.relative_to(self.source).with_suffix("").as_posix() for page in pages]
        report = rebuild_book(self.source, self.site, work, names, sys.stderr)
        self._stop_if_failed(report)
        self._tell([], built=time.time())
        print(f"Rebuilt the book. {report.summary()}", file=sys.stderr)

    def _stop_if_failed(self, report: Report) -> None:
        if report.failures:
            self._tell([str(failure) for failure in report.failures])
            sys.exit(1)

    def _tell(self, failures: list[str], built: float | None = None) -> None:
        """Leave word for the browser, in one step so that it never reads half."""
        draft = self.status.with_suffix(".draft")
        draft.write_text(json.dumps({"built": built, "failures": failures}))
        draft.replace(self.status)


class Builds:
    """At most one build at a time. A newer save stops the build of an older one."""

    def __init__(self, source: Path, folder: Path, library: Path) -> None:
        self._job, self._library = _Job(source, folder), library
        self.site, self.status = self._job.site, self._job.status
        (folder / "warm").mkdir()
        for name, text in _WARM_UP.items():
            (folder / "warm" / name).write_text(text)
        _PROCESSES.set_forkserver_preload(_PRELOAD)
        self._spare = _Worker(self._job)
        self._busy: _Worker | None = None
        self._unbuilt: set[Path] = set()  # What has changed since the last good build.

    def start(self, changed: set[Path]) -> None:
        if self._busy:
            self._busy.stop()
            if self._busy.process.exitcode == 0:
                self._unbuilt.clear()
        self._unbuilt |= changed
        outdated = any(path.is_relative_to(self._library) for path in changed)
        if outdated or not self._spare.process.is_alive():
            self._spare.stop()
            self._spare = _Worker(self._job)
        self._spare.changes.send(self._unbuilt)
        self._busy, self._spare = self._spare, _Worker(self._job)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in filter(None, (self._busy, self._spare)):
            worker.stop()
