"""What the commands that work on the book share."""

from importlib.util import find_spec
from pathlib import Path

from dagclock.errors import DagclockError


def require_book_extra() -> None:
    if not all(find_spec(package) for package in ("sphinx", "myst_nb", "jupyter_book")):
        raise DagclockError("this command needs the book extra: pip install 'dagclock[book]'")


def enclosing_book(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds a book."""
    start = start.resolve()
    return next((path for path in (start, *start.parents) if (path / "_toc.yml").is_file()), None)
