"""The `goals` directive, which opens a chapter and says how long it takes to read."""

from math import ceil

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from dagclock.book.elements import box, built_text
from dagclock.book.page import ARRANGE, current_page
from dagclock.book.prose import blocks
from dagclock.book.report import Feature

WORDS_A_MINUTE = 200
CODE_LINES_A_MINUTE = 30


class Goals(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        page = current_page(self.env)
        page.report.features.append(Feature(page.name, self.lineno, "goals"))
        goals = box("goals", nodes.Text("In this chapter"))
        goals += built_text(classes=["reading-time"])
        self.state.nested_parse(self.content, self.content_offset, goals)
        return [goals]


def _fill_reading_time(app: Sphinx, doctree: nodes.document) -> None:
    for node in list(doctree.findall(built_text)):
        if "reading-time" in node["classes"]:
            words = sum(len(block.astext().split()) for block in blocks(doctree))
            code = sum(code.astext().count("\n") + 1 for code in _listings(doctree))
            minutes = ceil(words / WORDS_A_MINUTE + code / CODE_LINES_A_MINUTE)
            node += nodes.paragraph("", f"{minutes} min read")


def _listings(doctree: nodes.document) -> list[nodes.literal_block]:
    # An output's plain-text form is in the tree too, but a reader is shown its table or figure.
    return [
        code for code in doctree.findall(nodes.literal_block) if "output" not in code["classes"]
    ]


def setup(app: Sphinx) -> None:
    app.add_directive("goals", Goals)
    app.connect("doctree-read", _fill_reading_time, priority=ARRANGE)
