"""Where a build takes a quicker way than its libraries do, the result is theirs."""

import subprocess
import sys
from contextlib import nullcontext

import pytest
from docutils import nodes
from docutils.core import publish_doctree

from dagclock.book import application, sidebar, walking
from tests.book.books import DAG, TRUE

PARTS = """\
format: jb-book
root: book/index
parts:
- caption: First
  chapters: [{file: book/a}, {file: book/b}]
- caption: Second
  chapters: [{file: book/c}, {file: book/deeper/d}]
"""
NESTED = PARTS.replace("}, {file: book/b}]", ", sections: [{file: book/b}]}]")


@pytest.mark.parametrize("contents", [PARTS, NESTED], ids=["flat", "nested"])
def test_the_sidebar_is_the_themes(book, monkeypatch, contents):
    def built():
        assert not book.build().failures
        return [book.html(page) for page in pages]

    pages = ("index", "a", "b", "c", "deeper/d")
    for page in pages:
        book.write(f"book/{page}.md", f"# Page {page}\n\n## A section\n")
    book.write("_toc.yml", contents)
    ours, asked = built(), []
    monkeypatch.setattr(sidebar, "_with_own_entry", lambda plain, file: asked.append(file))
    assert built() == ours
    assert "d.html" in asked


def test_the_page_is_the_same_when_no_work_is_spared(book, monkeypatch):
    marks = [
        '"a"',
        "it's",
        "*a*'s",
        "a -- b",
        "a --- b",
        "so...",
        "so. . .",
        r"\"a",
        "`'a'`",
        "plain",
    ]
    book.chapter(TRUE + "".join(f"\n{mark}\n\n- {mark}\n" for mark in marks))
    assert not book.build().failures
    ours = book.html()
    assert "\u201ca\u201d" in ours
    monkeypatch.setattr(application, "work_spared", nullcontext)
    assert not book.build().failures
    assert book.html() == ours


@pytest.mark.parametrize("condition", [None, nodes.Text, nodes.Body, lambda node: len(node) == 1])
def test_a_walk_finds_what_docutils_does(condition):
    tree = publish_doctree("Title\n=====\n\n- *one* and ``two``\n\n  - three\n\nFour.")
    found = list(map(id, walking.findall(tree, condition)))
    assert found and found == list(map(id, tree.findall(condition)))


def test_the_rules_can_start_before_sphinx_is_loaded_and_no_kernel_is():
    code = """if True:
        import sys, dagclock.book.rules.trials
        assert "sphinx" not in sys.modules
        import dagclock.book.application, dagclock.book.extension, myst_nb.sphinx_ext
        assert not {"sqlalchemy", "zmq"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_diff_does_not_tell_where_the_book_was_built(book):
    book.write("book/dags/new.py", DAG.replace("@daily", "@hourly"))
    book.page("one", "# One\n\n```{literalinclude} dags/new.py\n:diff: dags/daily_sales.py\n```\n")
    assert not book.build().failures
    assert "--- dags/daily_sales.py" in book.html()
    assert str(book.source) not in book.html()
