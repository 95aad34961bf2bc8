"""`dagclock build`: the checked book as a web site."""

import sys
from pathlib import Path

import click

from dagclock.cli.book_extra import require_book_extra


@click.command("build")
@click.argument("source", required=False, type=click.Path(True, file_okay=False, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder, or an earlier build's. A failed build leaves it as it was.",
)
@click.option(
    "--only",
    multiple=True,
    metavar="CHAPTER",
    help="Preview just this page, and leave the others in place. May be repeated.",
)
def command(source: Path | None, out: Path, only: tuple[str, ...]) -> None:
    """Check the book in SOURCE and build it as HTML.

    Without SOURCE, builds the course that ships with dagclock.
    """
    require_book_extra()
    from dagclock.book import build_book, shipped_course

    report = build_book(source or shipped_course(), out, only, log=sys.stderr)
    if report.failures:
        sys.exit(1)
    first = f"{report.pages[0]}.html" if only else "index.html"
    click.echo(f"{report.summary()} Open {out / first}")
    if only:
        click.echo("A preview has no links to the other pages. Build without --only to get them.")
