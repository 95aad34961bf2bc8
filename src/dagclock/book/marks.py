"""Marks: `{on}`, `{block-on}` and `{section-on}` say which releases a passage is for."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective, SphinxRole
from sphinx.writers.html5 import HTML5Translator

from dagclock.book.elements import built_text, marked
from dagclock.book.page import ARRANGE, Page, current_page
from dagclock.book.release_words import as_words, in_order, line_of, read_releases
from dagclock.errors import DagclockError
from dagclock.model.release import RELEASES

_SENTENCE_END = re.compile(r"""[.!?][)"'”]*(?=\s|$)""")


class marked_words(nodes.inline):
    """From an `{on}` to the end of its sentence."""


class marked_block(nodes.container):
    """A `{block-on}`, the banner of a `{section-on}`, or a cell's output on other releases."""


@dataclass(eq=False)
class ReleaseMark:
    """`otherwise` is the body of a `{section-on}`, which is for the releases that it leaves out."""

    kind: Literal["words", "block", "section", "otherwise"]
    words: str
    line: int
    releases: frozenset[str]
    node: nodes.Element = field(repr=False)
    outer: "ReleaseMark | None" = None

    @property
    def left_out(self) -> frozenset[str]:
        """The rest of each line that it names. Of another line it says nothing."""
        return frozenset().union(*map(line_of, self.releases)) - self.releases

    def allows(self, release: str) -> bool:
        if line_of(release) & self.left_out:
            return release in self.releases
        return self.outer is None or self.outer.allows(release)


def mark_of(page: Page, node: nodes.Node) -> ReleaseMark | None:
    """The innermost mark that covers this node."""
    while node is not None:
        if isinstance(node, nodes.Element) and "mark" in node:
            return page.marks[int(node["mark"])]
        node = node.parent
    return None


def releases_of(page: Page, node: nodes.Node) -> frozenset[str]:
    """The releases that the marks around this node allow: all, if there are none."""
    mark = mark_of(page, node)
    return frozenset(name for name in RELEASES if mark is None or mark.allows(name))


def _read(page: Page, words: str, line: int) -> frozenset[str] | None:
    try:
        releases = read_releases(words)
    except DagclockError as problem:
        page.fail(line, f'cannot read the mark "{words}": {problem}')
        return None
    if all(line_of(name) <= releases for name in releases):
        extent = "whole lines of releases, which need no mark" if releases else "no release"
        page.fail(line, f'the mark "{words}" names {extent}')
        return None
    return releases


def _add(page: Page, mark: ReleaseMark) -> None:
    mark.node["mark"] = len(page.marks)
    mark.node["releases"], mark.node["left_out"] = in_order(mark.releases), in_order(mark.left_out)
    page.marks.append(mark)


def _label(words: str, releases: frozenset[str]) -> marked:
    return marked("", words, classes=["release-label"], note=f"For Airflow {as_words(releases)}")


class WordsOn(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page, words = current_page(self.env), " ".join(self.text.split())
        line = page.source.take(self.name, self.text, self.lineno).line
        if not (releases := _read(page, words, line)):
            return [nodes.Text(words)], []
        node = marked_words("", "", _label(words, releases), classes=["release-mark"])
        _add(page, ReleaseMark("words", words, line, releases, node))
        return [node], []


class BlockOn(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        page, words = current_page(self.env), self.arguments[0]
        block = marked_block(classes=["release-mark"])
        if releases := _read(page, words, self.lineno):
            block += built_text("", nodes.paragraph("", "", _label(words, releases)))
            _add(page, ReleaseMark("block", words, self.lineno, releases, block))
        self.state.nested_parse(self.content, self.content_offset, block)
        return [block]


class SectionOn(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        page, words = current_page(self.env), self.arguments[0]
        body = nodes.container(is_div=True)
        banner = marked_block("", body, classes=["release-mark", "release-banner"])
        if releases := _read(page, words, self.lineno):
            _add(page, mark := ReleaseMark("section", words, self.lineno, releases, banner))
            _add(page, ReleaseMark("otherwise", words, self.lineno, mark.left_out, body))
            banner["left_out"] = in_order(RELEASES.keys() - releases)
        self.state.nested_parse(self.content, self.content_offset, body)
        return [banner]


def _following(node: nodes.Element) -> list[nodes.Node]:
    return list(node.parent.children[node.parent.index(node) + 1 :])


def _take_sentence(words: nodes.Element) -> None:
    """Move into the mark what follows it, up to the next mark or the end of the sentence."""
    parent = words.parent
    for node in takewhile(lambda node: not isinstance(node, marked_words), _following(words)):
        del parent[parent.index(words) + 1]
        if isinstance(node, nodes.Text) and (end := _SENTENCE_END.search(node)):
            words += nodes.Text(node[: end.end()])
            parent.insert(parent.index(words) + 1, nodes.Text(node[end.end() :]))
            return
        words += node


def _head_section(mark: ReleaseMark) -> None:
    banner, section = mark.node, mark.node.parent
    before = section.children[: section.index(banner)]
    extent = "page" if isinstance(section.parent, nodes.document) else "section"
    is_whole = not any(isinstance(node, nodes.paragraph) for node in before)
    subject = f"This {extent}" if is_whole else f"The rest of this {extent}"
    title = _label(f"{subject} is for Airflow {as_words(mark.releases)}", mark.releases)
    banner.insert(0, built_text("", nodes.paragraph("", "", title)))
    for node in _following(banner):
        if isinstance(node, nodes.Element) and "mark" not in node:
            node["mark"] = banner["mark"]


def _arrange(app: Sphinx, doctree: nodes.document) -> None:
    """Give each mark the nodes that it covers, and the mark that it stands in."""
    page = current_page(app.env)
    sections = [mark for mark in page.marks if mark.kind == "section"]
    for mark in reversed(sections):  # One ends where the next begins.
        if isinstance(mark.node.parent, nodes.section):
            _head_section(mark)
        else:
            page.fail(mark.line, "a {section-on} must stand under a heading, in no other directive")
    for mark in page.marks:
        if mark.kind == "words":
            _take_sentence(mark.node)
        if mark.kind != "otherwise":
            mark.outer = mark_of(page, mark.node.parent)
        if mark.kind == "block":  # It has a mark of its own, so `_head_section` passed it over.
            beside = [one for one in sections if one.node.parent is mark.node.parent]
            mark.outer = next((s for s in reversed(beside) if s.line < mark.line), mark.outer)


def _as_tag(app: Sphinx, node: type[nodes.Element], tag: str) -> None:
    def visit(html: HTML5Translator, element: nodes.Element) -> None:
        sets = {"data-releases": "releases", "data-left-out": "left_out"}
        data: dict[str, Any] = {name: " ".join(element.get(key, ())) for name, key in sets.items()}
        html.body.append(html.starttag(element, tag, "", **data))

    app.add_node(node, html=(visit, lambda html, _: html.body.append(f"</{tag}>")))


def setup(app: Sphinx) -> None:
    app.add_role("on", WordsOn())
    app.add_directive("block-on", BlockOn)
    app.add_directive("section-on", SectionOn)
    _as_tag(app, marked_words, "span")
    _as_tag(app, marked_block, "div")
    app.connect("doctree-read", _arrange, priority=ARRANGE + 10)  # Solutions are in place by now.
    app.add_css_file("releases.css")
    choices: dict[str, Any] = {"data-releases": " ".join(RELEASES)}
    app.add_js_file("releases.js", loading_method="defer", **choices)
