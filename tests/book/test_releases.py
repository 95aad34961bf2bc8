"""The check of a page on every release, and the marks that say where it does not hold."""

import pytest
from bs4 import BeautifulSoup

from dagclock.book.release_words import read_releases
from dagclock.book.report import Basis
from dagclock.errors import DagclockError
from tests.book.books import DAG, TRUE, cell

# No run on 3.0, and one from 3.1.
ONCE = cell("""
    once = Airflow(version=3, now="2025-01-01")
    once.deploy("dags/daily_sales.py", schedule="@once", start_date=None, unpause=True)
""")
SHOWN = cell("once.runs")
ONE, NONE = "{claim}`one run <len(once.runs)>`", "{claim}`no runs <len(once.runs)>`"
ANYWHERE = "{claim}`Jan 1 <once.now>`"
ON_3_0 = f"{{on}}`On 3.0`, it gets {NONE}.\n"
FROM_3_1 = f"{{on}}`From 3.1`, it gets {ONE}.\n"
QUIZ = ":::{quiz} len(once.runs)\nHow many?\n\n- [ ] None\n  No.\n- [x] One\n  Yes.\n:::\n"
# It imports from 3.2.
NEW_DAG = DAG.replace("import DAG", "import DAG\nfrom airflow.sdk import CronTriggerTimetable")
LISTING = "```{literalinclude} dags/new.py\n```\n"
DEPLOY = cell("""
    new = Airflow(version=3, now="2025-01-01")
    new.deploy("dags/new.py", unpause=True)
""")
NEW_RUN = "It makes {claim}`one run <len(new.runs)>`.\n"


def test_what_fails_on_an_older_release_fails_and_says_how_to_mark_it(book):
    book.write("book/dags/new.py", NEW_DAG)
    book.chapter(f"{ONCE}{QUIZ}\nIt gets {ONE}.\n\n{LISTING}")
    book.page("two", "# Two\n" + cell("from dagclock import Airflow") + DEPLOY + NEW_RUN)
    book.assert_fails(
        ("[x] One", 'on Airflow 3.0, only "None" is right'),
        ("It gets", "write {on}`On 3.1 to 3.4` before it, and {on}`On 3.0` before what happens"),
        ("literalinclude", "on Airflow 3.0 and 3.1, `new.py` fails to import (line 4"),
        ("new.deploy", "on Airflow 3.0, this cell failed"),
        ("new.deploy", "put `:::{section-on} On 3.2 to 3.4` above it"),
    )


def test_a_rerun_passes_over_only_what_cannot_differ_in_it(book, tmp_path):
    log = tmp_path / "log"
    note = f"def note(what):\n    with open({str(log)!r}, 'a') as file:\n        file.write(what)\n"
    book.chapter(
        cell(f"{note}\nnote('a')\nfirst")  # Airflow 2 alone.
        + cell("note('b')")  # No Airflow.
        + cell("found = [open('index.md').read()]\nalias = found\nimport math")
        + cell("def later():\n    return helper()")
        + cell("def helper():\n    global count\n    count = math.floor(len(once.runs))")
        + ONCE
        + cell("note('c')\nalias.append(once.runs)\nlater()")
        + "It gets {claim}`one run <len(found[1])>`.\n\n"
        + "That is {claim}`one <count + len(found) - 2>`.\n"
    )
    book.assert_fails(("It gets", "on Airflow 3.0, false"), ("That is", "on Airflow 3.0, false"))
    ran = log.read_text()
    assert ran.count("b") == 1 and ran.count("c") >= 5 and ran.count("a") >= 2


@pytest.mark.parametrize(
    "early",
    [
        "count = lambda: runs()",
        "def runs(): return 1\ncount = lambda: runs()",
        "def inner(): return runs()\ncount = inner",
        "class Count:\n    def __call__(self): return runs()\ncount = Count()",
    ],
)
def test_a_function_may_not_come_after_a_value_that_would_call_it(book, early):
    late = cell("def runs(): return len(once.runs)") + cell("found = (count(), first)")
    book.chapter(cell(early) + ONCE + late)
    (failure, *_) = book.check().failures
    assert "len(once.runs)" in book.line_of(failure)
    assert "earlier code already uses `runs`" in failure.message


def test_a_lambda_rests_on_what_it_reads_when_it_is_called(book):
    count = cell("count = lambda: len(once.runs)")
    book.chapter(f"{count}{ONCE}It gets {{claim}}`one run <first and count()>`.\n")
    book.assert_fails(("It gets", "on Airflow 3.0, false claim"))


def test_a_variable_ties_cells_even_where_a_local_has_its_name(book):
    uses = "[once.now for once in (airflow, once)]", "def f(once=once): ...\nf(), airflow"
    for use in (*uses, "airflow\n```\n\n```{code-cell}\ndel once\nimport math"):
        book.chapter(ONCE + cell(use) + cell("math.pi, first" if "math" in use else "first"))
        book.assert_fails()


def test_a_claim_knows_its_releases_and_each_simulation_is_there_for_each(book):
    pinned = cell('old = Airflow(version="3.1", now="2025-01-01")\nold.scheduler_down()')
    report = book.chapter(
        f"{TRUE}{ONCE}{FROM_3_1}{ON_3_0}Always {ANYWHERE}.\n{pinned}{{claim}}`Jan 1 <old.now>`\n"
    ).check()
    assert report.failures == []
    assert [" ".join(claim.releases) for claim in report.claims] == [
        "2.10 2.11",
        "3.1 3.2 3.3 3.4",
        "3.0",
        "3.0 3.1 3.2 3.3 3.4",
        "3.1",
    ]
    assert report.claims[2].value == "0"
    release_of = {one.fingerprint: one.release for one in report.simulations}
    assert sorted(release_of.values()) == ["2.10", "2.11", "3.0", "3.1", "3.1", "3.2", "3.3", "3.4"]
    for claim in report.claims:
        assert sorted(release_of[one] for one in claim.fingerprints) == list(claim.releases)


def test_a_mark_ends_with_its_sentence_or_its_table_cell(book):
    book.chapter(
        f"{ONCE}{ON_3_0}{{on}}`From 3.1` it differs. Then {ONE}.\n\n"
        f"| a | b |\n|---|---|\n| {{on}}`From 3.1` it differs | {ONE} |\n"
    ).assert_fails(("Then", "on Airflow 3.0, false claim"), ("| {on}", "on Airflow 3.0, false"))


def test_a_mark_that_is_untrue_fails(book):
    book.chapter(f"{ONCE}{{on}}`On 3.0 and 3.1`, it gets {NONE}.\n").assert_fails(
        ("it gets", 'The mark "On 3.0 and 3.1" on line 19 is untrue; this holds on 3.0')
    )


def test_a_mark_must_be_needed_be_checked_and_tell_of_the_others(book):
    book.chapter(
        f"{ONCE}## Narrow\n\n{{on}}`From 3.2`, it gets {ONE}.\n\n"
        f"## Alone\n\nAlone: {FROM_3_1}\n"
        f"## Wide\n\n{{on}}`Before 3.1`, it gets {NONE}.\n\n"
        "## Empty\n\n{on}`From 3.4`, trust me.\n\n"
        "## Fine\n\n{on}`From 3.1`, as above. {on}`From 3.3`, {cite}`so <docs:faq.html>`.\n"
    ).assert_fails(
        ("From 3.2", "is not needed for 3.1"),
        ("Alone:", "to say what happens on 3.0"),
        ("Before 3.1", "nothing in it that is checked on 2.10 and 2.11"),
        ("trust me", "nothing in it that is checked on 3.4"),
    )


def test_a_section_excuses_its_cells_but_not_what_rests_on_them_later(book):
    book.write("book/dags/new.py", NEW_DAG)
    section = "## New\n\n:::{section-on} From 3.2\n:::\n\n" + LISTING + DEPLOY
    book.chapter(f"{section}### Inside\n\n{NEW_RUN}")
    assert book.build().failures == []
    banner = BeautifulSoup(book.html(), "html.parser").select_one(".release-banner")
    assert "This section is for Airflow 3.2 to 3.4" in banner.text
    assert "On 3.0 and 3.1, new.py fails to import" in banner.text

    book.chapter(f"{section}## Outside\n\n{NEW_RUN}")
    book.assert_fails(("It makes", "on Airflow 3.0 and 3.1, it rests on a cell that fails there"))


def test_a_section_for_older_releases_shows_their_output_and_its_body_is_for_the_rest(book):
    banner = ":::{section-on} On 3.0\nFrom 3.1, BODY.\n:::\n"
    page = f"{ONCE}## Old\n\n{banner}{SHOWN}{NONE}\n"
    book.chapter(page.replace("BODY", ONE))
    assert book.build().failures == []
    outputs = BeautifulSoup(book.html(), "html.parser").select("#old .cell_output")
    assert [output.text.strip() for output in outputs] == ["No runs."]

    book.chapter(page.replace("From 3.1, BODY", f"Later, {ONE}"))
    assert book.check().failures == []
    book.chapter(page.replace("BODY", NONE))
    book.assert_fails(("From 3.1", "on Airflow 3.1 to 3.4, false"))
    book.chapter(page).assert_fails(("section-on", "needs a claim in its body"))


def test_a_block_marks_a_quiz_and_an_output_that_differs_is_shown(book):
    book.chapter(f"{ONCE}::::{{block-on}} From 3.1\n{QUIZ}::::\n{SHOWN}{ON_3_0}")
    assert book.build().failures == []
    (other,) = BeautifulSoup(book.html(), "html.parser").select(".release-output")
    assert other["data-releases"] == "3.0"
    assert other.text.split("\n")[:2] == [
        "That was Airflow 3.4. On 3.0, the output differs",
        "No runs.",
    ]


def test_a_claim_may_not_rest_on_what_the_simulator_does_not_play(book):
    gated = DAG.replace("empty import EmptyOperator", "python import ShortCircuitOperator")
    gated = gated.replace("EmptyOperator(", "ShortCircuitOperator(python_callable=bool, ")
    book.write("book/dags/daily_sales.py", gated)
    premise = "{claim}`Jan 1 <airflow.dag('daily_sales').start_date>`\n"
    book.chapter(TRUE + premise).assert_fails(("It starts", "has a short circuit on line 7"))


def test_an_airflow_to_which_nothing_was_done_is_not_offered_for_replay(book):
    idle = cell('idle = Airflow(version="3.1", now="2025-01-01")')
    report = book.chapter(idle + "{claim}`no runs <len(idle.runs)>`\n").check()
    assert [one.release for one in report.simulations] == ["2.11", "2.10"]
    assert (report.claims[0].basis, report.claims[0].fingerprints) == (Basis.SIMULATOR, ())


def test_the_build_fails_if_the_second_process_dies(book):
    book.chapter(cell('import os\nif airflow.release.name == "2.10":\n    os._exit(1)') + TRUE)
    book.assert_fails(("", "the process that checks the older releases has died"))


def test_a_mark_that_cannot_be_read_fails(book):
    book.chapter(
        "{on}`From 3.9` a.\n\n{on}`Lately` b.\n\n{on}`From 3.0` c.\n\n"
        "::::{note}\n:::{section-on} From 3.2\n:::\n::::\n"
    ).assert_fails(
        ("3.9", "there is no Airflow 3.9; there are 2.10, 2.11"),
        ("Lately", 'write it like "From 3.2"'),
        ("3.0", "need no mark"),
        (":::", "must stand under a heading"),
        (":::", "nothing in it that is checked"),
    )


@pytest.mark.parametrize(
    ("words", "releases"),
    [
        ("since Airflow 3.3", "3.3 3.4"),
        ("3.3 or later", "3.3 3.4"),
        ("Up to 3.0", "2.10 2.11 3.0"),
        ("In Airflow 2.10", "2.10"),
        ("On 2.10, 3.0 to 3.2, and 3.4", "2.10 3.0 3.1 3.2 3.4"),
    ],
)
def test_words_for_releases(words, releases):
    assert sorted(read_releases(words)) == releases.split()


@pytest.mark.parametrize("words", ["until 3.2", "3.2+", "On 3", "On 3.1.8"])
def test_unclear_words_are_refused(words):
    with pytest.raises(DagclockError, match="write it like"):
        read_releases(words)


def test_a_release_named_after_a_link_must_be_that_of_the_linked_section(book):
    section = f"## It's `@once`\n\n:::{{section-on}} From 3.1\nOn 3.0, {NONE}.\n:::\n\n"
    book.chapter(f"{ONCE}{section}It gets {ONE}.\n")
    book.page(
        "two",
        "# Two\n\n[Right](one.md#its-once), from Airflow 3.1.\n\n"
        "[Late](one.md#its-once), from Airflow 3.2.\n\n"
        "[Unknown](one.md#its-once) (since 3.9).\n\n"
        "[Unmarked](one.md#a-chapter), from Airflow 3.2.\n",
    )
    book.assert_fails(
        ("Late", 'says "from Airflow 3.2", but links to a section marked "From 3.1"'),
        ("Unknown", "there is no Airflow 3.9"),
    )


def test_a_claim_that_plays_a_simulation_is_rerun_on_the_other_line_too(book):
    played = "{claim}`no runs <len(Airflow(version=2, now=airflow.now).runs)>`"
    book.chapter(f"It has {played}.\n{ONCE}It is {ANYWHERE}. It gets {ONE}.\n")
    book.assert_fails(("It gets", "on Airflow 3.0, false claim"))
