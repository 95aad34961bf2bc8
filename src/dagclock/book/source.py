"""Exact places in a page's text. MyST knows only the line on which a paragraph starts."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

ROLE = re.compile(
    r"(?<!:::)\{(?P<name>claim|claim-code|claim-below|cite|exception|on|premise|rule|fact|advice)\}"
    r"(?:(?P<ticks>`+)(?P<text>(?:(?!\n\s*\n).)+?)(?P=ticks))?",
    re.DOTALL | re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"^ *(\[\^[^\]\s]+\]):.*(?:\n(?!\[\^|```|:::).+|\n+ +.+)*", re.MULTILINE)
_HEADING_OR_CODE = re.compile(r"^(?P<heading>## )|^(```+).*\n(?:.*\n)*?\2$", re.MULTILINE)
_SLACK = 1  # MyST places the title of a directive on the line after its own.


@dataclass(eq=False)
class WrittenRole:
    """One of our roles, as written."""

    name: str
    text: str
    line: int
    read_at: int  # The line at which a reader meets it: for a footnote, that of its reference.
    rendered: bool = False


@lru_cache(1024)
def split_role(text: str) -> tuple[str, str] | None:
    """The two halves of `words <target>`. The target may hold `<` and `>` itself.

    >>> split_role("no run is late <0 < len(runs) < 3>")
    ('no run is late', '0 < len(runs) < 3')
    """
    found = re.fullmatch(r"\s*(\S.*?)\s+<\s*(\S.*?)\s*>\s*", text, re.DOTALL)
    return (" ".join(found[1].split()), found[2]) if found else None


def _tidy(text: str) -> str:
    return " ".join(re.sub(r"\n[\s>]*", " ", text).replace("\\|", "|").split())


def _reference(footnote: re.Match[str]) -> int:
    found = re.search(rf"(?<=.){re.escape(footnote[1])}", footnote.string)
    return (found or footnote).start()


class PageText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        footnotes = [(note.span(), _reference(note)) for note in _FOOTNOTE.finditer(text)]
        self.mentions = []
        self._by_text = defaultdict(list)
        for role in ROLE.finditer(text):
            at = role.start()
            met = next((ref for (start, end), ref in footnotes if start <= at < end), at)
            name, words = role["name"], _tidy(role["text"] or "")
            mention = WrittenRole(name, words, self.line_at(at), self.line_at(met))
            self.mentions.append(mention)
            self._by_text[mention.text].append(mention)
        self._prose = ROLE.sub(lambda role: "#" * len(role[0]), text)
        self._reported: set[int] = set()

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def take(self, name: str, text: str, near: int) -> WrittenRole:
        """The role with this text that is being rendered, in a block that starts at `near`."""
        waiting = [mention for mention in self._by_text[_tidy(text)] if not mention.rendered]
        waiting.sort(key=lambda mention: mention.line < near - _SLACK)
        # An included file or a substitution is not in the page's text.
        mention = waiting[0] if waiting else WrittenRole(name, text, near, near)
        mention.rendered = True
        return mention

    def lines_with(self, pattern: str) -> list[int]:
        return [self.line_at(at.start()) for at in re.finditer(pattern, self.text, re.MULTILINE)]

    @cached_property
    def _section_starts(self) -> list[int]:
        headings = (found for found in _HEADING_OR_CODE.finditer(self.text) if found["heading"])
        return [1, *(self.line_at(found.start()) for found in headings), len(self._starts) + 1]

    def section_at(self, line: int) -> range:
        """The lines of the `##` section that holds this one."""
        starts = self._section_starts
        after = min(max(bisect_right(starts, line), 1), len(starts) - 1)
        return range(starts[after - 1], starts[after])

    def line_of(self, words: str, near: int) -> int:
        """The line of these words of prose, whatever markup is among them."""
        letters = [re.escape(letter) for letter in words if letter.isalnum()]
        pattern = re.compile(r"(?:[\W_]|<[^<>]*>|&\w+;){0,12}?".join(letters))
        start = self._starts[min(max(near - _SLACK, 1), len(self._starts)) - 1]
        for found in pattern.finditer(self._prose, start):
            if found.start() not in self._reported:
                self._reported.add(found.start())
                return self.line_at(found.start())
        return near
