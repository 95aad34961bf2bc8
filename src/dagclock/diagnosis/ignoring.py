"""Findings that the user has asked not to hear of: by their code, or in a comment."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from dagclock.diagnosis.codes import CHAPTER_OF
from dagclock.errors import DagclockError

COMMENT = re.compile(r"#\s*dagclock:\s*ignore\b([^#]*)")
WHOLE_FILE = 0


def known_codes(given: Iterable[str]) -> frozenset[str]:
    """Each of `given` may list several, with commas. Raises `DagclockError` on an unknown one."""
    codes = frozenset(code for text in given for code in text.replace(",", " ").split())
    for code in sorted(codes - CHAPTER_OF.keys()):
        close = get_close_matches(code, CHAPTER_OF, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"they are: {', '.join(CHAPTER_OF)}"
        raise DagclockError(f"no finding has the code {code!r:.60}; {hint}")
    return codes


def ignored_in(source: str) -> set[tuple[int, str]]:
    """Each line and code that a comment names. One on a line of its own is for the `WHOLE_FILE`.

    >>> ignored_in('\\nschedule="0 0 31 * *",  # dagclock: ignore short-months')
    {(2, 'short-months')}
    """
    if "dagclock" not in source:
        return set()
    return {
        (number if line[: comment.start()].strip() else WHOLE_FILE, code)
        for number, line in enumerate(re.split("\r\n?|\n", source.removeprefix("\ufeff")), 1)
        if (comment := COMMENT.search(line))
        for code in re.findall(r"[\w-]+", comment[1])
    }
