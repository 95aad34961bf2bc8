"""The list of pages beside each page. The theme would work it out anew for every one."""

from functools import partial
from posixpath import basename, dirname, join
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

_LIST = '<ul class="nav bd-sidenav">'
_ENTRY = '<li class="toctree-l1"><a class="reference internal" href="{file}">'
_OWN_LIST = '<ul class="current nav bd-sidenav">'
_OWN_ENTRY = '<li class="toctree-l1 current active"><a class="current reference internal" href="#">'


def _with_own_entry(plain: str, file: str) -> str | None:
    """None unless the list is flat, and has this page."""
    before, entry, after = plain.partition(_ENTRY.format(file=file))
    if not entry or "toctree-l2" in plain:
        return None
    earlier_parts, _, earlier_pages = before.rpartition(_LIST)
    return "".join([earlier_parts, _OWN_LIST, earlier_pages, _OWN_ENTRY, after])


class _Sidebars:
    def __init__(self) -> None:
        self._plain: dict[str, str] = {}  # As from a page in that folder which is not on the list.

    def forget(self, *_: object) -> None:
        self._plain.clear()

    def offer(self, app: Sphinx, page: str, _: str, context: dict[str, Any], *__: object) -> None:
        builder, folder = app.builder, dirname(page)
        assert isinstance(builder, StandaloneHTMLBuilder)

        def list_of_pages(**options: Any) -> object:
            generate = context["generate_toctree_html"]
            if folder not in self._plain:
                own = context["toctree"]
                context["toctree"] = partial(builder._get_local_toctree, join(folder, "_"))
                self._plain[folder] = str(generate.__wrapped__(**options))  # Past its cache.
                context["toctree"] = own
            file = basename(builder.get_target_uri(page))
            return _with_own_entry(self._plain[folder], file) or generate(**options)

        context["list_of_pages"] = list_of_pages  # For templates/sbt-sidebar-nav.html.


def setup(app: Sphinx) -> None:
    sidebars = _Sidebars()
    app.connect("env-updated", sidebars.forget)
    app.connect("html-page-context", sidebars.offer, priority=400)
