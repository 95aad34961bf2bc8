"""A quicker `findall`. Sphinx and its extensions walk each page's tree about a hundred times.

That of docutils starts a generator for every node. This visits the same nodes in the same order.
"""

from collections.abc import Callable, Iterator
from typing import Any

from docutils.nodes import Node

_theirs: Callable[..., Iterator[Node]] = Node.findall


def findall(root: Node, condition: Any = None, *others: bool, **named: bool) -> Iterator[Node]:
    if others or named:
        return _theirs(root, condition, *others, **named)
    if condition is None or isinstance(condition, type):
        return _walk(root, condition or Node)
    return filter(condition, _walk(root, Node))


def _walk(root: Node, kind: type) -> Iterator[Node]:
    levels = [iter([root])]
    while levels:
        for node in levels[-1]:
            if isinstance(node, kind):
                yield node
            if node.children:
                levels.append(iter(node.children))
                break
        else:
            levels.pop()
