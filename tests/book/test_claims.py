"""Each test builds a small book."""

import pytest

from tests.book.books import FALSE, OPENING, TRUE, cell

LATER = cell('airflow.run_until("2025-01-10")')
PLACES = [
    "## From CLAIM on\n",
    "A paragraph that\ngoes on\nuntil CLAIM, and\nfurther.\n",
    "| A | B |\n|---|---|\n| x | y |\n| z | CLAIM |\n",
    ":::{table} Until CLAIM\n| A |\n|---|\n| x |\n:::\n",
    "```{literalinclude} dags/daily_sales.py\n:caption: 'It gives CLAIM'\n```\n",
    ":::{note}\nOne.\n\n- two\n- CLAIM\n:::\n",
    "::::{tab-set}\n:::{tab-item} Old\nSee CLAIM.\n:::\n:::{tab-item} New\nNo.\n:::\n::::\n",
    ":::{dropdown} About CLAIM\nText.\n:::\n",
    "> Quoted\n> CLAIM\n",
    "Term\n: It is CLAIM.\n",
    "See the note.[^a]\n" + LATER + "[^a]: It says\n    CLAIM.\n",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_claim_sees_the_state_at_its_place_and_fails_at_its_line(book, place):
    claim = "{claim}`three runs <len(airflow.runs)>`"
    report = book.chapter(place.replace("CLAIM", claim) + LATER).check()
    assert (report.failures, [claim.value for claim in report.claims]) == ([], ["3"])
    book.edit("book/one.md", "three runs", "nine runs")
    book.assert_fails(("nine runs", 'says "nine runs", but `len(airflow.runs)` is 3'))


@pytest.mark.parametrize("place", PLACES)
def test_a_bare_date_fails_wherever_it_stands(book, place):
    book.chapter(TRUE + "\n" + place.replace("CLAIM", "Jan 9"))
    book.assert_fails(("Jan 9", 'the date "Jan 9" is not checked'))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{claim}`Jan 3 <first.started_at>`", "is Thu 2025-01-02 00:00 UTC"),
        ("{claim}`Friday, Jan 2 <first.started_at>`", 'says "Friday, Jan 2"'),
        ("{claim}`four runs <len(airflow.runs)>`", "is 3"),
        ("{claim}`no run is made <not airflow.runs>`", "is False"),
        ("{claim}`soon <first.started_at>`", "no date, weekday or clock time"),
        ("{claim}`Jan 2`", "write `words <expression>`"),
        ("{claim}`Jan 2 <first.>`", "SyntaxError"),
        ("{claim}`Jan 2 <first.begun>`", "AttributeError"),
        ("{claim}`on Jan 9 <first is not None>`", "may not ride on a true-or-false"),
        ("{claim}`three <3>`", "names no variable"),
        ("{claim}`it works <True>`", "names no variable"),
        ("{claim}`three <len('abc')>`", "names no variable"),
        ("{claim}`three <len([first for first in 'abc'])>`", "names no variable"),
        ("{claim}`it works <Airflow is not None>`", "names no variable"),
        ("{clam}`it works <first is not None>`", 'Unknown interpreted text role "clam"'),
        ("[a link](nowhere.md)", "nowhere.md"),
        ("{cite}`pools <https://example.org>`", "needs a target"),
        ("{exception}`Jan 9`", "needs a reason"),
    ],
)
def test_a_bad_sentence_fails_at_its_line(book, text, message):
    book.chapter(f"{TRUE}\n{text}\n").assert_fails((text, message))


def test_a_variable_that_only_spells_a_constant_backs_no_claim(book):
    constants = "from datetime import date\nn = 3\nm = n + 1\nday = date(2025, 1, 2)\nseen = []"
    book.chapter(
        cell(constants)
        + "{claim}`3 <n>`\n{claim}`4 <m>`\n{claim}`Jan 2 <day>`\n"
        + cell("for run in airflow.runs:\n    seen.append(run.ds)")
        + "{claim}`three <len(seen)>`"
    ).assert_fails(*((name, "a constant checks nothing") for name in ("<n>", "<m>", "<day>")))


def test_one_build_reports_every_failure(book):
    book.page("two", "# Two\n\nSee {doc}`nowhere`.\n\nIt makes two runs.\n")
    book.chapter(FALSE + TRUE + FALSE.replace("It", "Again it"))
    book.assert_fails(
        ("It starts", "false claim"),
        ("Again it", "false claim"),
        ("nowhere", "unknown document"),
        ("two runs", "count of runs"),
    )


def test_an_expression_may_compare_and_may_wrap(book):
    report = book.chapter(
        "So {claim}`some are\nmade <0 < len(airflow.runs)\n< 9>`.\n\n"
        "| A |\n|---|\n| {claim}`three <len(airflow.runs) \\| 0>` |\n"
    ).check()
    assert report.failures == []
    assert [claim.words for claim in report.claims] == ["some are made", "three"]


@pytest.mark.parametrize(
    "text",
    [
        "| A |\n|---|\n| {claim}`some <len(airflow.runs) | 0>` |\n",
        "```\n{claim}`some <first>`\n```\n",
        "{claim} `some <first>`\n",
        "[^unused]: {claim}`some <first>`\n",
    ],
)
def test_a_claim_that_myst_drops_is_a_failure(book, text):
    book.chapter(text).assert_fails(("{claim}", "never read as a role"))


@pytest.mark.parametrize(
    "text",
    [
        "**Jan 9**",
        "*Jan* 9",
        "`2025-01-09`",
        "[Jan 9](https://example.org)",
        "09:**30**",
        "<b>Jan</b>&nbsp;9",
        "<div>Jan 9</div>",
        "*three* `queued` runs",
        "![It runs on Jan 9](dags/daily_sales.py)",
        "Jan {claim}`3 <len(airflow.runs)>`",
    ],
)
def test_markup_hides_no_figure(book, text):
    book.chapter(f"Some words.\n\n{text}\n").assert_fails((text, "is not checked"))


def test_a_number_under_a_heading_of_runs_is_a_count_of_runs(book):
    book.chapter("| Airflow | Runs |\n|---|---|\n| 2 | 7 |\n").assert_fails(("| 7 |", '"7"'))


def test_code_citations_and_exceptions_may_hold_figures(book):
    report = book.chapter(
        "Use `0 9 * * Fri` or `timedelta(days=4)`, for one reason, in Airflow 2.\n"
        "It looks {cite}`every 5 minutes <docs2:faq.html>`. {exception}`April 2025 <a release>`\n"
    ).check()
    assert report.failures == []
    assert [statement.source for statement in report.statements] == [
        "https://airflow.apache.org/docs/apache-airflow/2.11.2/faq.html",
        "a release",
    ]


def test_a_local_clock_time_names_its_zone(book):
    local = "{claim}`19:00 <local.started_at>`"
    book.chapter(
        cell('local = first.in_zone("America/New_York")')
        + f"## In New York\n\n### Below\n\n{local}\n\n"
        + f"## Said nearby\n\nTimes are EST.\n\n{local}\n\nMislabelled: {local} UTC\n\n"
        + "## Said in the claim\n\n{claim}`19:00 EST <local.started_at>`\n\n"
        + f"## Unsaid\n\n{{claim}}`Jan 1 <local.started_at>`\n\nBare: {local}\n"
    ).assert_fails(("Mislabelled", "not in UTC"), ("Bare", "is not UTC: say New York"))


def test_a_page_saved_on_windows_reads_the_same(book):
    clean = book.chapter(TRUE + FALSE).check()
    saved = book.page("one", "\ufeff" + (OPENING + TRUE + FALSE).replace("\n", "\r\n")).check()
    assert clean.failures
    assert (saved.failures, saved.claims) == (clean.failures, clean.claims)


def test_front_matter_and_blank_lines_do_not_shift_a_line(book):
    matter = "---\nkernelspec:\n  name: python3\n---\n\n\n"
    book.page("one", f"{matter}{OPENING}\n\n\n{{nope}}`x`\n\n+++\n\n\n{FALSE}")
    book.assert_fails(("{nope}", "nope"), ("Jan 3", "false claim"))


def test_a_claim_in_the_title_of_a_backtick_fence_cannot_swallow_a_cell(book):
    book.chapter(f"```{{admonition}} {TRUE}Text.\n```\n{LATER}")
    book.assert_fails(("{admonition}", "use `:::`"), ("```", "swallows a cell"))


def test_a_claim_may_lead_in_to_the_cells_of_its_section(book):
    def section(title, words, day):
        claim = f"{{claim-below}}`{words} <airflow.now>`"
        return (
            f"## {title}\n\nWait until {claim}.\n"
            + cell("## Soon")
            + cell(f"airflow.run_until('2025-01-0{day}')")
        )

    book.chapter(section("A", "Jan 5", 5) + section("B", "Jan 5", 6) + section("C", "Jan 7", 7))
    (failure,) = book.check().failures
    assert 'says "Jan 5", but `airflow.now` is Mon 2025-01-06' in failure.message
