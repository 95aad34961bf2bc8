"""Runs each cell at its own place in the page, so that a claim sees the state at its own.

MyST-NB's reader hook ends before any role runs. So the hook runs nothing: it puts a hidden
directive before each cell, which runs it, and MyST-NB then finds the outputs filled in.
"""

import re
from copy import copy, deepcopy
from dataclasses import dataclass, field

from docutils import nodes
from myst_nb.core.read import read_myst_markdown_notebook
from myst_nb.core.utils import coalesce_streams
from myst_parser.config.main import MdParserConfig
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

from dagclock.book.outputs import check_elsewhere
from dagclock.book.page import current_page
from dagclock.book.recording import Recording
from dagclock.book.session import CodeFailed
from dagclock.dagfile import ImportFailed

CELL_EVENT = "dagclock-cell"
_CELLS = "dagclock_cells"
_PLACE = "dagclock_other_outputs"
_OURS = "dagclock"  # In the metadata of a cell that no author wrote.
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# MyST-NB and MyST each add one to the line that `source_map` gives.
_MAP_OFFSET = 2


@dataclass(repr=False)  # Sphinx works out the `repr` of all that an event is given.
class ShownCell:
    """What `CELL_EVENT` hands to its listeners, right after a cell that the page shows."""

    page: str
    line: int
    source: str
    result: object  # The value of the cell's last expression, or None.
    simulations: list[Recording]  # Those it made or read. Later cells may take them further.
    below: list[nodes.Node] = field(default_factory=list)  # Append what goes under the cell.


def split_cells(text: str) -> NotebookNode:
    """A page as Markdown and code cells. `source_map` has the first line of each one's text."""
    config = MdParserConfig(enable_extensions={"colon_fence"})
    notebook: NotebookNode = read_myst_markdown_notebook(text, config, add_source_map=True)
    lines = text.splitlines()
    notebook.metadata.source_map = [
        next((n + 1 for n in range(start, len(lines)) if _opens(cell, lines[n])), start)
        for cell, start in zip(notebook.cells, notebook.metadata.source_map, strict=True)
    ]
    if any(cell.cell_type == "code" for cell in notebook.cells):
        notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    return notebook


def _opens(cell: NotebookNode, line: str) -> bool:
    return bool(cell.source.partition("\n")[0].strip() == line.strip())


def _directive(name: str, argument: object) -> NotebookNode:
    source = f"~~~{{{name}}} {argument}\n~~~"
    return NotebookNode(cell_type="markdown", metadata={_OURS: True}, source=source)


def read_page(text: str) -> NotebookNode:
    """The `nb_custom_formats` hook."""
    try:
        notebook = split_cells(text)
    except Exception as error:  # MyST-NB has no one class for what it cannot read.
        notebook = split_cells("# Unreadable")
        notebook.cells.append(_directive("unreadable-page", " ".join(str(error).split())))
        notebook.metadata.source_map.append(1)
    placed: list[tuple[NotebookNode, int]] = []
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        if cell.cell_type == "code":
            run = _directive("run-cell", len(placed) + 1)
            placed += [(run, line), (cell, line), (_directive("after-cell", ""), line)]
        else:
            placed.append((cell, line))
    notebook.cells = [cell for cell, _ in placed]
    for index, cell in enumerate(notebook.cells):
        cell.id = str(index)
    notebook.metadata.source_map = [line - _MAP_OFFSET for _, line in placed]
    return notebook


def cells_of(env: BuildEnvironment, page: str) -> list[NotebookNode]:
    """As written, with the outputs of the newest releases. Empty if the page has no code."""
    cells: list[NotebookNode] = env.metadata[page].get(_CELLS, [])
    return cells


def _dag_file_fault(failure: CodeFailed) -> str:
    """Why Airflow would not import a file, if that is what failed. Its line may vary by cell."""
    error = failure.__cause__
    return error.rejection.reason if isinstance(error, ImportFailed) else ""


class RunCell(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        page = current_page(self.env)
        notebook = self.state.document["nb_renderer"].renderer.nb_client.notebook
        metadata = self.env.metadata[page.name]
        if _CELLS not in metadata:
            metadata[_CELLS] = [copy(one) for one in notebook.cells if _OURS not in one.metadata]
        cell = notebook.cells[int(self.arguments[0])]
        tags = cell.metadata.get("tags", [])
        for prepare in page.before_cell:
            prepare(self.lineno)
        should_raise = "raises-exception" in tags
        run = page.session.run(cell.source, self.lineno, should_raise=should_raise)
        place = check_elsewhere(page, cell.source, self.lineno, tags, run)
        self.env.temp_data[_PLACE] = place
        if run.failure:
            page.fail(
                run.failure.line, f"this cell failed: {run.failure}", _dag_file_fault(run.failure)
            )
            return []
        cell.outputs = run.outputs
        # A copy, since MyST-NB merges streams in place.
        kept = next(one for one in metadata[_CELLS] if one.id == cell.id)
        kept.outputs = coalesce_streams(deepcopy(run.outputs))
        if "remove-cell" not in tags:
            shown = ShownCell(page.name, self.lineno, cell.source, run.result, run.simulations)
            self.env.temp_data[CELL_EVENT] = shown
        return []


class AfterCell(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        shown: ShownCell | None = self.env.temp_data.pop(CELL_EVENT, None)
        place: nodes.Node = self.env.temp_data.pop(_PLACE)
        if shown is None:
            return [place]
        self.env.events.emit(CELL_EVENT, shown)
        return [*shown.below, place]


class UnreadablePage(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        page, cause = current_page(self.env), " ".join(self.content)
        line = re.search(r"\bline (\d+)", cause)
        page.fail(int(line[1]) if line else 1, f"cannot split the page into cells: {cause}")
        page.source.mentions.clear()
        return []


def _configure(app: Sphinx, config: Config) -> None:
    config.nb_execution_mode = "off"
    config.nb_merge_streams = True
    config.nb_custom_formats = {".md": [f"{__name__}.read_page", {}]}
    config.nb_mime_priority_overrides = [
        *config.nb_mime_priority_overrides,
        ("dummy", "text/plain", 10),
    ]


def _refuse_stored_outputs(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    if page.path.suffix == ".ipynb":
        page.fail(None, "the cells of an .ipynb page are not run; write it as MyST Markdown")


def setup(app: Sphinx) -> None:
    app.add_event(CELL_EVENT)
    app.add_directive("run-cell", RunCell)
    app.add_directive("after-cell", AfterCell)
    app.add_directive("unreadable-page", UnreadablePage)
    app.connect("config-inited", _configure, priority=400)
    app.connect("doctree-read", _refuse_stored_outputs)
