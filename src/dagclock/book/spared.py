"""Spares a build some work of its libraries that cannot change the site."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from docutils import nodes
from sphinx.transforms import SphinxSmartQuotes

from dagclock.book import walking

_TO_EDUCATE = re.compile(r"""["'`\\\x00]|--|\. ?\. ?\.|&""")


class _ByContent(type):
    def __instancecheck__(cls, block: nodes.Element) -> bool:
        return not any(map(_TO_EDUCATE.search, block.findall(nodes.Text)))


class _WithoutQuotes(metaclass=_ByContent):
    """Any block with no quote, dash or ellipsis in it."""


@contextmanager
def work_spared() -> Iterator[None]:
    skipped = (*SphinxSmartQuotes.nodes_to_skip, _WithoutQuotes)
    with (
        patch.object(nodes.Node, "findall", walking.findall),
        patch.object(SphinxSmartQuotes, "nodes_to_skip", skipped),
        # Each cell is validated as MyST-NB makes it, and again as it saves an unused copy.
        patch("nbformat.v4.nbbase.validate", lambda *_: None),
        patch("nbformat.validate", lambda *_: None),
        # Sphinx writes out each event's arguments, whole pages among them, for a log that is off.
        patch("sphinx.events.repr", lambda _: "", create=True),
    ):
        yield
