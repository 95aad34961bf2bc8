"""Spares a build some work of its libraries that cannot change the site."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from docutils import nodes
from docutils.frontend import get_default_settings
from sphinx.application import builtin_extensions
from sphinx.transforms import SphinxSmartQuotes

from dagclock.book import walking

_NEVER_USED = ("builders.epub3", "domains.c", "domains.cpp", "domains.javascript")
_TO_EDUCATE = re.compile(r"""["'`\\\x00]|--|\. ?\. ?\.|&""")


class _ByContent(type):
    def __instancecheck__(cls, block: nodes.Element) -> bool:
        return not any(map(_TO_EDUCATE.search, block.findall(nodes.Text)))


class _WithoutQuotes(metaclass=_ByContent):
    """Any block with no quote, dash or ellipsis in it."""


def _nothing(*_: object, **__: object) -> str:
    return ""


@contextmanager
def work_spared() -> Iterator[None]:
    skipped = (*SphinxSmartQuotes.nodes_to_skip, _WithoutQuotes)
    extensions = [one for one in builtin_extensions if not one.endswith(_NEVER_USED)]
    with (
        patch("sphinx.application.builtin_extensions", extensions),
        patch.object(nodes.Node, "findall", walking.findall),
        patch.object(SphinxSmartQuotes, "nodes_to_skip", skipped),
        # MyST-NB validates each cell as it makes it, and saves a copy that nothing reads.
        patch("nbformat.v4.nbbase.validate", _nothing),
        patch("myst_nb.sphinx_.nbformat", SimpleNamespace(writes=_nothing)),
        # MyST makes a blank document for each page, in case it is given none.
        patch("docutils.frontend.get_default_settings", cache(get_default_settings)),
        # The theme turns each section into text, for a description that no template shows.
        patch("sphinx_book_theme.findall", _nothing),
        # Sphinx counts the translated paragraphs of a book that has no translation.
        patch("sphinx.transforms.i18n.TranslationProgressTotaliser.apply", _nothing),
        # Sphinx words each event's arguments, whole pages among them, for a log that is off.
        patch("sphinx.events.repr", _nothing, create=True),
    ):
        yield
