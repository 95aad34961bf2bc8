"""The search page, and its index. That has an entry for each section, so a hit lands on one.

Sphinx's own search knows whole pages only, and makes its snippets from their HTML. Pagefind does
not work in a site that is opened from a folder, as `dagclock build` invites.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypedDict

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.config import Config
from sphinx.search.en import SearchEnglish

from dagclock.book.elements import ancestors, built_text, fold_title, settled
from dagclock.book.page import CLOSE
from dagclock.book.publishing import INDEX_FILE

_KEY = "dagclock_sections"
_UNSAID = (nodes.section, nodes.raw, nodes.Invisible, nodes.system_message, built_text, fold_title)
_UNSAID_CLASSES = {"quiz", "exercise", "goals", "cell", "toctree-wrapper"}


class Passage(TypedDict):
    text: str  # A paragraph, a row of a table, or a listing.
    quiz: int  # The number on the page of the section's last quiz above it, which veils it; or 0.


class Section(TypedDict):
    anchor: str
    title: str
    keywords: list[str]  # From the authors' `{index}` directives.
    passages: list[Passage]


def _texts(children: Iterable[nodes.Node]) -> Iterator[str]:
    for child in children:
        if not isinstance(child, nodes.Element) or isinstance(child, (*_UNSAID, nodes.title)):
            continue
        if _UNSAID_CLASSES.intersection(child["classes"]):
            continue
        if isinstance(child, nodes.row):
            yield " · ".join(_texts(child.children))
        elif isinstance(child, nodes.TextElement):
            yield " ".join(child.astext().split())
        else:
            yield from _texts(child.children)


def _passages(section: nodes.section, quizzes: list[nodes.container]) -> Iterator[Passage]:
    numbers: dict[nodes.Node, int] = {
        part: number
        for number, quiz in enumerate(quizzes, 1)
        for part in (quiz, *ancestors(quiz))
        if not isinstance(part, nodes.section)
    }
    above = 0
    for part in section.children:
        yield from (Passage(text=text, quiz=above) for text in _texts([part]) if text)
        above = numbers.get(part, above)


def _keywords(doctree: nodes.document) -> Iterator[tuple[nodes.Node, str]]:
    """Each with its section. The target of an entry above a heading has moved on to that one."""
    for index in doctree.findall(addnodes.index):
        for _, words, target, *_ in index["entries"]:
            place = doctree.ids.get(target, index)
            while place.parent and not isinstance(place, nodes.section):
                place = place.parent
            yield place, words


def _note_sections(app: Sphinx, doctree: nodes.document) -> None:
    keywords = list(_keywords(doctree))
    quizzes = [one for one in settled(doctree, nodes.container) if "quiz" in one["classes"]]
    app.env.metadata[app.env.docname][_KEY] = [
        Section(
            anchor=section["ids"][0] if isinstance(section.parent, nodes.section) else "",
            title=section[0].astext(),
            keywords=[words for place, words in keywords if place is section],
            passages=list(_passages(section, quizzes)),
        )
        for section in doctree.findall(nodes.section)
    ]


def _write_index(app: Sphinx) -> list[object]:
    pages = {
        app.builder.get_target_uri(page): app.env.metadata[page].get(_KEY, [])
        for page in app.env.collect_relations()
    }
    script = f"{SearchEnglish.js_stemmer_code}\nconst BOOK_PAGES = {json.dumps(pages)};"
    Path(app.outdir, INDEX_FILE).write_text(script)
    return []


def _configure(app: Sphinx, config: Config) -> None:
    config.templates_path = [str(Path(__file__).with_name("templates")), *config.templates_path]
    config.html_additional_pages = config.html_additional_pages | {"search": "book-search.html"}


def _replace_search(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _configure)
    app.connect("builder-inited", _replace_search)
    app.connect("doctree-read", _note_sections, priority=CLOSE)
    app.connect("html-collect-pages", _write_index)
