"""The Sphinx extension that runs the book's cells and checks its words against them."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from dagclock.book import (
    assets,
    backing,
    cells,
    claims,
    code_spans,
    comments,
    context,
    cores,
    crons,
    elements,
    exercise,
    explorer,
    goals,
    judging,
    ledger,
    listings,
    marks,
    notebook,
    notes,
    outputs,
    page,
    premises,
    prose,
    quiz,
    search,
    sidebar,
    signposts,
    spoilers,
    statements,
    verdict,
    whereabouts,
)
from dagclock.book.rules import fact_role
from dagclock.book.rules import role as rule_role

_CHECKING = (verdict, cores, page, cells, claims, statements, prose, quiz, exercise)
_RELEASES = (marks, listings, outputs, judging, signposts)
_WORDS = (context, premises, rule_role, fact_role, backing, code_spans, comments, spoilers)
_SHOWING = (elements, crons, goals, ledger, notes, notebook, explorer)
_SITE = (search, sidebar, whereabouts, assets)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.setup_extension("myst_nb")
    for part in (*_CHECKING, *_RELEASES, *_WORDS, *_SHOWING, *_SITE):
        part.setup(app)
    # `cores` shares the pages out, in place of Sphinx.
    return {"parallel_read_safe": False, "parallel_write_safe": False}
