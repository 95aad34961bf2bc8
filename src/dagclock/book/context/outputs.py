"""The words that go with a cell: its lead-in, its figure's labels, and what Airflow refused."""

import ast
import re
from collections.abc import Iterator

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from dagclock.book.cells import CELL_EVENT, ShownCell
from dagclock.book.context import arguments, versions
from dagclock.book.context.evidence import Evidence, gather, is_harmless, kept_evidence, resting_on
from dagclock.book.context.setting import Frame, Reach, Setting, asserted, sentences
from dagclock.book.context.surroundings import text_of
from dagclock.book.dataflow import Provenance
from dagclock.book.elements import fold_title, settled
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.session import CodeFailed, Spoilt
from dagclock.book.words import MARK, figures, is_code
from dagclock.book.words.versions import major


def shown_cells(env: BuildEnvironment) -> list[ShownCell]:
    """Of the page that is being read."""
    cells: list[ShownCell] = env.temp_data.setdefault("dagclock_shown_cells", [])
    return cells


def _labels(source: str) -> Iterator[tuple[str, ast.expr]]:
    """Each label that the cell gives to a figure's lane or a table's column, and what it labels."""
    has_labels = "labels" in source or "side_by_side" in source
    for call in ast.walk(ast.parse(source)) if has_labels else ():
        match call:
            case ast.Call(ast.Name("timeline"), things, keywords):
                given = next((word.value for word in keywords if word.arg == "labels"), None)
                pairs = list(zip(getattr(given, "elts", []), things, strict=False))
            case ast.Call(ast.Name("side_by_side"), [ast.Dict(keys, things), *_]):
                pairs = list(zip(keys, things, strict=True))
            case _:
                continue
        for label, thing in pairs:
            if isinstance(label, ast.Constant):
                yield str(label.value), thing


def _check_labels(page: Page, cell: ShownCell) -> None:
    for label, thing in _labels(cell.source):
        line, expression = cell.line + thing.lineno - 1, ast.unparse(thing)
        text = f"`{label}`" if arguments.named_schedules(f"`{label}`") else label
        for kind, words, _ in figures(text) if text == label and not is_code(label) else ():
            page.fail(line, f'the {kind} "{words}" in a label is not checked: work it out')
        if not is_harmless(thing):
            continue
        try:
            value, origin = page.session.evaluate(expression, line)
        except (CodeFailed, Spoilt):
            continue
        evidence = gather(page.session, "", expression, line, value, origin)
        setting = Setting(MARK, 0, (Frame(Reach.LABEL, text),))
        for check in (versions, arguments):
            for objection in check.objections(setting, evidence):
                page.fail(line, f"`{expression}` {objection}")


def _played(env: BuildEnvironment) -> dict[int, Evidence]:
    """What each cell played, by its line. It is noted at once, since later cells change it."""
    played: dict[int, Evidence] = env.temp_data.setdefault("dagclock_played", {})
    return played


def _after_cell(app: Sphinx, cell: ShownCell) -> None:
    _check_labels(current_page(app.env), cell)
    shown_cells(app.env).append(cell)
    if cell.simulations:
        nothing = Evidence("", "", cell.line, None, Provenance())
        _played(app.env)[cell.line] = resting_on(nothing, [one.airflow for one in cell.simulations])


def _lead_in(cell: nodes.Element) -> list[nodes.paragraph]:
    """The paragraph before a cell, or the exercise whose solution it opens."""
    before = cell.previous_sibling()
    if isinstance(before, fold_title):
        return [one for one in cell.parent.parent.children if isinstance(one, nodes.paragraph)]
    return [before] if isinstance(before, nodes.paragraph) else []


def _check_lead_ins(page: Page, doctree: nodes.document, played: dict[int, Evidence]) -> None:
    """If the words that set up a cell name versions or settings, it must play one of each."""
    for node in settled(doctree, nodes.container):
        evidence = played.get(node.line or 0) if node.get("nb_element") == "cell_code" else None
        if evidence is None or not (paragraphs := _lead_in(node)):
            continue
        whole, line = " ".join(map(text_of, paragraphs)), paragraphs[-1].line or evidence.line
        text = "".join(whole[one] for one in sentences(whole) if MARK not in whole[one])
        lines = set(map(major, evidence.releases))
        named = asserted(text, versions.single_versions)
        if named and not any(said.meaning.lines & lines for said in named):
            page.fail(
                page.source.line_of(named[0].words, line),
                f'"{named[0].words}" leads in to a cell that plays Airflow {min(lines)}',
            )
        setting = Setting(MARK, 0, (Frame(Reach.LABEL, text),))
        for objection in arguments.objections(setting, evidence):
            page.fail(line, f"the cell below {objection}")


def _check_refusals(page: Page, kept: list[Evidence], shown: list[ShownCell]) -> None:
    told = {n for one in kept if "refused" in one.origin.mentions for n in one.origin.simulations}
    printed = [one for c in shown if re.search(r"\.refused\b", c.source) for one in c.simulations]
    for index, simulation in enumerate(page.session.simulations):
        if simulation.airflow.refused and index not in told and simulation not in printed:
            page.fail(
                page.session.lines[index],
                f"this Airflow refused an action ({simulation.airflow.refused[0].reason}), and "
                "the page does not say so: show its `refused`, or make a claim on it",
            )


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page, shown = current_page(app.env), shown_cells(app.env)
    _check_lead_ins(page, doctree, _played(app.env))
    _check_refusals(page, kept_evidence(app.env), shown)


def setup(app: Sphinx) -> None:
    app.connect(CELL_EVENT, _after_cell)
    app.connect("doctree-read", _check, priority=INSPECT)
