"""A release named after a link must be the one that the linked section is marked for."""

import re
from pathlib import Path

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.application import Sphinx

from dagclock.book.page import INSPECT, current_page
from dagclock.book.release_words import read_releases
from dagclock.errors import DagclockError

_SIGNPOST = re.compile(
    r"\]\((?P<file>[\w-]+\.md)#(?P<slug>[\w-]+)\),?\s+\(?"
    r"(?P<words>(?:from|since|before|up to)\s+(?:Airflow\s+)?\d+\.\d+)"
)
_MARKED_HEADING = re.compile(r"^#+ (.+)\n+:+\{section-on\} (.+)$", re.MULTILINE)


def _section_marks(file: Path) -> dict[str, str]:
    """By slug. They come from the text, since that page may be left out of this check."""
    text = file.read_text(encoding="utf-8") if file.is_file() else ""
    return {default_slugify(title): words for title, words in _MARKED_HEADING.findall(text)}


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    for signpost in _SIGNPOST.finditer(page.source.text):
        mark = _section_marks(page.path.with_name(signpost["file"])).get(signpost["slug"])
        if not mark:
            continue
        words = " ".join(signpost["words"].split())
        line = page.source.line_at(signpost.start("words"))
        try:
            if read_releases(words) != read_releases(mark):
                page.fail(line, f'the page says "{words}", but links to a section marked "{mark}"')
        except DagclockError as problem:
            page.fail(line, f'cannot compare "{words}" with the mark "{mark}": {problem}')


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
