"""The real book's downloads, and our way of running cells, against a real kernel."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from myst_nb.core.utils import coalesce_streams
from nbclient import NotebookClient

from dagclock.book.cells import split_cells
from dagclock.book.notebook import SETUP_TAG
from dagclock.book.session import Session
from tests.book.books import ROOT, Book, cell

pytestmark = pytest.mark.xdist_group("course")


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel(kernel_name="python3")
    client.stop_channels()
    yield manager
    manager.shutdown_kernel(now=True)


def shown(outputs):
    return [
        (output.output_type, output.get("data") or output.get("text") or output.get("evalue"))
        for output in coalesce_streams(outputs)
    ]


def assert_runs_as_in_the_book(download, page, kernel):
    notebook = nbformat.read(download, as_version=4)
    nbformat.validate(notebook)
    carried = {c.id: shown(c.outputs) for c in notebook.cells if c.cell_type == "code"}
    notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f", metadata={"tags": [SETUP_TAG]}))
    client = NotebookClient(notebook, km=kernel)
    client.execute()
    client.kc.stop_channels()
    code = [c for c in notebook.cells if c.cell_type == "code" and SETUP_TAG not in c.metadata.tags]
    assert [c.source for c in code] == [
        c.source for c in split_cells(page.read_text()).cells if c.cell_type == "code"
    ]
    session = Session(page, seconds=30)
    for one in code:
        run = session.run(one.source, 1, should_raise="raises-exception" in one.metadata.tags)
        assert shown(run.outputs) == shown(one.outputs), f"{page}: {one.source}"
        assert carried[one.id] == shown(one.outputs)
    session.close()


def test_each_download_runs_in_a_real_kernel_with_the_books_outputs(report, site, kernel):
    with_cells = {p for p in report.pages if "```{code-cell}" in (ROOT / f"{p}.md").read_text()}
    for page in sorted(with_cells):
        download = site / "_sources" / f"{page}.ipynb"
        assert f'_sources/{page}.ipynb"' in (site / f"{page}.html").read_text()
        cells = json.loads(download.read_text())["cells"]
        prose = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
        assert re.findall(r"\{[\w-]+\}`.*|.*(?:```|:::)\{.*", prose) == []
        assert_runs_as_in_the_book(download, ROOT / f"{page}.md", kernel)


def test_every_kind_of_output_is_a_real_kernels(tmp_path, kernel):
    book = Book(tmp_path)
    cells = [
        "print('out')\nprint('more', end='')\n{'long': list(range(40)), 'set': {3, 1}}",
        "first;",
        "first  # A comment;",
        "first;  # A comment",
        "if first:\n    first",
        "display(airflow.runs, 'text')\nprint('after')",
        "from IPython.display import HTML, display\ndisplay(HTML('<i>x</i>'))",
        "import sys\nprint('err', file=sys.stderr)",
    ]
    book.chapter("".join(map(cell, cells)) + cell("int('x')", "raises-exception"))
    assert book.build().failures == []
    download = book.site / "_sources" / "book" / "one.ipynb"
    assert_runs_as_in_the_book(download, Path(book.source, "book", "one.md"), kernel)
