"""The nodes that our markup makes. Builders other than HTML treat each as its base class."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeVar

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

E = TypeVar("E", bound=nodes.Element)
_SPAN = re.compile(r"(`[^`]*`|\*\*?[A-Za-z][A-Za-z ]*\*\*?)")


class marked(nodes.inline):
    """Words that are checked, cited or excepted. `note` says how, on hover or touch."""


class fold(nodes.container):
    """Hidden until opened. Its first child is a `fold_title`."""


class fold_title(nodes.paragraph):
    pass


class built_text(nodes.container):
    """Text that the build wrote, which the prose rule leaves alone."""


def spans(words: str) -> list[nodes.Node]:
    """Words as nodes; what stands between backticks is code, and between stars, emphasis."""
    return [_span(part) for part in _SPAN.split(words) if part]


def _span(part: str) -> nodes.Node:
    if not _SPAN.fullmatch(part):
        return nodes.Text(part)
    if part.startswith("`"):
        return nodes.literal(part[1:-1], part[1:-1])
    return (nodes.strong if part.startswith("**") else nodes.emphasis)("", part.strip("*"))


def ancestors(node: nodes.Element) -> Iterator[nodes.Element]:
    while (node := node.parent) is not None:
        yield node


@lru_cache(8)
def settled(doctree: nodes.Element, kind: type[E]) -> list[E]:
    """As `findall`, for the checks that look at a page once nothing more is added to it."""
    if kind is nodes.Element:
        return list(doctree.findall(kind))
    return [node for node in settled(doctree, nodes.Element) if isinstance(node, kind)]


def anchor(document: nodes.document, name: str) -> nodes.target:
    """A link target of its own, which, unlike an id, is not copied with a heading's text."""
    target = nodes.target(ids=[name])
    target.referenced = 1  # Or docutils would word a notice about each.
    document.set_id(target)
    return target


def box(kind: str, *title: nodes.Node) -> nodes.container:
    heading = nodes.paragraph("", "", *title, classes=["box-title"])
    return nodes.container("", heading, classes=["box", kind], is_div=True)


def folded(title: str, *content: nodes.Node, kind: str) -> fold:
    return fold("", fold_title(title, title), *content, classes=["fold", kind])


def _open_marked(html: HTML5Translator, node: marked) -> None:
    data = {"data-note": node["note"], "data-ledger": node.get("ledger", "")}
    html.body.append(html.starttag(node, "span", "", **data))


def _as_tag(app: Sphinx, node: type[nodes.Element], tag: str) -> None:
    def visit(html: HTML5Translator, element: nodes.Element) -> None:
        html.body.append(html.starttag(element, tag, ""))

    app.add_node(node, html=(visit, lambda html, _: html.body.append(f"</{tag}>\n")))


def setup(app: Sphinx) -> None:
    app.add_node(marked, html=(_open_marked, lambda html, _: html.body.append("</span>")))
    _as_tag(app, fold, "details")
    _as_tag(app, fold_title, "summary")
    _as_tag(app, built_text, "div")
