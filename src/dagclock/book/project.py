"""Checks or builds a book with Jupyter Book's configuration, in a folder of its own."""

import json
import os
import shutil
from collections.abc import Sequence
from io import StringIO
from multiprocessing import current_process
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import yaml
from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace, patch_docutils

import dagclock
from dagclock.book.page import book_report
from dagclock.book.report import Report
from dagclock.book.verdict import BookFailed
from dagclock.errors import DagclockError

_MANIFEST = ".dagclock-files"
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
    with TemporaryDirectory(prefix="dagclock-") as work:
        config = _configuration(source, chapters, Path(work))
        return _run_sphinx(source, config, Path(work), "dummy", log)


def build_book(
    source: Path, out: Path, chapters: Sequence[str] = (), log: IO[str] | None = None
) -> Report:
    """As `check_book`; then, only if nothing failed, put the site in `out`."""
    with TemporaryDirectory(prefix="dagclock-") as work:
        config = _configuration(source, chapters, Path(work))
        return _build(source, config, Path(work), out, log)


def rebuild_book(source: Path, out: Path, work: Path, changed: list[str], log: IO[str]) -> Report:
    """As `build_book`, if only these pages have changed since the last good build in `work`."""
    config = _configuration(source, (), work) | {"dagclock_reread": changed}
    return _build(source, config, work, out, log)


def _build(
    source: Path, config: dict[str, Any], work: Path, out: Path, log: IO[str] | None
) -> Report:
    report = _run_sphinx(source, config, work, "html", log)
    if not report.failures:
        _publish(work / "html", out)
    return report


def _run_sphinx(
    source: Path, config: dict[str, Any], work: Path, builder: str, log: IO[str] | None
) -> Report:
    try:
        with patch_docutils(None), docutils_namespace():
            app = Sphinx(
                srcdir=source,
                confdir=None,
                outdir=work / builder,
                doctreedir=work / "doctrees",
                buildername=builder,
                confoverrides=config,
                status=None,
                warning=log or StringIO(),
            )
            app.connect("env-updated", _write_on_every_core)
            app.build()
    except BookFailed as failed:
        return failed.report
    except SphinxError as error:
        raise DagclockError(f"cannot build {source}: {error}") from error
    return book_report(app.env)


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


def _publish(site: Path, out: Path) -> None:
    """Copy the site over the last one. Of what was there, remove only what a build had made."""
    files = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    manifest = out / _MANIFEST
    try:
        earlier = set(manifest.read_text().splitlines()) if manifest.is_file() else set()
        shutil.copytree(site, out, dirs_exist_ok=True)
        for stale in (out / name for name in earlier.difference(files)):
            if stale.resolve().is_relative_to(out.resolve()):
                stale.unlink(missing_ok=True)
        manifest.write_text("\n".join(files))
    except OSError as error:
        raise DagclockError(f"cannot write the site to {out}: {error}") from None
