"""What a build leaves in its folder, and what it says when it cannot."""

import errno
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from dagclock.book.publishing import publish, require_our_folder
from dagclock.errors import DagclockError
from tests.book.books import FALSE, OPENING, TRUE, cell

ADDRESS = "https://github.com/owner/name"


def folder_of(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path


def contents(folder):
    files = (
        path for path in folder.rglob("*") if path.is_file() and path.name != ".dagclock-files"
    )
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def no_space(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("name", ["index.html", "notes/todo.txt"])
def test_a_folder_of_someone_elses_is_refused(book, name):
    folder_of(book.site, {name: "mine"})
    with pytest.raises(DagclockError, match="no build of the book put there"):
        book.chapter(TRUE).build()
    assert contents(book.site) == {name: "mine"}


@pytest.mark.parametrize(
    "earlier",
    [
        {".git/HEAD": "mine", "CNAME": "mine"},
        {".dagclock-files": "index.html", "index.html": "old"},
        {".buildinfo": "", "_static/views.css": "", "index.html": "by jupyter-book"},
    ],
)
def test_a_hosts_folder_or_an_earlier_site_is_used(tmp_path, earlier):
    out = folder_of(tmp_path / "out", earlier)
    before = contents(out)
    require_our_folder(out)
    publish(folder_of(tmp_path / "site", {"index.html": "new"}), out)
    assert contents(out) == before | {"index.html": "new"}


def test_a_file_that_was_added_to_our_site_is_not_overwritten(tmp_path):
    out = folder_of(
        tmp_path / "out", {".dagclock-files": "a.html", "a.html": "old", "b.html": "mine"}
    )
    with pytest.raises(DagclockError, match=r"holds b\.html"):
        publish(folder_of(tmp_path / "site", {"a.html": "new", "b.html": "new"}), out)
    assert contents(out) == {"a.html": "old", "b.html": "mine"}


def test_a_preview_removes_nothing_and_the_next_build_tidies_up(tmp_path):
    out, whole = tmp_path / "out", {"index.html": "whole", "a.html": "whole", "b.html": "whole"}
    publish(folder_of(tmp_path / "whole", whole), out)
    preview = dict.fromkeys(["index.html", "a.html", "draft.html"], "preview")
    publish(folder_of(tmp_path / "preview", preview), out, is_preview=True)
    assert contents(out) == whole | {"a.html": "preview", "draft.html": "preview"}
    publish(tmp_path / "whole", out)
    assert contents(out) == whole


@pytest.mark.parametrize("writer", ["pickle.dump", "dagclock.book.publishing.shutil.copytree"])
def test_a_write_to_a_full_disk_is_told_as_that(book, monkeypatch, writer):
    folder_of(book.site, {".dagclock-files": "index.html", "index.html": "old"})
    monkeypatch.setattr(writer, no_space)
    with pytest.raises(DagclockError, match=r"^the disk that holds .* is full"):
        book.page("one", "# One").build()
    assert contents(book.site) == {"index.html": "old"}


def test_a_failure_on_a_full_disk_is_not_blamed_on_the_book(book, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(DagclockError, match=r"^the disk that holds .* is full"):
        book.chapter(FALSE).check()


@pytest.mark.parametrize(
    ("sound", "typo", "cause"),
    [
        ("schedule=", "shedule=", "shedule"),
        ("@daily", "@dialy", "@dialy"),
        ("1, 1)):", "1, 1):", "line"),
        ("=datetime(", "=datetme(", "datetme"),
    ],
)
def test_a_typo_in_a_dag_file_is_one_failure(book, sound, typo, cause):
    listing = "\n```{literalinclude} dags/daily_sales.py\n```\n"
    book.chapter(TRUE + listing).page("two", OPENING + TRUE)
    book.edit("book/dags/daily_sales.py", sound, typo)
    [failure] = book.check().failures
    assert "dags/daily_sales.py" in failure.message
    assert cause in failure.message


def test_an_error_that_many_pages_meet_is_one_failure(book):
    for page in ("one", "two", "three"):
        book.page(page, OPENING + TRUE + cell("airflow.pause('daily_sales')"))
    book.edit("book/dags/daily_sales.py", '"daily_sales"', '"daily_sale"')
    book.assert_fails(("airflow.pause", "no DAG 'daily_sales' has been deployed"))
    book.edit("book/two.md", TRUE, FALSE)
    book.assert_fails(("airflow.pause", "has been deployed"), ("Jan 3", "false claim"))


@pytest.mark.parametrize(
    ("sound", "typo"), [("import Airflow", "import Airfow"), ("{code-cell}", "{code-cel}")]
)
def test_a_typo_in_a_cell_is_one_failure(book, sound, typo):
    goals = ":::{goals}\n- Learn.\n:::\n\n"
    again = cell("Airflow(version=3, now='2025-01-01')")
    book.chapter(f"{goals}In Airflow 2, it{TRUE.removeprefix('It')}{again}The end.\n")
    book.assert_fails()
    book.write("book/one.md", (book.source / "book/one.md").read_text().replace(sound, typo, 1))
    book.assert_fails((typo, typo.strip("{}").split()[-1]))


@pytest.mark.parametrize("is_published", [True, False])
def test_the_site_says_where_to_get_things_as_far_as_it_knows(book, monkeypatch, is_published):
    monkeypatch.setenv("DAGCLOCK_REPOSITORY", f"{ADDRESS}.git" if is_published else "")
    monkeypatch.setenv("DAGCLOCK_PDF", "book.pdf" if is_published else "")
    directives = "# One\n\n```{install}\n```\n\n```{whole-pdf}\n```\n"
    book.page("one", directives + cell("import json\nimport jinja2\nfrom dagclock import Airflow"))
    assert book.build().failures == []

    for address in (f"git+{ADDRESS}", f"{ADDRESS}/edit/main/book/one.md", f"{ADDRESS}/issues/new"):
        assert (address in book.html()) == is_published
    assert ('href="../book.pdf"' in book.html()) == is_published
    assert ("holds this book" in book.html()) != is_published
    notebook = json.loads(Path(book.site, "_sources/book/one.ipynb").read_text())
    package = f'"dagclock @ git+{ADDRESS}"' if is_published else "."
    assert f"pip install {package} jinja2\n" in notebook["cells"][0]["source"]


def test_an_address_that_is_none_is_refused(book, monkeypatch):
    monkeypatch.setenv("DAGCLOCK_REPOSITORY", 'owner/name"; rm')
    with pytest.raises(DagclockError, match=r"^DAGCLOCK_REPOSITORY must be like"):
        book.chapter(TRUE).check()


def test_a_link_that_is_found_broken_while_writing_publishes_nothing(book):
    book.page("one", "# One\n\nSee [a page](nowhere.md).\n")
    (failure,) = book.build().failures
    assert (failure.file, failure.line) == ("book/one.md", 3)
    assert not book.site.exists()
