"""Words that compare, such as "before Jan 6" or "more than three runs"."""

import ast
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from dagclock.book.words.vocabulary import Unreadable

_SIGNS: dict[type[ast.cmpop], tuple[str, Callable[[Any, Any], bool], str]] = {
    ast.NotEq: ("!=", operator.ne, "not(?: on| at| for)?|instead of|rather than"),
    ast.LtE: ("<=", operator.le, "on or before|at most|no (?:later|more) than"),
    ast.GtE: (">=", operator.ge, "on or after|at least|not before|no (?:earlier|sooner) than"),
    ast.Lt: ("<", operator.lt, "before|under|(?:earlier|sooner|less|fewer|shorter) than"),
    ast.Gt: (">", operator.gt, "after|over|(?:later|more|longer) than"),
}
_PHRASES = {
    sign: re.compile(rf"(?:{phrase}) (?!before|after)", re.IGNORECASE)
    for sign, _, phrase in _SIGNS.values()
}


class Relation(NamedTuple):
    """Both sides of a comparison. The words give the sign and the right side."""

    left: object
    sign: str
    right: object

    @property
    def holds(self) -> bool:
        compare = next(test for sign, test, _ in _SIGNS.values() if sign == self.sign)
        try:
            return compare(self.left, self.right)
        except TypeError:
            raise Unreadable(f"the two sides of {self.sign} cannot be compared") from None

    def figure(self, words: str) -> str | None:
        """The words for the right side. None if they begin with some other sign."""
        found = _PHRASES[self.sign].match(words)
        return words[found.end() :] if found else None


@lru_cache(1024)  # Each rerun asks again.
def sides(words: str, expression: str) -> tuple[str, str] | None:
    """For words that compare and a comparison: its sign, and an expression for its two sides.

    >>> sides("more than three runs", "len(runs) > 3")
    ('>', '(len(runs), 3)')
    """
    if not any(phrase.match(words) for phrase in _PHRASES.values()):
        return None
    try:
        tree = ast.parse(f"({expression})", mode="eval").body
    except SyntaxError:
        return None
    match tree:
        case ast.Compare(left, [sign], [right]) if type(sign) in _SIGNS:
            return _SIGNS[type(sign)][0], ast.unparse(ast.Tuple([left, right]))
    return None
