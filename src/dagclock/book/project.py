"""Checks or builds a book with Jupyter Book's configuration, in a folder of its own."""

import gc
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from multiprocessing import current_process
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import yaml
from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace, patch_docutils

import dagclock
from dagclock.book.disk import writing_to
from dagclock.book.page import book_report
from dagclock.book.publishing import publish, require_our_folder
from dagclock.book.report import Report
from dagclock.book.verdict import BookFailed
from dagclock.book.whereabouts import repository
from dagclock.errors import DagclockError

_PAGES_FOR_A_PROCESS = 8


def shipped_course() -> Path:
    """The course inside the wheel or, for an editable install, the checkout."""
    package = Path(dagclock.__file__).parent
    return package / "course" if (package / "course").is_dir() else package.parents[1]


def check_book(source: Path, chapters: Sequence[str] = (), log: IO[str] | None = None) -> Report:
    """Run the cells and checks of some pages, or of all, and write nothing.

    A chapter is a path, a page's name or the start of one ("05"). Failures are returned, and
    written to `log`. Raises `DagclockError` if `source` is not a book or has no such chapter.
    """
    with _scratch() as work, opened_book(source, work, log, chapters, "dummy") as app:
        return run_build(app)


def build_book(
    source: Path, out: Path, chapters: Sequence[str] = (), log: IO[str] | None = None
) -> Report:
    """As `check_book`; then, only if nothing failed, put the site in `out`."""
    with writing_to(out):
        require_our_folder(out)
    with _scratch() as work, opened_book(source, work, log, chapters) as app:
        report = run_build(app)
        if not report.failures:
            with writing_to(out):
                publish(Path(app.outdir), out, is_preview=bool(chapters))
    return report


@contextmanager
def opened_book(
    source: Path,
    work: Path,
    log: IO[str] | None,
    chapters: Sequence[str] = (),
    builder: str = "html",
) -> Iterator[Sphinx]:
    """Sphinx, ready to build in `work`, with what an earlier build has left there."""
    _forget_earlier_builds()
    repository()  # Sphinx would bury its objection to a bad address.
    try:
        with writing_to(work), patch_docutils(None), docutils_namespace():
            app = Sphinx(
                srcdir=source,
                confdir=None,
                outdir=work / builder,
                doctreedir=work / "doctrees",
                buildername=builder,
                confoverrides=_configuration(source, chapters, work),
                status=None,
                warning=log or StringIO(),
            )
            app.connect("env-updated", _write_on_every_core)
            yield app
    except SphinxError as error:
        raise DagclockError(f"cannot build {source}: {error}") from error


def _forget_earlier_builds() -> None:
    """sphinx-external-toc disconnects the listeners of every such collector in the process.

    It goes by their numbers, which in a later build belong to other extensions.
    """
    for thing in gc.get_objects():
        if issubclass(type(thing), TocTreeCollector):
            thing.listener_ids = None


def run_build(app: Sphinx) -> Report:
    try:
        with writing_to(Path(app.doctreedir).parent):
            app.build()
    except BookFailed as failed:
        return failed.report
    except SphinxError as error:
        if isinstance(error.__cause__, DagclockError):
            raise error.__cause__ from None
        raise DagclockError(f"cannot build {app.srcdir}: {error}") from error
    return book_report(app.env)


@contextmanager
def _scratch() -> Iterator[Path]:
    with writing_to(Path(os.environ.get("TMPDIR") or "/tmp")):
        folder = TemporaryDirectory(prefix="dagclock-")
    with folder as work:
        yield Path(work)


def _write_on_every_core(app: Sphinx, env: BuildEnvironment) -> None:
    """Only now, since pages must be read in one process. Sphinx keeps one of these for itself."""
    if not current_process().daemon:  # As a build under `serve` is, and it may not fork.
        app.parallel = min(os.cpu_count() or 1, len(env.found_docs) // _PAGES_FOR_A_PROCESS) + 1


def _configuration(source: Path, chapters: Sequence[str], work: Path) -> dict[str, Any]:
    source = source.resolve()
    settings, contents = source / "_config.yml", source / "_toc.yml"
    for file in (settings, contents):
        if not file.is_file():
            raise DagclockError(f"{source} is not a book: it has no {file.name}")
    try:
        config: dict[str, Any] = get_final_config(
            user_yaml=settings,
            cli_config={"external_toc_path": contents.as_posix(), "latex_individualpages": False},
            sourcedir=source,
            validate=False,
        )[0]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise DagclockError(f"cannot read {settings}: {' '.join(str(error).split())}") from None
    config["extensions"] = [*config["extensions"], "dagclock.book"]
    if chapters:
        _restrict(config, [_find_page(source, chapter) for chapter in chapters], work)
    return config


def _find_page(source: Path, chapter: str) -> str:
    """A page's path from the book's source."""
    for path in (Path(chapter).resolve(), source / chapter):
        if path.is_file() and path.is_relative_to(source) and path.suffix == ".md":
            return path.relative_to(source).as_posix()
    pages = sorted((source / "book").glob("*.md"))
    name = chapter.zfill(2) if chapter.isdigit() else Path(chapter).stem
    found = [page for page in pages if page.stem == name] or [
        page for page in pages if page.stem.startswith(name)
    ]
    if len(found) != 1:
        names = ", ".join(page.stem for page in found or pages)
        raise DagclockError(f"{chapter!r} must name one page of: {names}")
    return found[0].relative_to(source).as_posix()


def _restrict(config: dict[str, Any], files: list[str], work: Path) -> None:
    """Read these pages alone, so that the state of the others does not matter."""
    root, *others = dict.fromkeys(file.removesuffix(".md") for file in files)
    contents = {"root": root} | ({"entries": [{"file": page} for page in others]} if others else {})
    (work / "_toc.yml").write_text(json.dumps(contents))
    config["external_toc_path"] = (work / "_toc.yml").as_posix()
    config["external_toc_exclude_missing"] = False
    config["include_patterns"] = files
    # A link may lead to a page that was left out.
    config["suppress_warnings"] = [*config["suppress_warnings"], "ref", "myst.xref_missing"]
