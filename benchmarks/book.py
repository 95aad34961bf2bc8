"""How fast the real book is checked and built, beside stock Jupyter Book and its kernels.

Run it from the repository's root: `python -m benchmarks.book`. Times are wall-clock times of
whole commands. The stock book is made of our own notebook downloads, so it has the same cells
and prose, but checks no claim and makes no ledger.
"""

import compileall
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep, time
from typing import NamedTuple
from urllib.request import urlopen

import yaml

from benchmarks.tables import print_table
from dagclock.book.notebook import SETUP_TAG
from tests.book.books import BIN, ROOT, copy_of_course

ROUNDS = 3
COLD_ROUNDS = 5
SCALE = 10
PAUSE = 4  # Seconds between one finished build and the next save, as an author would leave.
POLL = 0.03  # Seconds between the browser's questions while a build is under way.


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(book: Path, program: str, *arguments: str) -> Cost:
    began = perf_counter()
    process = subprocess.Popen(
        [BIN / program, *arguments], cwd=book, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{program} {arguments} failed"
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(perf_counter() - began, usage.ru_maxrss / unit)


def cold(book: Path, *command: str) -> Cost:
    shutil.rmtree(book / "_build", ignore_errors=True)
    return cost(book, *command)


def our_build(book: Path) -> Cost:
    return cold(book, "dagclock", "build", ".", "--out", "_build/html")


def stock_book(folder: Path, site: Path) -> Path:
    copy_of_course(folder)
    for page in (folder / "book").glob("*.md"):
        download = site / "_sources" / "book" / f"{page.stem}.ipynb"
        if download.is_file():
            notebook = json.loads(download.read_text())
            cells = notebook["cells"]
            cells[:] = [c for c in cells[1:] if SETUP_TAG not in c["metadata"].get("tags", [])]
            page.with_suffix(".ipynb").write_text(json.dumps(notebook))
            page.unlink()
        else:
            page.write_text(f"# {page.stem}\n")
    (folder / "_config.yml").write_text("execute:\n  execute_notebooks: force\n")
    return folder


def longer_book(folder: Path) -> Path:
    """Each page but the front one, the explorer and the ledger comes `SCALE` times."""
    contents = yaml.safe_load((copy_of_course(folder) / "_toc.yml").read_text())
    single = ("book/explorer", "book/ledger", "book/glossary")
    for part in contents["parts"]:
        pages = [entry["file"] for entry in part["chapters"] if entry["file"] not in single]
        for page in pages:
            for copy in range(1, SCALE):
                text = (folder / f"{page}.md").read_text()
                without_labels = re.sub(r"(?m)^\(.+\)=$", "", text)  # Each must be unique.
                (folder / f"{page}-{copy}.md").write_text(without_labels)
                part["chapters"].append({"file": f"{page}-{copy}"})
    (folder / "_toc.yml").write_text(yaml.safe_dump(contents))
    return folder


def stock_rebuild(book: Path, chapter: str) -> float:
    (book / "book" / f"{chapter}.ipynb").touch()
    return cost(book, "jupyter-book", "build", "-q", "-q", ".").seconds


def verdicts(book: Path, chapters: list[str]) -> Iterator[tuple[float, float]]:
    """Under `dagclock serve`: seconds from each save to the verdict, and to the new page."""
    command = [BIN / "dagclock", "serve", book, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = server.stderr.readline().split()[-1]

        def wait_for(words: str) -> float:
            while not (line := server.stderr.readline()).startswith(words):
                assert line.startswith(("Building", "Checked")), line
            return perf_counter()

        def fetch(path: str) -> str:
            with urlopen(address + path) as response:
                return response.read().decode()

        def wait_for_page(path: str, words: str, saved: float) -> float:
            """As reload.js does."""
            while True:
                status = json.loads(fetch("_status"))
                if status["ahead"].get(f"/{path}", status["built"]) > saved:
                    assert words in fetch(path)
                    return perf_counter()
                sleep(POLL)

        try:
            wait_for("Rebuilt")
            for chapter in chapters:
                sleep(PAUSE)
                page = book / "book" / f"{chapter}.md"
                words = f"Mind the g{'a' * page.read_text().count('Mind the g')}p."
                text = page.read_text().replace("\n## ", f"\n{words}\n\n## ", 1)
                saved, began = time(), perf_counter()
                page.write_text(text)
                verdict = wait_for("Checked")
                yield verdict - began, wait_for_page(f"book/{chapter}.html", words, saved) - began
                wait_for("Rebuilt")
        finally:
            server.terminate()


def row(job: str, stock: float, ours: float) -> list[str]:
    return [job, f"{stock:.2f}", f"{ours:.2f}", f"**{stock / ours:.1f}x**"]


def main() -> None:
    # Both sides import the library, and an installed one has its bytecode.
    compileall.compile_dir(ROOT / "src", quiet=1)
    by_size = sorted((ROOT / "book").glob("[01]*.md"), key=lambda page: page.stat().st_size)
    with TemporaryDirectory() as scratch:
        ours = copy_of_course(Path(scratch, "ours"))
        our_build(ours)
        stock = stock_book(Path(scratch, "stock"), ours / "_build" / "html")
        stock_build = "jupyter-book", "build", "-q", "-q", "."
        builds = [(cold(stock, *stock_build), our_build(ours)) for _ in range(COLD_ROUNDS)]
        assert not (stock / "_build" / "html" / "reports").exists(), "a stock cell failed"
        theirs, mine = (
            Cost(*map(median, zip(*each, strict=True))) for each in zip(*builds, strict=True)
        )
        # Now and then one of stock's kernels takes three seconds longer to start.
        quickest = (min(each).seconds for each in zip(*builds, strict=True))
        rows = [
            row("Cold build of the whole book", theirs.seconds, mine.seconds),
            row("… the quickest of each", *quickest),
        ]
        for size, page in ("shortest", by_size[0]), ("longest", by_size[-1]):
            rebuild = median(stock_rebuild(stock, page.stem) for _ in range(ROUNDS))
            check = median(
                cost(ours, "dagclock", "check", page.stem).seconds for _ in range(ROUNDS)
            )
            verdict, reload = map(median, zip(*verdicts(ours, [page.stem] * ROUNDS), strict=True))
            rows += [
                row(
                    f"The {size} chapter: from a save to the verdict, under `make serve`",
                    rebuild,
                    verdict,
                ),
                row("… and until the browser has the new page", rebuild, reload),
                row("… and a cold `dagclock check`", rebuild, check),
            ]
        print_table(["Job", "Stock, s", "Ours, s", "Faster by"], rows)
        longer = our_build(longer_book(Path(scratch, "longer")))
    print_table(
        ["Cold build", "Seconds", "Peak MB"],
        [
            ["The book", *(f"{figure:.0f}" for figure in mine)],
            [
                f"{SCALE} times as long",
                *(
                    f"{big:.0f} (**{big / small:.1f}x**)"
                    for big, small in zip(longer, mine, strict=True)
                ),
            ],
        ],
    )


if __name__ == "__main__":
    main()
