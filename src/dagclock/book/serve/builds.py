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
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Self

from sphinx.application import builtin_extensions

from dagclock.book.application import opened_book, run_build
from dagclock.book.disk import writing_to
from dagclock.book.project import check_book, seldom_collecting
from dagclock.book.publishing import publish
from dagclock.book.report import Report
from dagclock.book.rules.runner import MEMORY_VARIABLE
from dagclock.book.serve.ahead import Rebuild
from dagclock.book.words.figures import figures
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
_EVERY_KIND_OF_FIGURE = "Monday, Jan 2, 2025-01-02 at 06:00: 3 runs in 2 days, the default"
_WARM_UP = {
    "_config.yml": "title: Warm",
    "_toc.yml": "root: index",
    "index.md": """\
# Warm

```{code-cell}
from dagclock import Airflow, timeline

airflow = Airflow(version=3, now="2025-01-01")
airflow.deploy("from airflow.sdk import DAG\\ndag = DAG('warm', schedule='@daily')", unpause=True)
airflow.run_until("2025-01-02")
display(timeline(airflow), airflow.runs)
```

It starts on {claim}`Jan 1 <airflow.runs[0].started_at>`.
""",
}


class _Worker:
    """A process that warms up, then waits for its one job."""

    def __init__(self, job: "_Job", rehearsal: Sequence[Path] = ()) -> None:
        self.has_passed = False
        self._pipe, theirs = _PROCESSES.Pipe()
        self.process = _PROCESSES.Process(
            target=job.wait_and_run, args=(theirs, rehearsal), daemon=True
        )
        self.process.start()
        theirs.close()

    def send(self, changed: set[Path]) -> None:
        """With no changes: the last build has ended, so what it has left may be loaded."""
        with suppress(ConnectionError):  # One that has died has said why.
            self._pipe.send(changed)

    def has_answered(self) -> bool:
        """Whether the author has what they wait for: a failure, or else the page."""
        with suppress(EOFError):  # It has ended.
            if not (self.has_passed or self._pipe.poll()):
                return False
            self.has_passed = self.has_passed or self._pipe.recv()
        return True

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()


class _Job:
    def __init__(self, source: Path, folder: Path) -> None:
        self.source, self.folder = source, folder
        self.site, self.status = folder / "site", folder / "status.json"
        self._work = folder / "work"

    def wait_and_run(self, server: Connection, rehearsal: Sequence[Path]) -> None:
        """`rehearsal` has pages that will likely be saved again, and are checked to warm up."""
        tempfile.tempdir = str(self.folder)  # What a killed job leaves goes when the server does.
        os.environ[MEMORY_VARIABLE] = str(self.folder)
        try:
            with writing_to(self.folder), seldom_collecting():
                check_book(self.folder / "warm")
                figures(_EVERY_KIND_OF_FIGURE, any_number=True)  # Slow to compile.
                if rehearsal:
                    with suppress(DagclockError):
                        check_book(self.source, list(map(str, rehearsal)))
                ready = None
                while not (changed := server.recv()):
                    with suppress(DagclockError):  # The next save will tell of it.
                        ready = Rebuild(self.source, self._work)
                self._run(changed, ready, server)
        except DagclockError as problem:
            print(problem, file=sys.stderr)
            with suppress(OSError):
                self.tell(failures=[str(problem)], is_building=False)
            sys.exit(2)
        except (KeyboardInterrupt, EOFError):
            sys.exit(1)

    def _run(self, changed: set[Path], ready: Rebuild | None, server: Connection) -> None:
        stamp = time.time()
        saved = sorted(path for path in changed if path.suffix == ".md" and path.is_file())
        pages = [page.relative_to(self.source).with_suffix("").as_posix() for page in saved]

        def show(files: list[str]) -> None:
            for file in files:
                shutil.copyfile(self._work / "html" / file, self.site / file)
            self.tell(failures=[], ahead={f"/{file}": stamp for file in files})
            server.send(True)

        if len(saved) == len(changed) and self.site.is_dir():
            ready = ready or Rebuild(self.source, self._work)
        if ready and len(saved) == len(changed) and ready.knows(pages):
            report = ready.run(pages, _print_summary, show)
        else:
            if ready:
                ready.close()
            report = self._build_afresh(saved, server)
        self._stop_if_failed(report)
        publish(self._work / "html", self.site)
        self.tell(built=stamp, failures=[], ahead={}, is_building=False)
        print(f"Rebuilt the book. {report.summary()}", file=sys.stderr)

    def _build_afresh(self, saved: list[Path], server: Connection) -> Report:
        if saved:
            report = check_book(self.source, [str(page) for page in saved], sys.stderr)
            self._stop_if_failed(report)
            _print_summary(report)
        server.send(True)
        shutil.rmtree(self._work, ignore_errors=True)
        with opened_book(self.source, self._work, sys.stderr) as app:
            return run_build(app)

    def _stop_if_failed(self, report: Report) -> None:
        if report.failures:
            self.tell(failures=[str(failure) for failure in report.failures], is_building=False)
            sys.exit(1)

    def tell(self, **news: object) -> None:
        """Leave word for the browser, in one step so that it never reads half.

        `built` is the site's stamp, and `ahead` has those of the pages that are newer than it.
        """
        known = json.loads(self.status.read_text()) if self.status.is_file() else {}
        draft = self.status.with_suffix(".draft")
        draft.write_text(json.dumps(known | news))
        draft.replace(self.status)


def _print_summary(report: Report) -> None:
    print(report.summary(), file=sys.stderr)


class Builds:
    """At most one build at a time. A newer save stops the build of an older one."""

    def __init__(self, source: Path, folder: Path, library: Path) -> None:
        self._job, self._library = _Job(source, folder), library
        self.site, self.status = self._job.site, self._job.status
        self._job.tell(built=None, ahead={}, failures=[], is_building=True)
        (folder / "warm").mkdir()
        for name, text in _WARM_UP.items():
            (folder / "warm" / name).write_text(text)
        _PROCESSES.set_forkserver_preload(_PRELOAD)
        self._spare: _Worker | None = None
        self._busy: _Worker | None = None
        self._unbuilt: set[Path] = set()  # What has changed since the last good build.

    def start(self, changed: set[Path]) -> None:
        self._end_build()
        self._unbuilt |= changed
        is_of_pages = all(path.suffix == ".md" for path in self._unbuilt)
        names = ", ".join(sorted(path.name for path in self._unbuilt))
        print(f"Building {names if is_of_pages else 'the whole book'}...", file=sys.stderr)
        self._job.tell(is_building=True)
        # It has imported the library, and a rehearsed page may have imported anything.
        is_outdated = any(path.suffix == ".py" or self._library in path.parents for path in changed)
        if self._spare and (is_outdated or not self._spare.process.is_alive()):
            self._spare.stop()
            self._spare = None
        self._busy, self._spare = self._spare or _Worker(self._job), None
        self._busy.send(self._unbuilt)

    def get_ready(self) -> None:
        """Call this often. The next save's process warms up once that slows no verdict."""
        if not (self._busy and self._busy.has_answered()):
            return
        if not self._spare:
            pages = [path for path in self._unbuilt if path.suffix == ".md"]
            self._spare = _Worker(self._job, pages[:1] if self._busy.has_passed else [])
        if not self._busy.process.is_alive():
            self._end_build()
            self._spare.send(set())

    def _end_build(self) -> None:
        if self._busy:
            self._busy.stop()
            if self._busy.process.exitcode == 0:
                self._unbuilt.clear()
        self._busy = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in filter(None, (self._busy, self._spare)):
            worker.stop()
