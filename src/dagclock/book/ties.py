"""Which lines of Airflow each cell and claim of a page can depend on.

Those that share a variable are tied together. A rerun on 2.10 then passes over whatever is tied to
no `version=2`, since it would come out just as in the first run.
"""

from collections.abc import Iterable
from typing import NamedTuple


class Footprint(NamedTuple):
    """What some code has touched in the first run."""

    variables: frozenset[str] = frozenset()
    lines: frozenset[int] = frozenset()  # Those that it asked for as a whole.

    def joined(self, other: "Footprint") -> "Footprint":
        return Footprint(self.variables | other.variables, self.lines | other.lines)


def lines_tied_to(footprints: Iterable[Footprint]) -> list[frozenset[int]]:
    """For each, its own lines and those of all that it is tied to, before or after it.

    >>> two, three = (Footprint(frozenset(v), frozenset({n})) for v, n in [("a", 2), ("bc", 3)])
    >>> [sorted(lines) for lines in lines_tied_to([two, three, Footprint(frozenset("c"))])]
    [[2], [3], [3]]
    """
    footprints = list(footprints)
    groups: dict[str, Footprint] = {}
    for own in footprints:
        whole = own
        for tied in {groups[name] for name in own.variables & groups.keys()}:
            whole = tied.joined(whole)
        groups |= dict.fromkeys(whole.variables, whole)
    return [groups[min(own.variables)].lines if own.variables else own.lines for own in footprints]
