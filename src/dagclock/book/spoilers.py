"""Nothing in view may answer a question before the reader picks.

`quiz.js` veils what follows a question. This looks at what it leaves in view.
"""

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx.application import Sphinx

from dagclock.book.cells import ShownCell
from dagclock.book.context.evidence import Evidence, kept_evidence
from dagclock.book.context.outputs import shown_cells
from dagclock.book.elements import ancestors, fold, marked, settled
from dagclock.book.page import INSPECT, current_page
from dagclock.model.run import Run
from dagclock.views.figure import Timeline
from dagclock.views.table import Runs

_LITTLE_WORDS = re.compile(
    r"an?|the|and|or|of|to|in|on|at|for|with|is|are|it|its|that|can|does|airflow|dag|runs?"
)


def _section_of(node: nodes.Element) -> nodes.Element:
    while not isinstance(node, nodes.section | nodes.document):
        node = node.parent
    return node


def _runs_shown(cell: ShownCell) -> list[Run]:
    if isinstance(cell.result, Timeline):
        return [run for lane in cell.result.lanes for run in lane.runs]
    return cell.result if isinstance(cell.result, Runs) else []


def _is_folded(node: nodes.Element) -> bool:
    return any(
        isinstance(one, fold) or "sd-dropdown" in one["classes"] or "opened" in one
        for one in ancestors(node)
    )


def _shown_above(
    quiz: nodes.Element, key: Evidence, kept: list[Evidence], cells: list[ShownCell]
) -> Iterator[str]:
    section = _section_of(quiz)
    for node in section.findall(nodes.Element):
        if "quiz-options" in node["classes"] and node.parent is quiz:
            return
        if isinstance(node, marked) and "claim" in node and not _is_folded(node):
            other = kept[node["evidence"]] if "evidence" in node else None
            # The question may give one part of an instant, and ask for another.
            is_part = other and other.line >= (quiz.line or 0) and other.words != key.words
            if (
                other
                and not is_part
                and (other.expression, other.value) == (key.expression, key.value)
            ):
                yield f'the claim "{other.words}" on line {other.line}'
        if node.get("nb_element") == "cell_code_output" and key.runs:
            cell = next((one for one in cells if one.line == node.parent.line), None)
            shown = _runs_shown(cell) if cell else []
            if all(run in shown for run in key.runs):
                yield f"the output of the cell on line {node.parent.line}"


def _headings_in_view(quiz: nodes.Element) -> Iterator[nodes.Node]:
    """That of its section, and the first one after what is veiled."""
    section = _section_of(quiz)
    if isinstance(section, nodes.section):
        yield section[0]
    own = quiz
    while own.parent is not section:
        own = own.parent
    ends_section = not any(one.astext().strip() for one in section[section.index(own) + 1 :])
    following = list(section.findall(nodes.section, include_self=False, descend=False, ascend=True))
    if ends_section and following and following[0].parent is section.parent:
        following = following[1:]
    yield from (one[0] for one in following[:1])


def _telling_words(text: str) -> set[str]:
    words = re.findall(r"[a-z_]+|\d[\d:]*", text.lower())
    return {word.removesuffix("s") for word in words if not _LITTLE_WORDS.fullmatch(word)}


def _part(quiz: nodes.Element, kind: str) -> str:
    return " ".join(one.astext() for one in quiz.findall(nodes.container) if kind in one["classes"])


def _told_by_headings(quiz: nodes.Element, key: Evidence) -> Iterator[str]:
    """A heading gives it away if it holds the right option, or is mostly the reason for it."""
    asked = _telling_words(_part(quiz, "quiz-question"))
    option, reason = _telling_words(key.words) - asked, _telling_words(_part(quiz, "right")) - asked
    for heading in _headings_in_view(quiz):
        words = _telling_words(heading.astext())
        shared = words & (option | reason)
        if (len(option) > 1 and option <= words) or len(shared) >= max(2, 0.6 * len(words)):
            yield f'the heading "{heading.astext()}"'


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page, kept = current_page(app.env), kept_evidence(app.env)
    for quiz in (one for one in settled(doctree, nodes.container) if "quiz" in one["classes"]):
        keys = (one for one in quiz.findall(marked) if "is_key" in one and "evidence" in one)
        for key in (kept[one["evidence"]] for one in keys):
            above = _shown_above(quiz, key, kept, shown_cells(app.env))
            for spoiler in (*above, *_told_by_headings(quiz, key)):
                page.fail(
                    key.line,
                    f"{spoiler} gives this answer away: move it below the question, in the same "
                    "section, where it is veiled until the reader picks",
                )


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
    app.add_css_file("quiz.css")
    app.add_js_file("quiz.js", loading_method="defer")
