"""Reads a claim's setting off the page's tree."""

import re
from collections.abc import Iterator
from functools import lru_cache

from docutils import nodes

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Frame, Reach, Setting
from dagclock.book.elements import ancestors, built_text, fold_title, marked
from dagclock.book.words import MARK

_CHECKED = {"evidence", "rule", "cites"}
_NAMES_A_VERSION = re.compile(r"airflow|versions?|releases?", re.IGNORECASE)


def _is_checked(node: nodes.Node) -> bool:
    return isinstance(node, marked) and not _CHECKED.isdisjoint(node.attributes)


@lru_cache(4096)
def _spaced(text: nodes.Text) -> str:
    return re.sub(r"\s+", " ", text.astext())


def text_of(node: nodes.Node) -> str:
    """The words as a reader meets them, with code in backticks and a mark for each claim."""
    if isinstance(node, nodes.Text):
        return _spaced(node)
    if isinstance(node, marked) and _is_checked(node):
        # A rule's words are a sentence of their own, whose versions speak for what follows.
        return MARK if "evidence" in node else MARK + "".join(map(text_of, node.children))
    if isinstance(node, nodes.literal):
        return f"`{node.astext()}`"
    if isinstance(node, nodes.raw | nodes.footnote_reference | nodes.literal_block):
        return ""
    joint = "" if isinstance(node, nodes.TextElement) else "\n"
    return joint.join(text_of(child) for child in node.children)


def block_of(node: nodes.Element) -> nodes.Element:
    """The paragraph, title or the like that the node is in."""
    return next(one for one in ancestors(node) if not isinstance(one, nodes.Inline))


@lru_cache(1024)  # Of blocks that have been judged, and that no longer change.
def _read(block: nodes.Element) -> tuple[str, dict[marked, int], tuple[Frame, ...]]:
    """Its text, the place of each claim in it, and its frames."""
    text = "".join(map(text_of, block.children))  # A diagram has no text of its own.
    places = (mark.start() for mark in re.finditer(MARK, text))
    claims = filter(_is_checked, block.findall(marked))
    return text, dict(zip(claims, places, strict=False)), tuple(frames_of(block))


def setting_of(claim: marked, kept: list[Evidence]) -> Setting:
    text, places, frames = _read(block_of(claim))
    neighbours = {
        at: kept[one["evidence"]]
        for one, at in places.items()
        if "evidence" in one.attributes and one is not claim
    }
    return Setting(text, places[claim], frames, neighbours)


def frames_of(node: nodes.Element) -> Iterator[Frame]:
    """The words that speak for this node from outside it, nearest first."""
    while (parent := node.parent) is not None:
        if isinstance(parent, nodes.section):
            if node is not parent[0]:
                yield Frame(Reach.SECTION, text_of(parent[0]))
        elif "solution" in node["classes"]:
            task = parent.children[: parent.index(node)]
            yield Frame(Reach.SECTION, "\n".join(map(text_of, task)))
        else:
            yield from (Frame(Reach.LABEL, label) for label in _labels(node, parent))
        node = parent


def _labels(node: nodes.Element, parent: nodes.Element) -> list[str]:
    if isinstance(node, nodes.entry):
        return table_headings(node)
    if isinstance(parent, nodes.bullet_list | nodes.enumerated_list):
        lead_in = parent.previous_sibling()
        is_lead_in = isinstance(lead_in, nodes.paragraph) and lead_in.astext().endswith(":")
        return [text_of(lead_in)] if lead_in and is_lead_in else []
    if "release-banner" in parent["classes"]:  # Its body is for the releases that its title omits.
        return []
    earlier = parent.children[: parent.index(node)]
    return [text_of(one) for one in reversed(earlier) if _is_title(one)]


def _is_title(node: nodes.Node) -> bool:
    if isinstance(node, nodes.term | nodes.title | nodes.rubric | nodes.caption | fold_title):
        return True
    classes = node["classes"] if isinstance(node, nodes.Element) else []
    return "quiz-question" in classes or "box-title" in classes or isinstance(node, built_text)


def table_headings(entry: nodes.entry) -> list[str]:
    """The heading of the cell's column, and then the cells to its left, from the first."""
    row = entry.parent
    if isinstance(row.parent, nodes.thead):
        return []
    place = row.index(entry)
    columns = [text_of(cell) for cell in next(row.parent.parent.findall(nodes.row))[: place + 1]]
    left = [
        _under(column, text_of(cell))
        for column, cell in zip(columns, row.children[:place], strict=False)
    ]
    return [*columns[place : place + 1], *(cell for cell in left if MARK not in cell)]


def _under(column: str, cell: str) -> str:
    """A cell that is read with its column's heading: "2" under "Airflow", "Off" under "catchup"."""
    if _NAMES_A_VERSION.fullmatch(column) and cell[:1].isdigit():
        return f"Airflow {cell}"
    return f"catchup {cell}" if column.strip("`").lower() == "catchup" else cell
