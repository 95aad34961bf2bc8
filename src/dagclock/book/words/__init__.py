"""English words against Python values. Nothing here knows of pages or Sphinx."""

from dagclock.book.words.compare import matches, show
from dagclock.book.words.figures import MARK, Figure, figures, is_code
from dagclock.book.words.moments import clock_zones
from dagclock.book.words.vocabulary import Unreadable

__all__ = [
    "MARK",
    "Figure",
    "Unreadable",
    "clock_zones",
    "figures",
    "is_code",
    "matches",
    "show",
]
