"""Marks each cron in running text, so that it is kept on one line. Broken, it reads as two."""

import re

from docutils import nodes
from sphinx.application import Sphinx

# A minute and an hour, then fields that may hold names.
_CRON = re.compile(r"""(?:schedule=)?["']?(?:[\d*/,-]+ ){2}[\w*?/,#-]+(?: [\w*?/,#-]+){2,4}["']?""")


def is_cron(code: str) -> bool:
    return bool(_CRON.fullmatch(code))


def _mark_crons(app: Sphinx, doctree: nodes.document) -> None:
    for code in doctree.findall(nodes.literal):
        if is_cron(code.astext()):
            code["classes"].append("cron")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _mark_crons)
