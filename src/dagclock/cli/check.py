"""`dagclock check`: the build's checks, without the HTML."""

import sys
from pathlib import Path

import click

from dagclock.cli.book_extra import enclosing_book, require_book_extra


@click.command("check")
@click.argument("chapters", nargs=-1, metavar="[CHAPTER]...")
def command(chapters: tuple[str, ...]) -> None:
    """Run the cells and check the claims of some or all chapters.

    CHAPTER is a file, a page's name or its number. The book is the one that holds that file
    or the current folder; failing that, the course that ships with dagclock.
    """
    require_book_extra()
    from dagclock.book import check_book, shipped_course

    start = next((Path(chapter) for chapter in chapters if Path(chapter).is_file()), Path())
    report = check_book(enclosing_book(start) or shipped_course(), chapters, log=sys.stderr)
    if report.failures:
        sys.exit(1)
    click.echo(report.summary())
