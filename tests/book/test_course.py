"""The real book."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from myst_nb.core.utils import coalesce_streams
from nbclient import NotebookClient

from dagclock.book import build_book, check_book
from dagclock.book.cells import split_cells
from dagclock.book.notebook import SETUP_TAG
from dagclock.book.quiz import split_quiz
from dagclock.book.session import Session
from dagclock.book.source import ROLE, split_role
from dagclock.book.words.vocabulary import MONTHS, WEEKDAYS
from dagclock.chapters import CHAPTERS
from tests.book.books import ROOT, cell

pytestmark = pytest.mark.xdist_group("course")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def report(site):
    report = build_book(ROOT, site)
    assert [str(failure) for failure in report.failures] == []
    return report


NAMES = [MONTHS, WEEKDAYS, [name[:3] for name in MONTHS], [name[:3] for name in WEEKDAYS]]
NUMBERS = re.findall(r"\w+", "one two three four five six seven eight nine ten eleven twelve")
NEXT = {old: new for all in (*NAMES, NUMBERS) for old, new in zip(all, all[1:] + all, strict=False)}
NEXT |= {"midnight": "noon", "noon": "midnight", "no": "one", "a": "two", "an": "two"}
NEXT |= {"once": "twice", "twice": "once", "none": "one"}


def altered(words):
    """Words that still read well and say something else: the last figure, moved on by one."""
    for part in reversed(list(re.finditer(r"\d+|[A-Za-z]+", words))):
        if part[0].isdigit():
            new = str(int(part[0]) + 1).zfill(len(part[0]))
        elif not (new := NEXT.get(part[0]) or NEXT.get(part[0].lower())):
            continue
        return words[: part.start()] + new + words[part.end() :]
    return f"other {words}"


def alter_page(text, claims):
    """The page with the words of these claims altered, on the same lines."""
    waiting = Counter((claim.line, claim.words) for claim in claims)

    def take(line, words):
        found = waiting[line, words] > 0
        waiting[line, words] -= found
        return found

    def alter_role(role):
        words, _ = split_role(re.sub(r"\n[ >]*", " ", role["text"] or "")) or ("", "")
        if not take(text.count("\n", 0, role.start()) + 1, words):
            return role[0]
        written, rest = re.split(r"(?=\s<)", role["text"], maxsplit=1)
        return role[0].replace(role["text"], f" {altered(written.strip())}{rest}")

    lines = ROLE.sub(alter_role, text).split("\n")
    for option in split_quiz(lines)[1]:
        words, _ = split_role(option.text) or (option.text, "")
        if take(option.offset + 1, words):
            lines[option.offset] = lines[option.offset].replace(words, altered(words), 1)
    assert not +waiting
    return "\n".join(lines)


def test_every_value_claim_is_rejected_once_its_words_are_altered(report, tmp_path):
    shutil.copytree(ROOT / "book", tmp_path / "book")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, tmp_path)
    claims = [claim for claim in report.claims if not claim.is_boolean]
    for page in report.pages:
        file = tmp_path / f"{page}.md"
        file.write_text(alter_page(file.read_text(), [c for c in claims if c.page == page]))

    after = check_book(tmp_path)

    blamed = {(failure.file, failure.line) for failure in after.failures}
    assert [claim for claim in claims if (f"{claim.page}.md", claim.line) not in blamed] == []
    # A quiz whose key has been altered records no claim, and none that still holds is new.
    assert [claim for claim in after.claims if not claim.is_boolean] == []


def test_claims_on_booleans_are_under_a_quarter(report):
    assert 4 * sum(claim.is_boolean for claim in report.claims) < len(report.claims)


def test_each_chapter_has_its_heading_goals_questions_and_an_exercise(report):
    for number, (name, title) in CHAPTERS.items():
        if (page := f"book/{name}") in report.pages:
            has = Counter(feature.kind for feature in report.features if feature.page == page)
            assert has["goals"] == 1, page
            assert has["quiz"] >= 2 or number in (10, 14), page
            assert has["exercise"] >= 1, page
            assert f"# {number}. {title}" in (ROOT / f"{page}.md").read_text().splitlines()


def test_the_site_loads_nothing_from_another_host(report, site):
    fetched = re.compile(r'<(?:script|img|iframe|link)\b[^>]*\b(?:src|href)="(?:https?:)?//[^"]*')
    assert [url for page in site.rglob("*.html") for url in fetched.findall(page.read_text())] == []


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


def test_every_kind_of_output_is_a_real_kernels(book, kernel):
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
