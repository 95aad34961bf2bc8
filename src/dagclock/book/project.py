"""Checks or builds a book, in a folder of its own."""

import gc
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import dagclock
from dagclock.book.disk import writing_to
from dagclock.book.publishing import publish, require_our_folder
from dagclock.book.report import Report
from dagclock.book.rules.runner import head_start
from dagclock.errors import DagclockError

# Looking for garbage took a tenth of a build. It is still done, for a long book's sake.
_OBJECTS_BETWEEN_COLLECTIONS = 4_000_000


def shipped_course() -> Path:
    """The course inside the wheel or, for an editable install, the checkout."""
    package = Path(dagclock.__file__).parent
    return package / "course" if (package / "course").is_dir() else package.parents[1]


def check_book(source: Path, chapters: Sequence[str] = (), log: IO[str] | None = None) -> Report:
    """Run the cells and checks of some pages, or of all, and write nothing.

    A chapter is a path, a page's name or the start of one ("05"). Failures are returned, and
    written to `log`. Raises `DagclockError` if `source` is not a book or has no such chapter.
    """
    with _scratch() as work:
        return _run(source, work, log, chapters, "dummy")


def build_book(
    source: Path, out: Path, chapters: Sequence[str] = (), log: IO[str] | None = None
) -> Report:
    """As `check_book`; then, only if nothing failed, put the site in `out`."""
    with writing_to(out):
        require_our_folder(out)
    with _scratch() as work:
        report = _run(source, work, log, chapters, "html")
        if not report.failures:
            with writing_to(out):
                publish(work / "html", out, is_preview=bool(chapters), bring=shutil.move)
    return report


def _run(
    source: Path, work: Path, log: IO[str] | None, chapters: Sequence[str], builder: str
) -> Report:
    source = source.resolve()
    require_book(source)
    files = [_find_page(source, chapter) for chapter in chapters]
    with writing_to(work), seldom_collecting(), head_start(source, files):
        # Only now, so that the rules are tried while Sphinx loads.
        from dagclock.book.application import opened_book, run_build

        with opened_book(source, work, log, files, builder) as app:
            app.config.dagclock_writes_a_draft = builder == "html"
            return run_build(app)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.freeze()  # With `unfreeze`, it makes all objects old. Else they would be searched now.
        gc.unfreeze()
        gc.set_threshold(*before)


def require_book(source: Path) -> None:
    for name in ("_config.yml", "_toc.yml"):
        if not (source / name).is_file():
            raise DagclockError(f"{source} is not a book: it has no {name}")


@contextmanager
def _scratch() -> Iterator[Path]:
    with writing_to(Path(os.environ.get("TMPDIR") or "/tmp")):
        folder = TemporaryDirectory(prefix="dagclock-")
    with folder as work:
        yield Path(work)


def _find_page(source: Path, chapter: str) -> str:
    """A page's path from the book's source."""
    for path in (Path(chapter).resolve(), (source / chapter).resolve()):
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
