"""The Sphinx extension that runs the book's cells and checks its words against them."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from dagclock.book import (
    assets,
    backing,
    cells,
    claims,
    code_spans,
    context,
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
    signposts,
    spoilers,
    statements,
    verdict,
    whereabouts,
)
from dagclock.book.cells import CELL_EVENT, ShownCell
from dagclock.book.project import build_book, check_book, shipped_course
from dagclock.book.report import Report
from dagclock.book.rules import role as rule_role

__all__ = ["CELL_EVENT", "Report", "ShownCell", "build_book", "check_book", "shipped_course"]

_CHECKING = (verdict, page, cells, claims, statements, prose, quiz, exercise)
_RELEASES = (marks, listings, outputs, judging, signposts)
_WORDS = (context, premises, rule_role, backing, code_spans, spoilers)
_SHOWING = (elements, crons, goals, ledger, notes, notebook, explorer, search, whereabouts, assets)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.setup_extension("myst_nb")
    for part in (*_CHECKING, *_RELEASES, *_WORDS, *_SHOWING):
        part.setup(app)
    # Cells run with a working directory and an alarm, and both belong to the whole process.
    return {"parallel_read_safe": False, "parallel_write_safe": True}
