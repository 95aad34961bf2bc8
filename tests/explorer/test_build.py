"""The explorer's part in a build: the links under simulations, and the files in the site."""

import json
import zlib
from dataclasses import asdict

from bs4 import BeautifulSoup

from dagclock.book.explorer import runtime
from dagclock.explorer.link import read_link
from tests.book.books import ROOT, Book, cell
from tests.explorer.asking import shown, texts

CHAPTER = (
    cell("airflow.runs")
    + cell("airflow.trigger('daily_sales')\nairflow.runs")
    + cell("""
        from dagclock import timeline

        two, three = Airflow(2, "2025-01-01"), Airflow(3, "2025-01-01")
        for each in two, three:
            each.deploy("dags/daily_sales.py", unpause=True)
        timeline(two, three, zone="Asia/Tokyo")
    """)
    + cell("quiet = Airflow(3, '2025-02-01')\nquiet.deploy('dags/daily_sales.py')")
    + cell("gone = Airflow(3, '2025-03-01')\ngone.deploy('dags/daily_sales.py')", "remove-cell")
)


def test_each_simulation_gets_one_link_for_each_point_at_which_it_is_shown(tmp_path):
    book = Book(tmp_path).page("explorer", "# The explorer\n").chapter(CHAPTER)
    assert book.build().failures == []
    links = BeautifulSoup(book.html(), "html.parser").select(".change-example a")
    states = [read_link(link["href"].removeprefix("explorer.html#")) for link in links]
    assert [(s.version, s.zone, s.until[:10], len(json.loads(s.events))) for s in states] == [
        ("2.11", "UTC", "2025-01-04", 2),
        ("2.11", "UTC", "2025-01-04", 3),
        ("2.11,3.4", "Asia/Tokyo", "2025-01-01", 2),
        ("3.4", "UTC", "2025-02-01", 1),
        ("3.4", "UTC", "2025-03-01", 1),
    ]
    assert texts(shown(**asdict(states[1])), "td:first-child") == ["scheduled"] * 3 + ["manual"]
    assert "explorer" not in (book.site / "_sources" / "book" / "one.ipynb").read_text()
    assert not (book.site / "_static" / "explorer").exists()


def test_a_book_without_the_explorer_has_no_links_to_it(tmp_path):
    book = Book(tmp_path).chapter("")
    assert book.build().failures == []
    assert "explorer" not in book.html()


def test_a_changed_file_is_compiled_again(tmp_path, monkeypatch):
    def archive():
        assert runtime.place_runtime(tmp_path)["has_stdlib"]
        return zlib.decompress((tmp_path / "packages.zlib").read_bytes())

    old, new = b"This link cannot be opened", b"This link will not open"
    assert old in archive()
    changed = {path: content.replace(old, new) for path, content in runtime._sources().items()}
    monkeypatch.setattr(runtime, "_sources", lambda: changed)
    content = archive()
    assert new in content and old not in content


def test_the_lock_file_names_no_registry():
    packages = json.loads((ROOT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
