"""The rules on a page's text: no figure without a claim, no clock time without its zone."""

import html
import re
from collections.abc import Iterator
from functools import cache

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

from dagclock.book.context.surroundings import table_headings
from dagclock.book.elements import built_text, marked, settled
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.premises import givens, is_given
from dagclock.book.words import MARK, Figure, figures, is_code
from dagclock.book.words.vocabulary import NUMBER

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
_HOW_MANY = re.compile(r"\b(?:runs|count|number|how many|default|ticks|tries)\b", re.IGNORECASE)
_BARE_COUNT = re.compile(rf"{NUMBER}|once|twice", re.IGNORECASE)
_NUMBERED = re.compile(r"airflow|version|release|chapter|step|#|(?:exit )?status", re.IGNORECASE)
_SETTING = re.compile(
    r"(?:\b(?P<verb>set|sets|setting|change|raise|lower|give|with)\s+(?:\w+\s+){0,3})?"
    r"\b(?P<name>[a-z]+(?:_[a-z]+)+|retries|timeout)\s+(?:to|of|is|at|(?:is\s+)?set\s+to)\s+$",
    re.IGNORECASE,
)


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


def _counts_in_a_table(block: nodes.Element, text: str) -> list[Figure]:
    """A cell that holds a number in words, under a heading that asks how many."""
    if not (isinstance(block.parent, nodes.entry) and _BARE_COUNT.fullmatch(text)):
        return []
    is_asked = any(map(_HOW_MANY.search, table_headings(block.parent)))
    return [Figure("count", text, 0)] if is_asked else []


def _is_label(block: nodes.Element, text: str) -> bool:
    """A table's cell that holds only the number of a version or a chapter."""
    if not isinstance(entry := block.parent, nodes.entry) or not text.isdigit():
        return False
    return any(_NUMBERED.fullmatch(heading) for heading in table_headings(entry)[:1])


def _is_setting(page: Page, before: str, words: str, line: int) -> bool:
    """In "set `retry_delay` to 5 minutes" the figure is a choice. The cells must not differ."""
    found = _SETTING.search(before)
    if not found or "default" in before.rpartition(". ")[2].replace("default_", ""):
        return False
    given = [one for one in givens(page, line) if one.argument == found["name"]]
    return is_given(words, given) if given else bool(found["verb"])


def _code(block: nodes.Element) -> Iterator[nodes.literal]:
    return block.findall(nodes.literal)


def _check_figures(page: Page, doctree: nodes.document) -> None:
    for block in blocks(doctree):
        text, line = _unchecked_text(block), get_source_line(block)[1] or 1
        for kind, words, start in figures(text) or _counts_in_a_table(block, text.strip()):
            if kind == "number" and any(words in code.astext() for code in _code(block)):
                continue
            if _is_label(block, text) or _is_setting(page, text[:start], words, line):
                continue
            page.fail(
                page.source.line_of(words, line),
                f'the {kind} "{" ".join(words.replace(MARK, "…").split())}" is not checked: '
                "make it a {claim} or a {premise}, or an {exception} with its reason",
            )


def _check_zones(page: Page, doctree: nodes.document) -> None:
    @cache
    def said_in(section: nodes.Element) -> str:
        own = [part for part in section.children if not isinstance(part, nodes.section)]
        said = [b.astext() for part in own if isinstance(part, nodes.Element) for b in blocks(part)]
        while isinstance(section := section.parent, nodes.section):
            said.append(section[0].astext())
        return " ".join(" ".join(said).split())

    for claim in settled(doctree, marked):
        section = claim.parent
        while not isinstance(section, nodes.section | nodes.document):
            section = section.parent
        zones: list[list[str]] = claim.get("zones", [])
        for names in zones:
            if "UTC" not in names and not any(_says(said_in(section), name) for name in names):
                advice = f"say {' or '.join(names[:3])} in it, or in its section"
                page.fail(claim.line, f'"{claim.astext()}" is not UTC: {advice}')
                break


def _says(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![A-Za-z]){re.escape(name)}(?!\w)", text))


def _check_chapter_links(page: Page, doctree: nodes.document) -> None:
    for link in settled(doctree, pending_xref):
        said = re.fullmatch(r"(?:chapter )?(\d+)", link.astext(), re.IGNORECASE)
        target = re.match(r"(?:.*/)?(\d+)-", link["reftarget"])
        if said and target and int(said[1]) != int(target[1]):
            line = page.source.line_of(said[0], get_source_line(link)[1] or 1)
            page.fail(line, f'the link "{said[0]}" leads to chapter {int(target[1])}')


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
    for listing in settled(doctree, nodes.literal_block):
        if "```{code-cell}" in listing.astext() and listing.get("language") != "markdown":
            page.fail(listing.line, "this code block swallows a cell; is a fence left open?")


def _check(app: Sphinx, doctree: nodes.document) -> None:
    for rule in (
        _check_figures,
        _check_zones,
        _check_chapter_links,
        _check_all_rendered,
        _check_fences,
    ):
        rule(current_page(app.env), doctree)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
