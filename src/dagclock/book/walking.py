"""A quicker `findall`. Sphinx and its extensions walk each page's tree about a hundred times.

That of docutils starts a generator for every node. This visits the same nodes in the same order,
and does not look at all for a kind of element of which none has ever been made.
"""

from collections.abc import Callable, Iterator
from typing import Any

from docutils.nodes import Element, Node

_theirs: Callable[..., Iterator[Node]] = Node.findall
_kinds_made: set[type] = set()


def _new_element(kind: type[Element], /, *_: object, **__: object) -> Element:
    if kind not in _kinds_made:
        _kinds_made.update(kind.__mro__)
    return object.__new__(kind)


# For good, since a copied or unpickled element passes through nothing else.
Element.__new__ = staticmethod(_new_element)  # type: ignore[assignment, method-assign]


def findall(root: Node, condition: Any = None, *others: bool, **named: bool) -> Iterator[Node]:
    if others or named:
        return _theirs(root, condition, *others, **named)
    if condition is None or isinstance(condition, type):
        return _walk(root, (condition or Node,))
    return filter(condition, _walk(root, getattr(condition, "classes", None) or (Node,)))


def _walk(root: Node, kinds: tuple[type, ...]) -> Iterator[Node]:
    if all(issubclass(kind, Element) and kind not in _kinds_made for kind in kinds):
        return
    wanted = kinds if kinds[1:] else kinds[0]
    levels = [iter([root])]
    while levels:
        for node in levels[-1]:
            if isinstance(node, wanted):
                yield node
            if node.children:
                levels.append(iter(node.children))
                break
        else:
            levels.pop()
