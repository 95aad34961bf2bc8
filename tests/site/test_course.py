"""The real book's claims, and the shape of its chapters."""

import os
import re
import subprocess
import sys
from collections import Counter

import pytest

from dagclock.book import check_book
from dagclock.book.cells import split_cells
from dagclock.book.quiz import split_quiz
from dagclock.book.source import ROLE, split_role
from dagclock.book.words.vocabulary import MONTHS, WEEKDAYS
from dagclock.views.chapters import CHAPTERS
from tests.book.books import ROOT, copy_of_course

pytestmark = pytest.mark.xdist_group("course")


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
        unwrapped = re.sub(r"\n[ >]*", " ", role["text"] or "").replace("\\|", "|")
        words, _ = split_role(unwrapped) or ("", "")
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
    copy_of_course(tmp_path)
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
        page = f"book/{name}"
        has = Counter(feature.kind for feature in report.features if feature.page == page)
        assert has["goals"] == 1, page
        assert has["quiz"] >= 2 or number in (10, 14), page
        assert has["exercise"] >= 1, page
        assert f"# {number}. {title}" in (ROOT / f"{page}.md").read_text().splitlines()


def test_the_code_that_a_reader_sees_fits_the_column():
    hidden = {"remove-cell", "remove-input"}
    too_long = [
        f"{page.name}: {line}"
        for page in sorted((ROOT / "book").glob("*.md"))
        for cell in split_cells(page.read_text()).cells
        if cell.cell_type == "code" and hidden.isdisjoint(cell.metadata.get("tags", []))
        for line in cell.source.splitlines()
        if len(line) > 80
    ]
    assert too_long == []


def test_every_dag_file_and_plugin_is_used():
    text = "".join(page.read_text() for page in (ROOT / "book").glob("*.md"))
    checks = ("rules", "facts")
    files = [file for file in (ROOT / "book").glob("*/*.py") if file.parent.name not in checks]
    assert [file for file in files if file.stem not in text] == []


def test_the_tests_that_a_reader_copies_pass_under_pytest():
    command = [sys.executable, "-m", "pytest", "-q", "-c", os.devnull, "-p", "no:cacheprovider"]
    done = subprocess.run([*command, "tests"], cwd=ROOT / "book", capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout
