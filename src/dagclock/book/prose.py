"""The rules on a page's text: no figure without a claim, no clock time without its zone."""

import html
import re
from collections.abc import Iterator
from functools import cache

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.application import Sphinx

from dagclock.book.elements import built_text, marked
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.words import MARK, ZONE_ABBREVIATION, Figure, figures, is_code

_NOT_PROSE = (
    nodes.literal_block,
    nodes.doctest_block,
    nodes.comment,
    nodes.system_message,
    nodes.substitution_definition,
    built_text,
)
_INVISIBLE = re.compile("[\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}]")
_TAGS = re.compile(r"<(script|style)\b.*?</\1>|<!--.*?-->|<[^<>]*>", re.DOTALL)


def blocks(node: nodes.Element) -> Iterator[nodes.Element]:
    """The paragraphs, titles, captions and the like that an author wrote under this node."""
    if isinstance(node, _NOT_PROSE) or node.get("nb_element") == "mime_bundle":
        return
    if isinstance(node, nodes.TextElement | nodes.image):
        yield node
        return
    for child in node.children:
        if isinstance(child, nodes.Element):
            yield from blocks(child)


def _unchecked_text(node: nodes.Node) -> str:
    """The text as a reader sees it, with a mark in place of each claim and piece of code."""
    if isinstance(node, marked) or (isinstance(node, nodes.literal) and is_code(node.astext())):
        return MARK
    if isinstance(node, nodes.raw):
        return html.unescape(_TAGS.sub(lambda tag: " " * ("<br" in tag[0]), node.astext()))
    if isinstance(node, nodes.image):
        return str(node.get("alt", ""))
    if isinstance(node, nodes.footnote_reference | nodes.system_message):
        return " "
    if isinstance(node, nodes.Text):
        return _INVISIBLE.sub("", node.astext())
    return "".join(_unchecked_text(child) for child in node.children)


def _under_runs_heading(block: nodes.Element) -> bool:
    """Whether this is a table's cell whose column or row is headed "runs"."""
    entry = block.parent
    if not isinstance(entry, nodes.entry) or isinstance(entry.parent.parent, nodes.thead):
        return False
    row = entry.parent
    top = next(row.parent.parent.findall(nodes.row))
    headings = [row[0], *top.children[row.index(entry) :][:1]]
    return any(re.search(r"\bruns\b", heading.astext(), re.IGNORECASE) for heading in headings)


def _check_figures(page: Page, doctree: nodes.document) -> None:
    for block in blocks(doctree):
        text = _unchecked_text(block)
        found = figures(text)
        if not found and _under_runs_heading(block):
            numbers = figures(text, any_number=True)
            found = [Figure("count of runs", text, 0) for n in numbers if n.words == text.strip()]
        for kind, words, _ in found:
            page.fail(
                page.source.line_of(words, get_source_line(block)[1] or 1),
                f'the {kind} "{" ".join(words.replace(MARK, "…").split())}" is not checked: '
                "make it a {claim}, or an {exception} with its reason",
            )


def _check_zones(page: Page, doctree: nodes.document) -> None:
    @cache
    def said_in(section: nodes.Element) -> str:
        own = [part for part in section.children if not isinstance(part, nodes.section)]
        said = [b.astext() for part in own if isinstance(part, nodes.Element) for b in blocks(part)]
        while isinstance(section := section.parent, nodes.section):
            said.append(section[0].astext())
        return " ".join(" ".join(said).split())

    for claim in doctree.findall(marked):
        section = claim.parent
        while not isinstance(section, nodes.section | nodes.document):
            section = section.parent
        following = claim.next_node(nodes.Text, descend=False, siblings=True)
        beside = re.match(rf"\s\(?({ZONE_ABBREVIATION})\b", following or "")
        zones: list[list[str]] = claim.get("zones", [])
        for names in zones:
            if beside and beside[1] not in names:
                problem = f"is a time in {names[0]}, not in {beside[1]}"
            elif "UTC" in names or any(_says(said_in(section), name) for name in names):
                continue
            else:
                problem = f"is not UTC: say {' or '.join(names[:3])} in it, or in its section"
            page.fail(claim.line, f'"{claim.astext()}" {problem}')
            break


def _says(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![A-Za-z]){re.escape(name)}(?!\w)", text))


def _check_all_rendered(page: Page, doctree: nodes.document) -> None:
    for mention in page.source.mentions:
        if not mention.rendered:
            page.fail(
                mention.line,
                f"this {{{mention.name}}} was never read as a role. Look for a `|` that cuts it "
                "short in a table (write `\\|`), a missing backtick, or a code block or "
                "unused footnote around it",
            )


def _check_fences(page: Page, doctree: nodes.document) -> None:
    """Both mistakes turn the next cell into a listing, which never runs."""
    for line in page.source.lines_with(r"^[ >]*```+\{.*`"):
        page.fail(line, "a backtick fence cannot have a backtick in its title; use `:::`")
    for listing in doctree.findall(nodes.literal_block):
        if "```{code-cell}" in listing.astext() and listing.get("language") != "markdown":
            page.fail(listing.line, "this code block swallows a cell; is a fence left open?")


def _check(app: Sphinx, doctree: nodes.document) -> None:
    for rule in (_check_figures, _check_zones, _check_all_rendered, _check_fences):
        rule(current_page(app.env), doctree)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
