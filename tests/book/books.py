"""Small books for the tests to build, with the real book's settings."""

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from dagclock.book import build_book, check_book

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent

DAG = """\
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator

with DAG("daily_sales", schedule="@daily", start_date=datetime(2025, 1, 1)):
    EmptyOperator(task_id="load")
"""

# Makes runs on Thursday, Jan 2, on Jan 3 and on Jan 4.
OPENING = """\
# A chapter

```{code-cell}
from dagclock import Airflow

airflow = Airflow(version=2, now="2024-12-31 09:00")
airflow.deploy("dags/daily_sales.py", unpause=True)
airflow.run_until("2025-01-04")
first = airflow.runs[0]
airflow.runs
```

"""
TRUE = "It starts on {claim}`Jan 2 <first.started_at>`.\n"
FALSE = TRUE.replace("Jan 2", "Jan 3")


def cell(code, *tags):
    options = f":tags: [{', '.join(tags)}]\n" if tags else ""
    return f"\n```{{code-cell}}\n{options}{dedent(code).strip()}\n```\n\n"


def copy_of_course(folder):
    shutil.copytree(ROOT / "book", folder / "book")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, folder)
    return folder


def guide_examples():
    """The Markdown examples of the writing guide, which make one chapter."""
    guide = (ROOT / "docs" / "writing.md").read_text()
    examples = re.finditer(r"^(`{3,4})markdown\n(.*?)^\1$", guide, re.DOTALL | re.MULTILINE)
    return "\n".join(example[2] for example in examples)


@dataclass
class Book:
    source: Path

    def __post_init__(self):
        self.pages = []
        self.site = self.source / "_build" / "html"
        self.write("book/dags/daily_sales.py", DAG)
        self.write("book/index.md", "# The front page\n")
        shutil.copy(ROOT / "_config.yml", self.source)

    def write(self, name, text):
        file = self.source / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, newline="")
        return file

    def edit(self, name, old, new):
        text = (self.source / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def page(self, name, text):
        if name not in self.pages:
            self.pages.append(name)
        entries = "".join(f"- file: book/{page}\n" for page in self.pages)
        self.write("_toc.yml", f"format: jb-book\nroot: book/index\nchapters:\n{entries}")
        self.write(f"book/{name}.md", text)
        return self

    def chapter(self, text):
        return self.page("one", OPENING + text)

    def check(self, *chapters):
        return check_book(self.source, chapters)

    def build(self, *chapters):
        return build_book(self.source, self.site, chapters)

    def html(self, page="one"):
        return (self.site / "book" / f"{page}.html").read_text()

    def assert_fails(self, *expected):
        """Each is (text on the line that is blamed, text in the message). There are no others."""
        found = [(self.line_of(failure), failure.message) for failure in self.check().failures]
        assert len(found) == len(expected), found
        for (line, message), (on_line, in_message) in zip(found, expected, strict=True):
            assert on_line in line, found
            assert in_message in message, found

    def line_of(self, failure):
        return ["", *(self.source / failure.file).read_text().splitlines()][failure.line]
