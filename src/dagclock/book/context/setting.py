"""Where a claim stands: its sentence, and the headings and titles that speak for it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

from dagclock.book.context.evidence import Evidence
from dagclock.book.words import MARK

T = TypeVar("T")

_CODE = re.compile(r"`[^`]*`")
_SENTENCE_END = re.compile(r"(?<!\b[ap]\.m)(?<!\be\.g)(?<!\bi\.e)[.?!][\"\u201d)]*\s+|\n")
_CONTRAST = r"\b(?:but|while|whereas|yet|although|though)\b"
_CLAUSE_END = re.compile(
    rf"[,;:](?=\s)|[()\u2014]|{_CONTRAST}"
    r"|\b(?:and|or|so|because|since|when|where|which|unless|if)\b",
    re.IGNORECASE,
)
# "As Airflow 2 did" and "unlike with catchup on" speak of some other case than the claim's.
_COMPARED = re.compile(
    r"\b(?:(?<!such )as|than|like|unlike|not|instead of|in place of|beside)"
    r"(?: (?:it|they) \w+)?(?: (?:in|on|with|for|under))? $",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"(?: \w+){1,3} then\b")  # "... is Jan 2, and Airflow 3 runs then."
_PREPOSITION = re.compile(r"\b(?:in|on|with|for|under) $", re.IGNORECASE)


class Reach(IntEnum):
    """How far from a claim some words stand."""

    SENTENCE = 1
    PARAGRAPH = 2
    LABEL = 3  # A table's heading, a term, a tab, a box's title or a quiz's question.
    SECTION = 4  # Its heading, or the exercise that it solves.


@dataclass(frozen=True)
class Said(Generic[T]):
    """Words in a text that mean something to a check, such as a zone's name."""

    words: str
    start: int
    meaning: T

    @property
    def end(self) -> int:
        return self.start + len(self.words)


Finder = Callable[[str], list[Said[T]]]


@dataclass(frozen=True)
class Frame:
    reach: Reach
    text: str


# Each check of each claim in a paragraph asks the same of it.
@lru_cache(256)
def masked(text: str) -> str:
    """The text with its code blanked out, so that a cron's commas end no clause."""
    return _CODE.sub(lambda code: "_" * len(code[0]), text)


@lru_cache(256)
def sentences(text: str) -> list[slice]:
    stops = [stop.end() for stop in _SENTENCE_END.finditer(masked(text))]
    return [slice(*ends) for ends in pairwise([0, *stops, len(text)])]


@lru_cache(4096)
def asserted(text: str, find: Finder[T]) -> list[Said[T]]:
    """What the text names, other than for comparison."""
    return [said for said in find(text) if not _COMPARED.search(text[: said.start][-40:])]


@dataclass(frozen=True)
class Setting:
    """`text` is a paragraph, with code in backticks and a mark for each claim. Ours is `at`."""

    text: str
    at: int
    frames: tuple[Frame, ...] = ()  # Nearest first.
    neighbours: Mapping[int, Evidence] = field(default_factory=dict)  # Other claims, by place.

    @cached_property
    def _sentence(self) -> slice:
        return next(one for one in sentences(self.text) if one.start <= self.at < one.stop)

    @cached_property
    def _clause(self) -> slice:
        sentence = self._sentence
        ends = list(_CLAUSE_END.finditer(masked(self.text), sentence.start, sentence.stop))
        starts = [end.end() for end in ends if end.end() <= self.at]
        stops = [end.start() for end in ends if end.start() > self.at]
        return slice(max([sentence.start, *starts]), min([sentence.stop, *stops]))

    @property
    def sentence(self) -> str:
        return self.text[self._sentence]

    @property
    def before(self) -> str:
        """The claim's clause, up to the claim."""
        return self.text[self._clause.start : self.at]

    @property
    def after(self) -> str:
        """The rest of the claim's sentence."""
        return self.text[self.at + 1 : self._sentence.stop]

    @property
    def labels(self) -> list[str]:
        return [frame.text for frame in self.frames if frame.reach is Reach.LABEL]

    @property
    def question(self) -> str:
        """If the claim is a whole option of a quiz, the sentence that asks."""
        asked = (label[one] for label in self.labels[:1] for one in sentences(label))
        questions = [sentence for sentence in asked if sentence.rstrip().endswith("?")]
        return questions[-1] if questions and self.text == MARK else ""

    def governing(self, find: Finder[T], reach: Reach) -> list[Said[T]]:
        """The nearest words that say what case the claim is about. If several, any may be meant."""
        named = [said for said in asserted(self.text, find) if said.start < self._sentence.stop]
        if own := self._in_sentence([said for said in named if said.start >= self._sentence.start]):
            return [own]
        if named and reach >= Reach.PARAGRAPH:
            for earlier in reversed(sentences(self.text[: self._sentence.start])):
                if found := [said for said in named if earlier.start <= said.start < earlier.stop]:
                    return found
        for frame in self.frames:
            if frame.reach <= reach and (found := asserted(frame.text, find)):
                return found
        return []

    def _in_sentence(self, named: list[Said[T]]) -> Said[T] | None:
        if not named:
            return None
        before = [said for said in named if said.start < self.at]
        after = next((said for said in named if said.start > self.at), None)
        if after and not before and _POINTS_BACK.match(self.text, after.end):
            return after
        if after is None or not _PREPOSITION.search(self.text[: after.start][-10:]):
            return before[-1] if before else None
        if after.start < self._clause.stop:  # "... on Jan 2 in Airflow 2, and ..."
            return after
        if before:
            return before[-1]
        between, rest = self.text[self.at : after.start], self.text[after.end : self._sentence.stop]
        is_another_case = re.search(f"{_CONTRAST}|;", between) or MARK in rest
        return None if is_another_case or re.match(r" \w", rest) else after
