"""Writes to a terminal or a pipe. What it is given stays text: never markup, never a control."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import click

WIDEST = 100
GAP = "  "  # Between the columns of a table.
UNLIMITED = 10_000
# Control characters, those that reorder text, and the halves of a file name that is not UTF-8.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "cyan", "unknown": "magenta"}
# The ANSI code of each word that a style can have.
CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}

Piece = tuple[str, str]  # Text, and its style.


def plain(text: str) -> str:
    r"""
    >>> plain("a\x1b[2Jb")
    'a\\x1b[2Jb'
    """
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


class Terminal:
    """Wraps lines for a person, and leaves them whole for a pipe. Nothing shows until `flush`.

    It does without rich, which would take a sixth of a command's time to import.
    """

    def __init__(self) -> None:
        is_terminal = sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))
        self.columns = shutil.get_terminal_size().columns if is_terminal else UNLIMITED
        self._width = min(self.columns, WIDEST) if is_terminal else UNLIMITED
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._has_styles = is_terminal and not is_plain
        self._lines: list[str] = []

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()

    def line(self, *pieces: Piece) -> None:
        """One line, which is never wrapped."""
        self._lines.append("".join(self._styled(plain(text), style) for text, style in pieces))

    def heading(self, text: str) -> None:
        self.line()
        self.line((text, "bold"))

    def paragraph(
        self, text: str, *, indent: int = 2, label: Piece = ("", ""), style: str = ""
    ) -> None:
        """`text` with its later lines under its first, which `label` stands before."""
        margin = indent + len(label[0])
        room, text = max(self._width - margin, 20), plain(text)
        first, *others = (
            [text] if len(text) <= room else textwrap.wrap(text, room, break_on_hyphens=False)
        )
        self.line((" " * indent, ""), label, (first, style))
        for later in others:
            self.line((" " * margin, ""), (later, style))

    def has_room_for(self, headings: Sequence[str], rows: Sequence[Sequence[Piece]]) -> bool:
        """Whether `table` can show these within the terminal's width."""
        return _whole_width(_widths([*_heading_rows(headings), *rows])) <= self.columns

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[Piece]]) -> None:
        """A heading may have two lines."""
        top = _heading_rows(headings)
        widths = _widths([*top, *rows])
        for row in (*top, [("-" * _whole_width(widths), "dim")], *rows):
            *cells, last = row
            pairs = zip(cells, widths, strict=False)
            self.line(*((text.ljust(width) + GAP, style) for (text, style), width in pairs), last)

    def flush(self) -> None:
        text = "".join(f"{line.rstrip()}\n" for line in self._lines)
        encoding = sys.stdout.encoding or "utf-8"
        click.echo(text.encode(encoding, "backslashreplace").decode(encoding), nl=False, color=True)
        self._lines = []

    def _styled(self, text: str, style: str) -> str:
        if not (self._has_styles and style and text):
            return text
        return f"\x1b[{';'.join(str(CODES[word]) for word in style.split())}m{text}\x1b[0m"


def _heading_rows(headings: Iterable[str]) -> list[list[Piece]]:
    lines = zip_longest(*(heading.split("\n") for heading in headings), fillvalue="")
    return [[(text, "bold") for text in line] for line in lines]


def _widths(rows: Sequence[Sequence[Piece]]) -> list[int]:
    return [max(len(text) for text, _ in column) for column in zip(*rows, strict=True)]


def _whole_width(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)
