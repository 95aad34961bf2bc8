"""Statements without a figure: versions, names, commands, citations and diagrams."""

import pytest

from tests.book.books import DAG, Book, cell

pytestmark = pytest.mark.xdist_group("statements")

RULES = '''\
from dagclock import Airflow
from dagclock.book.rules import rule, stories


@stories(count=2, day=[3, 4])
def late(version, day):
    airflow = Airflow(version, now=f"2025-01-0{day} 09:00")
    airflow.deploy("dags/daily_sales.py", catchup=False, unpause=True)


@rule(late, about="catchup off")
def skips(story):
    """Airflow makes only the latest run"""
    yield len(story.runs) == 1
'''
GOALS = ":::{goals}\n- Learn.\n:::\n\n"
SKIPS = "{rule}`Airflow makes only the latest run <skips>`"
PARSES = "<docs:configurations-ref.html#min-file-process-interval>"
NEWS = "# News\n\n## Airflow 3.4\n\n### Draining\n\nIt is new.\n"
OTHER = cell('Airflow(2, "2025-01-01").deploy("dags/weekly_sales.py")').rstrip()


def tab(title, command):
    return f"::::{{tab-set}}\n:::{{tab-item}} {title}\n```bash\n{command}\n```\n:::\n::::"


# What is written on the page, and what the failure says.
BAD = {
    "Airflow 3 waits for the interval.": 'says of "Airflow 3" rests on nothing',
    "| Default in |\n|---|\n| version 2 |": 'says of "version 2" rests on nothing',
    "Both versions wait.": 'says of "Both versions" rests on nothing',
    "Airflow 2 runs on {claim}`Jan 2 <first.started_at>`, and release 3 sooner.": '"release 3"',
    "In Airflow 3.4 write `schedule_interval`.": 'says of "Airflow 3.4" rests on nothing',
    "The scheduler forgets a missed run.": 'says of "The scheduler" rests on nothing',
    "So pausing it drops the backlog.": 'says of "pausing" rests on nothing',
    "A failed run hands its updates back.": 'says of "A failed run" rests on nothing',
    "Renaming it also unpauses the DAG.": 'says of "Renaming" rests on nothing',
    "`run_after` slides too.": 'says of "run_after" rests on nothing',
    "Set `catchup=True`, which holds the hour.": 'says of "catchup" rests on nothing',
    f"So {SKIPS} until you clear it.": '"until" goes on from',
    "The shop in Chicago waits.": "nothing in the zone of Chicago",
    "It makes them newest first.": 'this "newest first" rests on nothing',
    "That is an upper bound.": 'this "upper bound" rests on nothing',
    "By default it is on.": 'this "By default" rests on nothing',
    "Set `catchup_default`.": "`catchup_default` is no name of Airflow's",
    "Name `CronIntervalTimetable`.": "`CronIntervalTimetable` is no name of Airflow's",
    "Import `airflow.timetables.event`.": "`airflow.timetables.event` is no name",
    "The DAG `weekly_sales` ran.": "is not in the code of this page so far",
    "Its cron is `0 7 * * *`.": "does not play `0 7 * * *`",
    "It has `retries=4`.": "does not play `retries=4`",
    "It starts at `datetime(2025, 2, 1)`.": "does not play `datetime(2025, 2, 1)`",
    "It has `soft_fail=False`.": "does not play `soft_fail=False`",
    "```ini\ncatchup_default = True\n```": "`catchup_default` is no name",
    "```ini\n[core]\ncatchup_by_default = True\n```": "belongs under [scheduler], not [core]",
    "```bash\nairflow dags trigger daily_sales --logical-date 2025-01-09\n```": "date 2025-01-09",
    "Turn catchup off." + cell("airflow.runs").replace("\n", "\n\n", 1).rstrip(): "cell below",
    "Type `airflow dags resume daily_sales`.": "Airflow has no `airflow dags resume",
    "Add `--reprocess`.": "Airflow has no `--reprocess`",
    tab("Airflow 2", "airflow backfill create --dag-id x"): "Airflow 2 has no `airflow backfill",
    tab("Airflow 2", "airflow dags list-runs x"): "Airflow 2 has no `airflow dags list-runs x`",
    f"It parses {{cite}}`every 5 minutes {PARSES}`.": "defaults to 30",
    "In Airflow 2 it {cite}`waits <docs:faq.html>`.": "but leads to Airflow 3",
    "You can [drain it](news.md#draining), from Airflow 3.3.": 'a section marked "From 3.4"',
    "```text\nday of week 0-6, from Monday\n```": 'the weekday "Monday" in a diagram',
    "A trigger timetable starts it on {claim}`Jan 2 <first.started_at>`.": '"trigger timetable"',
    f"With catchup on, {SKIPS}.": 'about "catchup off"',
    f"| `catchup=True` |\n|---|\n| {SKIPS} |": 'about "catchup off"',
    f"## Another\n\n`daily_sales` comes next.\n{OTHER}": "does not play `daily_sales`",
}
GOOD = f"""\
{cell("settings = dict(soft_fail=True)")}
Airflow 2's interval timetable starts `daily_sales` on {{claim}}`Jan 2 <first.started_at>`.
Airflow 2 has `schedule_interval`, and Airflow 3 has `airflow backfill create`.
Its `start_date` is `datetime(2025, 1, 1)`. {{advice}}`` Try `0 7 * * *`. ``
It parses {{cite}}`every 30 seconds {PARSES}`. In Airflow 2 it {{cite}}`waits <docs2:faq.html>`.
You can [drain it](news.md#draining), from Airflow 3.4. Does Airflow wait? Ask the scheduler.
Our run is late, and the owner waits. A report is due. Open it in Airflow, or in Python.

With catchup off, [{SKIPS}](news.md). In both versions, with `catchup=False`,
{{rule}}`Airflow makes *only* a latest run <skips>`.

{tab("Airflow 2", "airflow dags list-runs -d x")}

:::{{parsed-literal}}
first  ─ {{claim}}`Thursday <first.started_at>`
:::
"""


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    """Gives the messages for the lines of a passage."""
    book = Book(tmp_path_factory.mktemp("statements"))
    book.write("book/rules/sample.py", RULES)
    book.write("book/dags/weekly_sales.py", DAG.replace("daily_sales", "weekly_sales"))
    book.page("news", NEWS).chapter(GOALS + GOOD + "\n" + "\n\n".join(BAD) + "\n")
    text = (book.source / "book/one.md").read_text()
    found = book.check().failures

    def within(passage):
        first = text[: text.index(passage)].count("\n") + 1
        return [one.message for one in found if first <= one.line <= first + passage.count("\n")]

    return within


@pytest.mark.parametrize("passage", BAD)
def test_each_kind_of_mistake_fails(failures, passage):
    (message,) = failures(passage)
    assert BAD[passage] in message


def test_each_sentence_of_a_definition_is_backed(book):
    term = "run\n: {advice}`One go of a DAG.` It is quick. [Chapter 1](index.md).\n"
    book.page("glossary", f"# Glossary\n\n{term}")
    book.assert_fails(("quick", 'the definition "It is quick." rests on nothing'))


def test_true_statements_pass(failures):
    assert failures(GOOD) == []


def test_a_comment_must_fit_its_cron(book):
    lines = {
        'a = "0 6 * * *"  # Every day at 06:00.': None,
        '# At midnight, Monday to Friday.\nb = f("0 0 * * 1-5", zone="UTC")': None,
        'c = "0 6 * * *"  # Every weekday at 06:00.': '"weekday" of the cron `0 6 * * *`',
        'd = "0 7 * * 1"  # Mondays at 06:00.': '"06:00" of the cron `0 7 * * 1`',
        'f = "0 6 * * 2"  # Every six hours.': '"six hours" of the cron',
        'g = "0 9 * * Mon-Fri"  # Each morning, on weekdays.': None,
        "h = '0 9 * * *'  # At noon.": '"noon" of the cron',
        '# On Tuesdays.\ne = "0 7 * * 3"': '"Tuesdays" of the cron `0 7 * * 3`',
    }
    book.write("book/dags/crons.py", "\n".join(lines) + "\n")
    book.chapter("```{literalinclude} dags/crons.py\n```\n")
    book.assert_fails(*(("literalinclude", said) for said in lines.values() if said))
