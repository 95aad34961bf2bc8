"""Writes to a terminal or a pipe. What it is given stays text: never markup, never a control."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

WIDEST = 100
GAP = 2  # Between the columns of a table.
UNLIMITED = 10_000
# Control characters, those that reorder text, and the halves of a file name that is not UTF-8.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "cyan", "unknown": "magenta"}

Piece = tuple[str, str]  # Text, and its style.


def plain(text: str) -> str:
    r"""
    >>> plain("a\x1b[2Jb")
    'a\\x1b[2Jb'
    """
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


class Terminal:
    """Wraps lines for a person, and leaves them whole for a pipe. Nothing shows until `flush`."""

    def __init__(self) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False)
        if not self.console.is_terminal:
            self.console.width = UNLIMITED
        self.columns = self.console.width
        self.width = min(self.console.width, WIDEST) if self.console.is_terminal else UNLIMITED
        self._segments: list[Segment] = []

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()

    def line(self, *pieces: Piece) -> None:
        """One line, which is never wrapped."""
        self._segments += (Segment(self._shown(t), Style.parse(style)) for t, style in pieces)
        self._segments.append(Segment.line())

    def heading(self, text: str) -> None:
        self.line()
        self.line((text, "bold"))

    def paragraph(
        self, text: str, *, indent: int = 2, label: Piece = ("", ""), style: str = ""
    ) -> None:
        """`text` with its later lines under its first, which `label` stands before."""
        margin = indent + len(label[0])
        room, text = max(self.width - margin, 20), plain(text)
        first, *others = (
            [text] if len(text) <= room else textwrap.wrap(text, room, break_on_hyphens=False)
        )
        self.line((" " * indent, ""), label, (first, style))
        for later in others:
            self.line((" " * margin, ""), (later, style))

    def has_room_for(self, headings: Sequence[str], rows: Iterable[Sequence[Piece]]) -> bool:
        """Whether `table` can show these without breaking a cell."""
        widths = (
            max(map(len, [*heading.split("\n"), *(text for text, _ in cells)]))
            for heading, *cells in zip(headings, *rows, strict=True)
        )
        return sum(width + GAP for width in widths) - GAP <= self.console.width

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Piece]]) -> None:
        """A heading may have two lines."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        for heading in headings:
            table.add_column(
                Text("\n".join(map(self._shown, heading.split("\n")))), overflow="fold"
            )
        for row in rows:
            table.add_row(*(Text(self._shown(text), style) for text, style in row))
        for line in self.console.render_lines(table, pad=False):
            while line and not line[-1].text.strip():
                line.pop()
            last = [segment._replace(text=segment.text.rstrip()) for segment in line[-1:]]
            self._segments += (*line[:-1], *last, Segment.line())

    def flush(self) -> None:
        self.console.print(Segments(self._segments), end="", crop=False)
        self._segments = []

    def _shown(self, text: str) -> str:
        encoding = self.console.encoding
        return plain(text).encode(encoding, "backslashreplace").decode(encoding)
