"""A cell must run on every release. Where its output differs, the page shows that one as well."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from operator import methodcaller

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx

from dagclock.book.checks import Check, LineFault, Result
from dagclock.book.elements import built_text, folded
from dagclock.book.marks import marked_block
from dagclock.book.page import JUDGE, Page
from dagclock.book.release_words import as_words, in_order
from dagclock.book.reruns import lineup, newest_of
from dagclock.book.session import CellRun, Session
from dagclock.model.release import RELEASES, Release

_PLACE = "other-outputs"
_UNSEEN = {"remove-cell", "remove-output", "hide-cell"}
_RELEASE_NAME = re.compile(r"(?<=Airflow )\d+\.\d+(\.\d+)?")


@dataclass
class CellRerun:
    result: Result
    outputs: list[NotebookNode] | None = None  # Only if they differ from those of the first run.


def _gist(outputs: list[NotebookNode]) -> str:
    """An answer that differs only in naming its release is the same answer."""
    return _RELEASE_NAME.sub("", "".join(map(_text, outputs)))


def _text(output: NotebookNode) -> str:
    if output.output_type == "error":
        return "\n".join(output.traceback)
    return str(output.text if output.output_type == "stream" else output.data["text/plain"])


def _result(run: CellRun) -> Result:
    releases = frozenset(made.airflow.release.name for made in run.simulations)
    if run.failure:
        return Result([LineFault(run.failure.line, f"this cell failed: {run.failure}")], releases)
    return Result([], releases, spoilt=run.spoilt)


def _rerun(
    session: Session, source: str, line: int, should_raise: bool, usual: str | None
) -> CellRerun:
    run = session.run(source, line, should_raise=should_raise)
    if usual is None or run.failure or _gist(run.outputs) == usual:
        return CellRerun(_result(run))
    session.dress(run, line)
    return CellRerun(_result(run), run.outputs)


def check_elsewhere(
    page: Page, source: str, line: int, tags: list[str], run: CellRun
) -> built_text:
    """Follow the first run of a cell with its reruns. Returns the place for their outputs."""
    usual = None if _UNSEEN.intersection(tags) else _gist(run.outputs)
    should_raise = "raises-exception" in tags
    reruns = page.rerun(
        partial(_rerun, source=source, line=line, should_raise=should_raise, usual=usual),
        otherwise=methodcaller("run", source, line, only=run.shared),
    )
    # A failure of the first run is reported on the spot.
    first = CellRerun(Result(spoilt=True) if run.failure else _result(run))
    place = built_text(classes=[_PLACE])

    def show_differences(runs: list[str]) -> None:
        def outputs_of(name: str) -> list[NotebookNode]:
            differing = reruns.get(name, first).outputs
            return run.outputs if differing is None else differing

        alike = defaultdict(list)
        for name in runs:
            alike[_gist(outputs_of(name))].append(name)
        shown = outputs_of(newest_of(runs))
        if shown is not run.outputs:  # The section is for older releases.
            _replace_output(place, shown)
        del alike[_gist(shown)]
        for names in alike.values():
            above = lineup(newest_of(runs))[RELEASES[names[-1]].major]
            place.append(_fold(above, names, outputs_of(names[-1])))

    page.checks.append(
        Check("cell", place, line, lambda name: reruns.get(name, first).result, show_differences)
    )
    return place


def _as_nodes(outputs: list[NotebookNode]) -> list[nodes.Node]:
    shown: list[nodes.Node] = []
    for output in outputs:
        if html := output.get("data", {}).get("text/html"):
            shown.append(nodes.raw("", html, format="html", classes=["output", "text_html"]))
        elif (text := _text(output)).strip():
            shown.append(nodes.literal_block(text, text, language="none", classes=["output"]))
    return shown or [nodes.paragraph("", "There is no output.")]


def _is(node: nodes.Node, part_of_notebook: str) -> bool:
    return isinstance(node, nodes.Element) and node.get("nb_element") == part_of_notebook


def _replace_output(place: built_text, outputs: list[NotebookNode]) -> None:
    before = place.parent.children[: place.parent.index(place)]
    cell = [node for node in before if _is(node, "cell_code")][-1]
    assert isinstance(cell, nodes.Element)
    cell.children = [part for part in cell.children if not _is(part, "cell_code_output")]
    cell += built_text("", *_as_nodes(outputs), classes=["cell_output"])


def _fold(above: Release, releases: list[str], outputs: list[NotebookNode]) -> marked_block:
    title = f"That was {above}. On {as_words(releases)}, the output differs"
    fold = folded(title, *_as_nodes(outputs), kind="other-output")
    return marked_block("", fold, classes=["release-output"], releases=in_order(releases))


def _remove_empty_places(app: Sphinx, doctree: nodes.document) -> None:
    for place in list(doctree.findall(built_text)):
        if _PLACE in place["classes"] and not place.children:
            place.parent.remove(place)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _remove_empty_places, priority=JUDGE + 10)
