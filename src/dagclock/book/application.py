"""Sphinx, set up with Jupyter Book's configuration."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import IO, Any
from unittest.mock import patch

import yaml
from sphinx.application import Sphinx
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace, patch_docutils

from dagclock.book.disk import writing_to
from dagclock.book.imports import import_time_machine, kernels_deferred
from dagclock.book.page import book_report
from dagclock.book.project import require_book
from dagclock.book.report import Report
from dagclock.book.spared import work_spared
from dagclock.book.verdict import BookFailed
from dagclock.book.whereabouts import repository
from dagclock.errors import DagclockError

import_time_machine()
with kernels_deferred():
    import myst_nb.core.execute  # noqa: F401
    from jupyter_book.config import get_final_config


@contextmanager
def opened_book(
    source: Path,
    work: Path,
    log: IO[str] | None,
    files: Sequence[str] = (),
    builder: str = "html",
) -> Iterator[Sphinx]:
    """Sphinx, ready to build in `work`, with what an earlier build has left there.

    `files` are the only pages to read, as paths from `source`.
    """
    repository()  # Sphinx would bury its objection to a bad address.
    try:
        with (
            writing_to(work),
            patch_docutils(None),
            docutils_namespace(),
            patch("sphinx_external_toc.collectors.disable_builtin_toctree_collector", _disable_toc),
            work_spared(),
        ):
            yield Sphinx(
                srcdir=source,
                confdir=None,
                outdir=work / builder,
                doctreedir=work / "doctrees",
                buildername=builder,
                confoverrides=_configuration(source, files, work),
                status=None,
                warning=log or StringIO(),
            )
    except SphinxError as error:
        raise DagclockError(f"cannot build {source}: {error}") from error


def _disable_toc(app: Sphinx) -> None:
    """sphinx-external-toc would search the whole process, and find earlier builds' collectors too.

    It disconnects their listeners by number, and in this build those belong to other extensions.
    """
    for listener in list(app.events.listeners["doctree-read"]):
        if isinstance(collector := getattr(listener.handler, "__self__", None), TocTreeCollector):
            collector.disable(app)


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


def _configuration(source: Path, files: Sequence[str], work: Path) -> dict[str, Any]:
    source = source.resolve()
    settings, contents = source / "_config.yml", source / "_toc.yml"
    require_book(source)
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
    if files:
        _restrict(config, list(files), work)
    return config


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
