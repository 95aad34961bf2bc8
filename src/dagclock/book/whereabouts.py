"""Where a reader gets dagclock and the PDF. Only whoever publishes the site knows, and says so."""

import os
import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from dagclock.book.elements import spans
from dagclock.errors import DagclockError

REPOSITORY_VARIABLE = "DAGCLOCK_REPOSITORY"
PDF_VARIABLE = "DAGCLOCK_PDF"  # Its file's name, at the site's root.
_ADDRESS = re.compile(r"https://[\w.:-]+(/[\w.-]+){2,}")


def repository() -> str:
    """Empty if it is not known."""
    address = os.environ.get(REPOSITORY_VARIABLE, "").strip().rstrip("/").removesuffix(".git")
    if address and not _ADDRESS.fullmatch(address):
        raise DagclockError(
            f"{REPOSITORY_VARIABLE} must be like https://github.com/OWNER/NAME, not {address!r}"
        )
    return address


def how_to_install(*others: str) -> str:
    """As Markdown, for dagclock and these other packages."""
    if address := repository():
        where, package = "", f'"dagclock @ git+{address}"'
    else:
        where, package = ", in the folder that holds this book's source", "."
    command = " ".join(["pip install", package, *others])
    return f"Install it with Python 3.11 or later{where}:\n\n```console\n$ {command}\n```"


class Install(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        return self.parse_text_to_nodes(how_to_install())


class WholePdf(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        if name := os.environ.get(PDF_VARIABLE):
            address = "../" * self.env.docname.count("/") + name
            pdf = nodes.reference("", "the whole book as one PDF", refuri=address)
            words = [nodes.Text("For paper, download "), pdf, nodes.Text(".")]
        else:
            words = spans("For paper, `make pdf` in the book's source prints it all as one PDF.")
        return [nodes.paragraph("", "", *words, classes=["screen-only"])]


def _add_buttons(app: Sphinx, config: Config) -> None:
    if address := repository():
        config.html_theme_options = config.html_theme_options | {
            "repository_url": address,
            "repository_branch": "main",
            "repository_provider": "gitlab" if "://gitlab." in address else "github",
            "use_repository_button": True,
            "use_edit_page_button": True,
            "use_issues_button": True,
        }


def setup(app: Sphinx) -> None:
    app.add_directive("install", Install)
    app.add_directive("whole-pdf", WholePdf)
    app.connect("config-inited", _add_buttons)
