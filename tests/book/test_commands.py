import os
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from dagclock.cli import book_extra, main
from tests.book.books import BIN, FALSE, ROOT, TRUE, cell


def run(book, *command, **environment):
    return subprocess.run(
        [BIN / command[0], *command[1:]],
        cwd=book.source,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def dagclock(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def snapshot(site):
    return {file: file.read_bytes() for file in site.rglob("*") if file.is_file()}


def test_jupyter_book_fails_each_time_and_keeps_the_last_good_site(book, tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "library")

    def jupyter_book():
        return run(book, "jupyter-book", "build", ".", PYTHONPATH=str(tmp_path / "library"))

    def assert_red(message):
        result = jupyter_book()
        assert result.returncode == 1
        assert message in result.stderr
        assert "Traceback" not in result.stdout + result.stderr
        assert snapshot(book.site) == good

    book.chapter(TRUE)
    assert jupyter_book().returncode == 0
    assert "book/index.html" in (book.site / "index.html").read_text()
    good = snapshot(book.site)

    # Nothing but the library changes, and nothing is cleaned.
    versions = tmp_path / "library" / "dagclock" / "model" / "release.py"
    sound = versions.read_text()
    versions.write_text(
        sound.replace("cron_data_intervals: bool = True", "cron_data_intervals: bool = False")
    )
    for _ in range(2):
        assert_red('book/one.md:13: false claim: the page says "Jan 2"')
    versions.write_text(sound)

    book.edit("book/dags/daily_sales.py", "2025, 1, 1", "2025, 1, 2")
    assert_red("is Fri 2025-01-03 00:00 UTC")
    book.edit("book/dags/daily_sales.py", "2025, 1, 2", "2025, 1, 1")

    book.chapter(TRUE + "\n[A link](nowhere.md)\n")
    assert_red("book/one.md:15:")


def test_build_puts_the_site_in_the_folder_and_a_failed_one_leaves_it(book):
    book.page("old", "# Old\n").chapter(TRUE)
    assert dagclock("build", book.source, "--out", book.site).exit_code == 0
    book.write("_build/html/CNAME", "mine")
    good = snapshot(book.site)

    book.chapter(FALSE)
    result = dagclock("build", book.source, "--out", book.site)
    assert (result.exit_code, snapshot(book.site)) == (1, good)
    assert result.stderr.startswith("book/one.md:13: false claim")

    book.pages.remove("old")
    (book.source / "book" / "old.md").unlink()
    book.chapter(TRUE)
    assert dagclock("build", book.source, "--out", book.site).exit_code == 0
    assert not (book.site / "book" / "old.html").exists()
    assert (book.site / "CNAME").read_text() == "mine"


@pytest.mark.parametrize("name", ["5", "05", "05-cron", "05-cron.md", "book/05-cron.md"])
def test_one_chapter_is_checked_whatever_the_state_of_the_rest(book, monkeypatch, name):
    book.chapter(FALSE).edit("_toc.yml", "chapters", "nonsense")
    book.write("book/05-cron.md", "# Cron\n\nSee [this](one.md) and {term}`that`.\n")
    monkeypatch.chdir(book.source)
    result = dagclock("check", name)
    assert (result.exit_code, result.output) == (
        0,
        "Checked 0 claims against 0 simulations on 1 page.\n",
    )


def test_one_chapter_can_be_previewed(book):
    book.page("two", "# Two\n\nJan 9\n").chapter(TRUE + "See [the other](two.md).")
    assert dagclock("build", book.source, "--out", book.site, "--only", "one").exit_code == 0
    assert "Jan 2" in book.html()


def test_a_failure_becomes_an_annotation_on_github(book, monkeypatch):
    book.chapter("{claim}`100% <first.state>`\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(book.source.parent))
    result = dagclock("check", book.source / "book" / "one.md")
    assert result.exit_code == 1
    assert '::error file=source/book/one.md,line=13::false claim: the page says "100%25"' in (
        result.output
    )


@pytest.mark.parametrize(
    ("file", "text", "chapters", "message"),
    [
        ("_config.yml", "title: [", (), "cannot read"),
        ("_toc.yml", "chapters: 3", (), "cannot build"),
        ("_toc.yml", "root: book/gone", (), "cannot build"),
        ("book/other.md", "# Other", ("o",), "'o' must name one page of: one, other"),
        ("book/other.md", "# Other", ("99",), "'99' must name one page"),
    ],
)
def test_bad_input_is_refused_with_its_cause(book, monkeypatch, file, text, chapters, message):
    book.chapter(TRUE).write(file, text)
    monkeypatch.chdir(book.source)
    result = dagclock("check", *chapters)
    assert result.exit_code == 2
    assert message in result.output


def test_a_folder_that_is_no_book_is_refused(tmp_path):
    result = dagclock("build", tmp_path, "--out", tmp_path / "out")
    assert (result.exit_code, "has no _config.yml" in result.output) == (2, True)


def test_without_the_book_extra_there_is_one_line(monkeypatch):
    monkeypatch.setattr(book_extra, "find_spec", lambda package: None)
    result = dagclock("check")
    assert result.exit_code == 2
    assert result.output.splitlines() == [
        "Error: this command needs the book extra: pip install 'dagclock[book]'"
    ]


def test_a_cell_that_cannot_be_interrupted_ends_the_build_and_is_named(book):
    book.edit("_config.yml", "timeout: 30", "timeout: 1")
    book.page("one", "# One\n" + cell("sum(range(10**15))"))
    result = run(book, "dagclock", "check")
    assert result.returncode == 1
    assert 'one.md", line 4' in result.stderr


@pytest.mark.parametrize(
    ("endless", "told"),
    [("while True: pass", "stopped after 1 s"), ("sum(range(10**15))", 'one.md", line 12')],
)
def test_a_cell_that_never_ends_on_one_older_release_is_named(book, endless, told):
    book.edit("_config.yml", "timeout: 30", "timeout: 1")
    opening = cell("from dagclock import Airflow\nairflow = Airflow(3, '2025-01-01')")
    endless = f"if airflow.release.name == '3.0':\n    {endless}"
    book.page("one", "# One\n" + opening + cell("airflow.now\n" + endless))
    result = run(book, "dagclock", "check")
    assert result.returncode == 1
    assert told in result.stderr
