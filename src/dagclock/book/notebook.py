"""Each page with cells, as a notebook to download: it runs, and holds the files it needs."""

import json
import re
import sys
from itertools import count
from pathlib import Path
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from dagclock.book.cells import KERNEL, cells_of
from dagclock.book.plain import Plain
from dagclock.book.whereabouts import how_to_install

SETUP_TAG = "setup"
_PREFACE = """\
This notebook needs the `dagclock` package{others}. {how}

Its first cells move to a new temporary folder, and write the files that the chapter uses."""
_IMPORTED = re.compile(r"^\s*(?:from (\w+)[\w.]* import |import (\w+))", re.MULTILINE)
# What dagclock brings along, or stands in for.
_PROVIDED = {"dagclock", "airflow", "click", "dateutil", "pendulum", "time_machine", "IPython"}
_MOVE = """\
import os
import tempfile

os.chdir(tempfile.mkdtemp())
for folder in {folders}:
    os.makedirs(folder)"""


def as_notebook(env: BuildEnvironment, page: str) -> dict[str, Any]:
    path = Path(env.doc2path(page))
    written = cells_of(env, page)
    plain = Plain(env, page)
    code = "\n".join(cell.source for cell in written if cell.cell_type == "code")
    cells = _setup_cells(path.parent, code)
    counts = count(1)
    for cell in written:
        if cell.cell_type == "code":
            code_cell = _code(cell.source, cell.metadata.get("tags", []))
            cells.append(code_cell | _as_run(next(counts), cell.outputs))
        elif text := plain.markdown(cell.source):
            cells.append(_markdown(text))
    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": KERNEL},
        "cells": [{"id": f"cell-{index}", **cell} for index, cell in enumerate(cells)],
    }


def _files_named(folder: Path, code: str) -> list[Path]:
    """By the code, or by a test file that it names. Paths are from `folder`."""
    # By the bare name, so that a path put together by the code is found too.
    words = set(re.findall(r"[\w-]+", code))
    files = [file for file in folder.glob("*/*.*") if file.suffix in (".py", ".json")]
    for test in (file for file in files if file.stem in words and file.parent.name == "tests"):
        words.update(re.findall(r"[\w-]+", test.read_text("utf-8-sig")))
    return sorted(file.relative_to(folder) for file in files if file.stem in words)


def _setup_cells(folder: Path, code: str) -> list[dict[str, Any]]:
    files = _files_named(folder, code)
    folders = sorted({file.parent.as_posix() for file in files})
    sources = [_MOVE.format(folders=folders)] + [
        f"%%writefile {file.as_posix()}\n{(folder / file).read_text('utf-8-sig')}" for file in files
    ]
    # A DAG file is only read, so what it imports is not needed. Plugins and tests are run.
    programs = [folder / file for file in files if file.parent.name in ("plugins", "tests")]
    run = "\n".join([code, *(file.read_text("utf-8-sig") for file in programs)])
    modules = {found[1] or found[2] for found in _IMPORTED.finditer(run)}
    own = {*folders, *(file.stem for file in files)}
    needed = sorted(modules - sys.stdlib_module_names - _PROVIDED - own)
    preface = _PREFACE.format(
        others="".join(f", and `{name}`" for name in needed), how=how_to_install(*needed)
    )
    return [_markdown(preface), *(_code(source, [SETUP_TAG]) for source in sources)]


def _as_run(number: int, outputs: list[NotebookNode]) -> dict[str, Any]:
    numbered = [
        {**output, "execution_count": number} if "execution_count" in output else output
        for output in outputs
    ]
    return {"execution_count": number, "outputs": numbered}


def _markdown(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _code(source: str, tags: list[str]) -> dict[str, Any]:
    hidden = bool({SETUP_TAG, "remove-cell", "remove-input", "hide-input"}.intersection(tags))
    return {
        "cell_type": "code",
        "metadata": {"tags": tags, "jupyter": {"source_hidden": hidden}},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def _offer_download(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if doctree is None or not cells_of(app.env, page):
        return
    context["ipynb_source"] = f"{page}.ipynb"  # The theme adds a button for it.
    file = Path(app.outdir, "_sources", context["ipynb_source"])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(as_notebook(app.env, page), indent=1))


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", _offer_download, priority=400)
