"""A DAG file that a page shows must import on every release of its line."""

import re
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from dagclock.book.checks import Check, LineFault, Result
from dagclock.book.page import ARRANGE, current_page
from dagclock.dagfile import Outside, Rejection
from dagclock.dagfile.packing import PackedFile
from dagclock.dagfile.report import read
from dagclock.errors import DagclockError
from dagclock.model.release import NEWEST, RELEASES

_USES_AIRFLOW = re.compile(r"^(from|import) airflow\b", re.MULTILINE)
_NOW = datetime(2025, 1, 1, tzinfo=UTC)  # Whether a file imports seldom depends on it.


def _rejections(source: str) -> dict[str, Rejection]:
    """By release. What is no Python, or too much to read, is rejected on none: it has no line."""
    try:
        # As a deploy reads it, so that the two share their work.
        file = read(PackedFile(source).job({}, Outside()), RELEASES.values(), _NOW)
    except DagclockError:
        return {}
    of_dags = {
        name: parsed.rejection
        for dag in file.dags
        for name, parsed in dag.by_release.items()
        if parsed.rejection
    }
    return of_dags | dict(file.rejections)


def _result(title: str, line: int, rejections: dict[str, Rejection], run: str) -> Result:
    """A file's lines are those whose newest release imports it or, failing that, any release."""
    importing = [release for name, release in RELEASES.items() if name not in rejections]
    lines = {release.major for release in importing if release in NEWEST.values()}
    lines = lines or {release.major for release in importing}
    releases = [RELEASES[run]] if run else NEWEST.values()
    names = [release.name for release in releases if release.major in lines]
    problems = []
    for name in filter(rejections.__contains__, names):
        # Without the release's name, releases that fail alike are told of together.
        reason = str(rejections[name]).replace(str(RELEASES[name]), "Airflow")
        problems.append(LineFault(line, f"{title} fails to import ({reason})"))
    return Result(problems, frozenset(names))


def _add_checks(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    for listing in doctree.findall(nodes.literal_block):
        file = Path(listing.get("source", ""))
        if file.suffix == ".py":
            title, source = f"`{file.name}`", file.read_text(app.config.source_encoding)
        elif listing.get("language") == "python":
            title, source = "this code", listing.astext()
        else:
            continue
        if _USES_AIRFLOW.search(source):
            line = listing.line or 1
            result = partial(_result, title, line, _rejections(source))
            page.checks.append(Check("listing", listing, line, result))


def _shorten_diff_headings(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx names the two files by their whole paths on the computer that builds the book."""
    folder = f"{current_page(app.env).path.parent}/"
    for listing in doctree.findall(nodes.literal_block):
        if listing.get("language") == "udiff":
            listing.rawsource = listing.astext().replace(folder, "", 2)
            listing[:] = [nodes.Text(listing.rawsource)]


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _shorten_diff_headings, priority=ARRANGE)
    app.connect("doctree-read", _add_checks, priority=ARRANGE)
