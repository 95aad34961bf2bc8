"""The explorer's part in the build: its page, the Python that it loads, and the links to it."""

from sphinx.application import Sphinx

from dagclock.book.explorer import links, page


def setup(app: Sphinx) -> None:
    page.setup(app)
    links.setup(app)
