"""Checks and builds the book. Importing this does not yet import Sphinx, which takes a while."""

from typing import TYPE_CHECKING

from dagclock.book.project import build_book, check_book, shipped_course
from dagclock.book.report import Report

if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.util.typing import ExtensionMetadata

__all__ = ["Report", "build_book", "check_book", "shipped_course"]


def setup(app: "Sphinx") -> "ExtensionMetadata":
    from dagclock.book import extension

    return extension.setup(app)
