"""General sentences must be backed: summaries, the cheat sheet's rows, versions, "never"."""

import re
from collections.abc import Iterator
from itertools import chain

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective, SphinxRole

from dagclock.book import generalities
from dagclock.book.checks import LineFault
from dagclock.book.context.setting import asserted, masked, sentences
from dagclock.book.context.versions import named_versions
from dagclock.book.elements import ancestors, anchor, built_text, fold_title, marked, settled, spans
from dagclock.book.marks import marked_block, marked_words
from dagclock.book.names import lines_with
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.prose import blocks
from dagclock.book.report import Statement
from dagclock.book.signposts import signposts
from dagclock.book.words import MARK
from dagclock.model.release import RELEASES

_HOW = "back it with a {rule}, a {claim}, a {fact} or a {cite}, or mark it as {advice}"
_POINTER = re.compile(r"(?:See |Chapters? \d).*")


def is_teaching(page: Page) -> bool:
    """A chapter, or a page that readers look things up in."""
    is_chapter = any(feature.kind == "goals" for feature in page.report.features)
    return is_chapter or page.path.stem in ("cheat-sheet", "glossary", "recipes")


def _note_advice(page: Page, node: nodes.Element, line: int, name: str) -> None:
    words = " ".join(node.astext().split())
    page.report.statements.append(Statement(page.name, line, name, "advice", words, ""))


class AdviceRole(SphinxRole):
    """Words that say what to do, and state nothing of Airflow. They look like any others."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page, name = current_page(self.env), f"advice-{self.env.new_serialno('advice') + 1}"
        line = page.source.take(self.name, self.text, self.lineno).line
        node = nodes.inline("", "", *spans(self.text.strip()), classes=["advice"])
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


def is_backing(node: nodes.Node) -> bool:
    """A claim that could not be checked counts too, since it fails by itself."""
    if not isinstance(node, nodes.Element):
        return False
    return "evidence" in node or not {"claim", "rule", "cite", "advice"}.isdisjoint(node["classes"])


def _text(node: nodes.Node) -> str:
    """With a mark for whatever backs a sentence."""
    if is_backing(node):
        return MARK + "." * node.astext().rstrip().endswith(".")
    if isinstance(node, nodes.literal):
        return f"`{node.astext()}`"
    if isinstance(node, nodes.Text):
        return re.sub(r"\s+", " ", node.astext())
    return "".join(map(_text, node.children))


def _is_summary(node: nodes.Element) -> bool:
    return isinstance(node, nodes.section) and node[0].astext() == "Summary"


def _is_backed(part: nodes.Element) -> bool:
    return any(map(is_backing, chain(ancestors(part), part.findall(nodes.Element))))


def _says_absolute(block: nodes.Element, sentence: str) -> str:
    """A link repeats the section that it leads to, so skip it."""
    if not generalities.has_absolute(sentence):
        return ""
    links = [_text(one) for one in block.findall(nodes.Element) if "ref" in one.tagname]
    for link in links:
        sentence = sentence.replace(link, "")
    return generalities.absolute(sentence)


def _says_what_airflow_does(block: nodes.Element, sentence: str) -> str:
    subject = generalities.subject(sentence)
    return subject if subject and not _sets_the_stage(block) else ""


def _sets_the_stage(block: nodes.Element) -> bool:
    """Whether its versions are checked against what it leads to: a cell, an answer or a column."""
    around = [block, *ancestors(block)]
    if any(isinstance(one, marked_block | built_text | nodes.thead) for one in around):
        return True
    if any({"quiz-question", "sd-tab-label"} & set(one["classes"]) for one in around):
        return True
    if isinstance(block, nodes.term | nodes.title | nodes.rubric | fold_title):
        return True
    if "exercise" in block.parent["classes"]:
        return True
    after = block.next_node(nodes.Element, descend=False, siblings=True)
    return after is not None and after.get("nb_element") == "cell_code"


def _unbacked_version(page: Page, block: nodes.Element, sentence: str) -> str:
    """Each version that a sentence names needs a check, or a name that only that version has."""
    named = asserted(masked(sentence), named_versions)
    owed = {one.meaning.lines: one.words for one in named if one.meaning.releases <= set(RELEASES)}
    for code in re.findall(r"`([^`]+)`", sentence) if owed else ():
        owed.pop(frozenset(lines_with(code)), None)
    if len(owed) <= sentence.count(MARK) or _sets_the_stage(block):
        return ""
    checked = [*map(_text, block.findall(marked_words)), *(one.words for one in signposts(page))]
    return "" if any(words in sentence for words in checked) else list(owed.values())[-1]


def _unbacked_sentences(page: Page, doctree: nodes.document) -> Iterator[LineFault]:
    for block in blocks(doctree):
        around = list(ancestors(block))
        if any(map(is_backing, around)) or any("goals" in one["classes"] for one in around):
            continue
        is_heading = isinstance(block, nodes.title | nodes.term)
        if is_heading and _is_backed(block.parent):
            continue
        is_point = not is_heading and not any("quiz" in one["classes"] for one in around)
        text, in_summary = _text(block), is_point and any(map(_is_summary, around))
        is_definition = page.path.stem == "glossary" and isinstance(block.parent, nodes.definition)
        for sentence in (text[one].strip() for one in sentences(text)):
            if word := _unbacked_version(page, block, sentence):
                what = f'what this says of "{word}"'
            elif MARK in sentence or not re.search(r"\w", sentence):
                continue
            elif word := _says_absolute(block, sentence):
                what = f'this "{word}"'
            elif is_point and not in_summary and (word := _says_what_airflow_does(block, sentence)):
                what = f'what this says of "{word}"'
            elif is_definition and not _POINTER.fullmatch(sentence):
                what = f'the definition "{sentence}"'
            elif in_summary:
                what = f'the summary\'s "{sentence}"'
            else:
                continue
            line = page.source.line_of(word or sentence[:20], get_source_line(block)[1] or 1)
            yield LineFault(line, f"{what} rests on nothing: {_HOW}")


def _unbacked_provisos(doctree: nodes.document) -> Iterator[LineFault]:
    for rule in (one for one in settled(doctree, marked) if "rule" in one.attributes):
        later = "".join(map(_text, rule.parent.children[rule.parent.index(rule) + 1 :]))
        if word := generalities.proviso(later[sentences(later)[0]]):
            how = "take it into those words, or mark it as {advice}"
            yield LineFault(rule.line or 1, f'"{word}" goes on from "{rule["words"]}": {how}')


def _unbacked_rows(page: Page, doctree: nodes.document) -> Iterator[LineFault]:
    for row in settled(doctree, nodes.row):
        if isinstance(row.parent, nodes.tbody) and not _is_backed(row):
            words = row[0].astext()
            line = page.source.line_of(words[:20], get_source_line(row)[1] or 1)
            yield LineFault(line, f'the row "{words}" rests on nothing: {_HOW}')


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    problems: list[LineFault] = []
    if is_teaching(page):
        problems += chain(_unbacked_sentences(page, doctree), _unbacked_provisos(doctree))
    problems += _unbacked_rows(page, doctree) if page.path.stem == "cheat-sheet" else ()
    for problem in problems:
        page.fail(*problem)


def setup(app: Sphinx) -> None:
    app.add_role("advice", AdviceRole())
    app.add_directive("advice", AdviceBlock)
    app.connect("doctree-read", _check, priority=INSPECT)
