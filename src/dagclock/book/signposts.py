"""A release named after a link must be the one that the linked section is marked for."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.application import Sphinx

from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.release_words import read_releases
from dagclock.errors import DagclockError

_SIGNPOST = re.compile(
    r"\]\((?P<file>[\w-]+\.md)#(?P<slug>[\w-]+)\),?\s+\(?"
    r"(?P<words>(?:from|since|before|up to)\s+(?:Airflow\s+)?\d+\.\d+)"
)
_MARKED_HEADING = re.compile(r"^#+ (.+)\n+:+\{section-on\} (.+)$", re.MULTILINE)
# What is told under a release's own heading came with that release.
_RELEASE_SECTION = re.compile(r"^## Airflow (\d+\.\d+)\n((?:(?!## ).*\n)*)", re.MULTILINE)


def _section_marks(file: Path) -> dict[str, str]:
    """By slug. They come from the text, since that page may be left out of this check."""
    text = file.read_text(encoding="utf-8") if file.is_file() else ""
    marks = dict(_MARKED_HEADING.findall(text))
    for release, section in _RELEASE_SECTION.findall(text):
        marks |= dict.fromkeys(re.findall(r"^### (.+)", section, re.MULTILINE), f"From {release}")
    return {default_slugify(title.replace("`", "")): words for title, words in marks.items()}


class Signpost(NamedTuple):
    words: str
    line: int
    mark: str


def signposts(page: Page) -> Iterator[Signpost]:
    for found in _SIGNPOST.finditer(page.source.text):
        if mark := _section_marks(page.path.with_name(found["file"])).get(found["slug"]):
            line = page.source.line_at(found.start("words"))
            yield Signpost(" ".join(found["words"].split()), line, mark)


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    for words, line, mark in signposts(page):
        try:
            if read_releases(words) != read_releases(mark):
                page.fail(line, f'the page says "{words}", but links to a section marked "{mark}"')
        except DagclockError as problem:
            page.fail(line, f'cannot compare "{words}" with the mark "{mark}": {problem}')


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
