"""Marks each cron in running text, so that it is kept on one line. Broken, it reads as two."""

import re

from docutils import nodes
from sphinx.application import Sphinx

_FIELD = r"(?:[\d*?/,#LW-]|[A-Z]{3})+"
_CRON = re.compile(rf"(?:schedule=)?[\"']?{_FIELD}(?: {_FIELD}){{4,6}}[\"']?", re.IGNORECASE)


def _mark_crons(app: Sphinx, doctree: nodes.document) -> None:
    for code in doctree.findall(nodes.literal):
        if _CRON.fullmatch(code.astext()):
            code["classes"].append("cron")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _mark_crons)
