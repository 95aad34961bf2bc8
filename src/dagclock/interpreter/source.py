"""A Python file as text and as a syntax tree."""

import ast
import sys
import warnings
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.util import decode_source
from pathlib import Path

from dagclock.errors import DagclockError, InvalidSchedule, LimitExceeded
from dagclock.model.limits import check_size, read_limited


class NotPython(InvalidSchedule):
    """Text that Python cannot compile. `line` is 0 if no one line is at fault."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}" if line else reason)
        self.line, self.reason = line, reason


class MaybeNewerPython(DagclockError):
    """Text that this Python cannot compile, and that the one which runs the file perhaps can."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(
            f"line {line}: {reason}. If it is written for Python 3.12, run dagclock with that"
        )


@dataclass(frozen=True, eq=False)
class Source:
    """`text` has plain line feeds. `path` is None for text that came from no file."""

    text: str
    path: Path | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Source, (self.text, self.path)  # To parse it again is quicker, and seldom needed.

    @cached_property
    def tree(self) -> ast.Module:
        return _tree(self.text)

    @cached_property
    def lines(self) -> list[bytes]:
        """In UTF-8, because the tree counts its columns in bytes."""
        return self.text.encode().splitlines(keepends=True)

    def segment(self, node: ast.expr) -> str:
        """The code of `node`, on one line."""
        if node.lineno == node.end_lineno:
            return self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
        try:
            return ast.unparse(node)
        except RecursionError:
            return "..."


def parse(text: str, path: Path | None = None) -> Source:
    """Raises `NotPython` if `text` is not Python, and `LimitExceeded` if it is too much."""
    check_size(text)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = Source(text, path)
    try:
        _ = source.tree
    except (SyntaxError, ValueError) as problem:
        if isinstance(problem, SyntaxError) and "\0" not in text:
            line, reason = problem.lineno or 1, f"syntax error: {problem.msg}"
            # Python 3.12 allows much in an f-string that 3.11 does not.
            if sys.version_info < (3, 12) and problem.msg.startswith("f-string"):
                raise MaybeNewerPython(line, reason) from None
            raise NotPython(line, reason) from None
        raise NotPython(0, "it is binary, not Python source") from None
    except (RecursionError, MemoryError):
        raise LimitExceeded("it is nested too deeply to read") from None
    return source


# A file is often edited in several ways, and each edit is then deployed.
parse_text = lru_cache(8)(parse)


def parse_file(path: Path) -> Source:
    return parse(read_text(path), path.absolute())


def read_text(path: Path) -> str:
    """Raises `DagclockError` if the file cannot be read."""
    return decoded(read_limited(path))


def decoded(content: bytes) -> str:
    """Decodes a file as Python does. Raises `DagclockError` if Python could not."""
    try:
        return _decode(content)
    except (SyntaxError, ValueError, LookupError) as problem:
        if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise DagclockError("it is saved as UTF-16, which Python cannot read") from None
        cause = "it is binary" if b"\0" in content else f"its encoding is wrong ({problem})"
        raise DagclockError(f"{cause}, so it is not Python source") from None


def _decode(content: bytes) -> str:
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeDecodeError):
        # Python does import a file whose only bytes that are not UTF-8 are in comments.
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            _tree(content)
            return content.decode(errors="replace")
        raise


def _tree(code: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)
