"""The `explorer` directive: the form with a first answer in it, and the files that run it."""

import shutil
from pathlib import Path
from urllib.parse import urlencode

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from dagclock.book.elements import built_text
from dagclock.book.explorer.runtime import PACKAGE, place_runtime
from dagclock.explorer.state import EXAMPLE

_FOLDER = "explorer"  # In the site's `_static`.
_SHEETS = ("explorer.css", "form.css", "results.css")


class Explorer(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        # Imported here so that the check of a chapter does not wait for them.
        from dagclock.explorer.answer import answer
        from dagclock.explorer.render.form import form

        first = answer(EXAMPLE)
        if first.problem:
            raise self.error(f"the explorer's first view failed: {first.problem}")
        self.env.metadata[self.env.docname]["has_explorer"] = True
        html = nodes.raw("", form(first.slots), format="html")
        return [built_text("", html, classes=["screen-only"])]


def _equip(app: Sphinx, page: str, _: str, context: dict[str, object], __: object) -> None:
    """Only when this very page is written, so that no other loads any of it or waits for it."""
    if not app.env.metadata.get(page, {}).get("has_explorer"):
        return
    folder = Path(app.outdir, "_static", _FOLDER)
    shutil.copytree(PACKAGE / "explorer" / "static", folder, dirs_exist_ok=True)
    context["explorer_options"] = urlencode(place_runtime(folder))  # For templates/layout.html.
    app.add_js_file(f"{_FOLDER}/start.js", 100, "async")
    for sheet in _SHEETS:
        app.add_css_file(f"{_FOLDER}/{sheet}", priority=900)


def setup(app: Sphinx) -> None:
    app.add_directive("explorer", Explorer)
    app.connect("html-page-context", _equip, priority=300)
