import subprocess
import sys
from pathlib import Path

import pytest

from dagclock.book import cells
from tests.book.books import FALSE, OPENING, TRUE, cell


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ('airflow.deploy("dags/gone.py")', "dags/gone.py"),
        ("raise SystemExit(0)", "SystemExit"),
        ("for for", "SyntaxError"),
    ],
)
def test_a_cell_that_raises_is_named_by_its_line(book, code, message):
    book.chapter(cell(f"fine = 1\n{code}", "hide-input")).assert_fails((code, message))


def test_a_failed_cell_hides_only_the_claims_that_depend_on_it(book):
    book.chapter(
        cell("1 / 0\nlater = airflow.runs") + "{claim}`two <len(later)>`\n" + cell("later") + FALSE
    ).assert_fails(("1 / 0", "ZeroDivisionError"), ("Jan 3", "false claim"))


def test_a_value_that_cannot_be_shown_fails(book):
    code = "class Figure:\n    def _repr_html_(self):\n        return 1 / 0\nFigure()"
    book.chapter(cell(code)).assert_fails(("Figure()", "ZeroDivisionError"))


@pytest.mark.parametrize(
    "code",
    ["while True: pass", "import time; time.sleep(999)", "while True: print('again')"],
)
def test_a_cell_that_never_ends_is_stopped_and_named(book, code):
    book.edit("_config.yml", "timeout: 30", "timeout: 1")
    book.page("one", "# One\n" + cell(code)).assert_fails((code, "stopped after 1 s"))


def test_time_between_cells_is_not_counted():
    code = """if True:
        import time
        from dagclock.book import time_limit
        time_limit._GRACE = 0.5
        with time_limit.TimeLimit(0.1).counting():
            pass
        time.sleep(1)
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_listing_fails(book):
    book.chapter("```{literalinclude} dags/gone.py\n```\n").assert_fails(("gone.py", "not found"))


def test_a_nested_cell_fails(book):
    book.chapter(f":::{{note}}\n{cell('1')}:::\n").assert_fails(("code-cell", "unexpected"))


def test_a_page_that_cannot_be_split_into_cells_fails(book):
    book.chapter(TRUE + "\n```{code-cell}\n:tags: [\n1\n```\n")
    book.assert_fails(("code-cell", "cannot split the page"))


def test_a_cell_that_imports_sys_leaves_the_terminal_alone(book):
    streams = sys.stdout, sys.stderr
    book.chapter(cell("import sys")).assert_fails()
    assert (sys.stdout, sys.stderr) == streams


def test_chapters_share_nothing(book):
    book.chapter(
        cell("""
            import builtins, os, dagclock
            os.environ["LEAK"] = builtins.leak = dagclock.leak = "leak"
            Airflow.unpause = None
            os.chdir("dags")
        """)
    )
    look = "import os, dagclock\nassert 'LEAK' not in os.environ and not hasattr(dagclock, 'leak')"
    before = Path.cwd()
    book.page("two", "# Two\n\n" + TRUE + cell("leak") + cell(look))
    book.page("zed", OPENING + TRUE)
    book.assert_fails(("Jan 2", "name 'first' is not defined"), ("leak", "NameError"))
    assert Path.cwd() == before


def test_tags_decide_what_is_shown_and_every_cell_runs(book):
    report = book.chapter(
        cell("unseen = len(airflow.runs)", "remove-cell")
        + cell("folded = unseen + 1", "hide-cell")
        + cell("print('<b>' + 'printed')", "hide-input")
        + cell("int('x')", "raises-exception")
        + "{claim}`four <folded>`"
    ).build()
    assert report.failures == []
    page = book.html()
    assert page.count(">unseen<") == 1
    assert page.count('<details class="admonition hide') == 2
    assert "&lt;b&gt;printed" in page
    assert "invalid literal" in page


def test_a_cell_that_should_raise_must(book):
    book.chapter(cell("fine = 1", "raises-exception")).assert_fails(("fine", "raised nothing"))


def test_another_extension_can_add_below_a_cell(book, monkeypatch):
    def add_link(app, shown):
        versions = [made.airflow.release.major for made in shown.simulations]
        remark = f"<!-- [{len(shown.result)} {versions}] -->"
        shown.below.append(cells.nodes.raw("", remark, format="html"))

    setup = cells.setup
    monkeypatch.setattr(
        cells, "setup", lambda app: (setup(app), app.connect(cells.CELL_EVENT, add_link))
    )
    book.chapter(cell("[first]") + cell("'hidden'", "remove-cell") + cell("'none'")).build()
    page = book.html()
    assert page.index("</table>") < page.index("[3 [2]]") < page.index("[1 [2]]")
    assert "[4 []]" in page
    assert "[6 " not in page
