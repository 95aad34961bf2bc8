"""General sentences must be backed: summaries, the cheat sheet's rows, "always" and "never"."""

import re
from collections.abc import Iterator

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective, SphinxRole

from dagclock.book.checks import LineFault
from dagclock.book.context.setting import masked, sentences
from dagclock.book.elements import ancestors, anchor
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.prose import blocks
from dagclock.book.report import Statement
from dagclock.book.words import MARK

_HOW = "back it with a {rule}, a {claim} or a {cite}, or mark it as {advice}"
# "A run that was never made" tells of one case.
_ABSOLUTE = re.compile(
    r"(?<!\bwas )(?<!\bwere )(?<!\bhad )(?<!\bhas )(?<!\bhave )(?<!\bnot )"
    r"\b(?:always|never)\b(?! (?:came|ran|made|did|got|began|[a-z]+[^e]ed)\b)",
    re.IGNORECASE,
)


def _note_advice(page: Page, node: nodes.Element, line: int, name: str) -> None:
    words = " ".join(node.astext().split())
    page.report.statements.append(Statement(page.name, line, name, "advice", words, ""))


class AdviceRole(SphinxRole):
    """Words that say what to do, and state nothing of Airflow. They look like any others."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page, name = current_page(self.env), f"advice-{self.env.new_serialno('advice') + 1}"
        line = page.source.take(self.name, self.text, self.lineno).line
        parts = enumerate(self.text.strip().split("`"))
        words = (nodes.literal(part, part) if n % 2 else nodes.Text(part) for n, part in parts)
        node = nodes.inline("", "", *words, classes=["advice"])
        _note_advice(page, node, line, name)
        return [anchor(self.inliner.document, name), node], []


class AdviceBlock(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        name = f"advice-{self.env.new_serialno('advice') + 1}"
        node = nodes.container(classes=["advice"], is_div=True)
        self.state.nested_parse(self.content, self.content_offset, node)
        _note_advice(current_page(self.env), node, self.lineno, name)
        return [anchor(self.state.document, name), node]


def _is_backing(node: nodes.Node) -> bool:
    classes = node["classes"] if isinstance(node, nodes.Element) else []
    return "evidence" in getattr(node, "attributes", ()) or bool(
        {"rule", "cite", "advice"} & set(classes)
    )


def _text(node: nodes.Node) -> str:
    """With a mark for whatever backs a sentence."""
    if _is_backing(node):
        return MARK + "." * node.astext().rstrip().endswith(".")
    if isinstance(node, nodes.literal):
        return f"`{node.astext()}`"
    if isinstance(node, nodes.Text):
        return re.sub(r"\s+", " ", node.astext())
    return "".join(map(_text, node.children))


def _is_summary(node: nodes.Element) -> bool:
    return isinstance(node, nodes.section) and node[0].astext() == "Summary"


def _is_backed(part: nodes.Element) -> bool:
    return any(map(_is_backing, [*part.findall(nodes.Element), *ancestors(part)]))


def _says_absolute(block: nodes.Element, sentence: str) -> str:
    """A link repeats the section that it leads to, and a quotation is not ours: skip both."""
    links = [_text(one) for one in block.findall(nodes.Element) if "ref" in one.tagname]
    for link in links:
        sentence = sentence.replace(link, "")
    found = _ABSOLUTE.search(re.sub(r'["\u201c][^"\u201c\u201d]*["\u201d]', "", masked(sentence)))
    return found[0] if found else ""


def _unbacked_sentences(page: Page, doctree: nodes.document) -> Iterator[LineFault]:
    for block in blocks(doctree):
        around = list(ancestors(block))
        if any(map(_is_backing, around)) or any("goals" in one["classes"] for one in around):
            continue
        is_heading = isinstance(block, nodes.title | nodes.term)
        if is_heading and _is_backed(block.parent):
            continue
        is_point = not is_heading and not any("quiz" in one["classes"] for one in around)
        text, in_summary = _text(block), is_point and any(map(_is_summary, around))
        for sentence in (text[one].strip() for one in sentences(text)):
            if MARK in sentence or not re.search(r"\w", sentence):
                continue
            if word := _says_absolute(block, sentence):
                what = f'this "{word}"'
            elif in_summary:
                what = f'the summary\'s "{sentence}"'
            else:
                continue
            line = page.source.line_of(word or sentence[:20], get_source_line(block)[1] or 1)
            yield LineFault(line, f"{what} rests on nothing: {_HOW}")


def _unbacked_rows(page: Page, doctree: nodes.document) -> Iterator[LineFault]:
    for row in doctree.findall(nodes.row):
        if isinstance(row.parent, nodes.tbody) and not _is_backed(row):
            words = row[0].astext()
            line = page.source.line_of(words[:20], get_source_line(row)[1] or 1)
            yield LineFault(line, f'the row "{words}" rests on nothing: {_HOW}')


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    is_chapter = any(feature.kind == "goals" for feature in page.report.features)
    is_cheat_sheet = page.path.stem == "cheat-sheet"
    problems = list(_unbacked_sentences(page, doctree)) if is_chapter or is_cheat_sheet else []
    problems += _unbacked_rows(page, doctree) if is_cheat_sheet else ()
    for problem in problems:
        page.fail(*problem)


def setup(app: Sphinx) -> None:
    app.add_role("advice", AdviceRole())
    app.add_directive("advice", AdviceBlock)
    app.connect("doctree-read", _check, priority=INSPECT)
