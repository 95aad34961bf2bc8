"""`dagclock serve`: the book in a browser, rebuilt on each save."""

import signal
from pathlib import Path

import click

from dagclock.cli.book_extra import enclosing_book, require_book_extra
from dagclock.errors import DagclockError


@click.command("serve")
@click.argument("source", default=".", type=click.Path(True, file_okay=False, path_type=Path))
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks one."
)
def command(source: Path, port: int) -> None:
    """Serve the book in SOURCE to this computer. Each save is checked, rebuilt and reloaded."""
    require_book_extra()
    from dagclock.book.serve import serve

    book = enclosing_book(source)
    if book is None:
        raise DagclockError(f"{source} is not a book: it has no _toc.yml")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    serve(book, port)
