"""The book's style sheets and script."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

_STATIC = Path(__file__).with_name("static")
_VIEWS = _STATIC.parents[1] / "views" / "views.css"


def _add_paths(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(_STATIC), str(_VIEWS)]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _add_paths)
    app.add_css_file(_VIEWS.name)
    app.add_css_file("book.css")
    app.add_css_file("print.css", priority=900)
    app.add_js_file("book.js", loading_method="defer")
