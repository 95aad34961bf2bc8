"""False sentences around true figures. Each kind is a page of one small book."""

import pytest

from tests.book.books import OPENING, Book, cell

pytestmark = pytest.mark.xdist_group("context")

SETUP = OPENING + cell(
    """
    from datetime import datetime, timedelta
    from dagclock import timeline

    three = Airflow(version=3, now="2024-12-31 09:00")
    three.deploy("dags/daily_sales.py", unpause=True)
    three.deploy("dags/daily_sales.py", dag_id="idle", dagrun_timeout=timedelta(hours=2))
    three.run_until("2025-01-03 21:00")
    old, new = (one.runs[0] for one in (airflow, three))
    local = first.in_zone("America/New_York")
    """
)
JAN_2 = "{claim}`Jan 2 <old.started_at>`"
JAN_1 = "{claim}`Jan 1 <new.started_at>`"
MIDNIGHT = "{claim}`00:00 <old.started_at>`"
THREE = "{claim}`three <len(airflow.runs)>`"
DAY = "{claim}`a day <old.started_at - old.logical_date>`"


def quiz(question, *options, on="old.started_at"):
    body = "".join(f"{option}\n  Because of {'a' * n}.\n" for n, option in enumerate(options, 1))
    return f":::{{quiz}} {on}\n{question}\n\n{body}:::"


# For each kind, what the failure says and the passages that must fail with it.
FALSE = {
    "version": (
        "stands under",
        f"In Airflow 3, the first run is on {JAN_2}.",
        f"It is on {JAN_1} in Airflow 2, and on {JAN_2} in Airflow 3.",
        f"The first run is on {JAN_2}, in Airflow 3.",
        f"Take **Airflow 3**. Its first run is on {JAN_2}.",
        f"On 3.1 it is {JAN_2}.",
        f"Airflow 3 waits, as Airflow 2 does, until {JAN_2}.",
        f"In both versions it is {JAN_2}.",
        "Airflow 2 starts it at {claim}`midnight <{old.started_at, new.started_at}>`.",
        f"| What | Airflow 3 |\n|---|---|\n| First | {JAN_2} |",
        f"| Airflow | First |\n|---|---|\n| 3 | {JAN_2} |",
        f"::::{{tab-set}}\n:::{{tab-item}} Airflow 3\nOn {JAN_2}.\n:::\n::::",
        f":::{{dropdown}} In Airflow 3\nOn {JAN_2}.\n:::",
        f":::{{admonition}} In Airflow 3\nOn {JAN_2}.\n:::",
        f"Airflow 3\n: On {JAN_2}.",
        f"In Airflow 3:\n\n- On {JAN_2}.",
        f"### Airflow 3 waits\n\nOn {JAN_2}.",
        quiz("When does Airflow 3 start it?", "- [ ] Jan 1", "- [x] Jan 2"),
        ":::{exercise}\nTry Airflow 3.\n:::\n\n```{solution-start}\n```\n"
        + cell("old")
        + f"On {JAN_2}.\n\n```{{solution-end}}\n```",
        cell('timeline(airflow, three, labels=["Airflow 3", "Airflow 2"])'),
    ),
    "lead-in": ("leads in to a cell", "Here is Airflow 3.\n" + cell("airflow.runs")),
    "argument": (
        "no DAG that it rests on has that",
        f"With catchup off, there are {THREE}.",
        f"With `max_active_runs=1` there are {THREE}.",
        f"| Schedule | First |\n|---|---|\n| `0 6 * * *` | {JAN_2} |",
        cell('timeline(airflow, labels=["Catchup off"])'),
    ),
    "zone": (
        "is a time in",
        f"At {MIDNIGHT} New York time.",
        f"At {MIDNIGHT} in Berlin.",
        f"We use Berlin time. It comes at {MIDNIGHT}.",
        f"At **{MIDNIGHT}** EST.",
        f"At {MIDNIGHT} (*Europe/Berlin*).",
        f"At {MIDNIGHT} UTC+2.",
        f"At {MIDNIGHT}, Eastern time.",
        f"At {MIDNIGHT} local time.",
        f"In Sydney it comes at {MIDNIGHT}.",
        f"| Berlin time |\n|---|\n| {MIDNIGHT} |",
        "In New York it is {claim}`19:00 <local.started_at>` EDT.",
    ),
    "part left outside": (
        "is not checked",
        "It is {claim}`9:00 <airflow.now + timedelta(hours=9)>` pm.",
        "It is *{claim}`9:00 <airflow.now + timedelta(hours=9)>`* in the evening.",
        f"It is {JAN_2} (2024).",
        "| Run count |\n|---|\n| seven |",
        "The default is `32`.",
        "Set `dagrun_timeout` to 3 hours." + cell("dict(dagrun_timeout=timedelta(hours=2))"),
        cell('timeline(airflow, labels=["Five runs"])'),
    ),
    "turn": (
        "which nothing checks",
        f"It does not start on {JAN_2}.",
        f"It never starts on {JAN_2}.",
        f"It doesn't start on {JAN_2}.",
        f"No run starts on {JAN_2}.",
        f"{JAN_2} is not its day.",
        f"It starts before {JAN_2}.",
        f"It starts just after **{MIDNIGHT}**.",
        f"There are more than {THREE}.",
        f"It starts {DAY} earlier than its label.",
    ),
    "comparison": (
        "false claim",
        "It is {claim}`before Jan 2 <new.started_at > old.started_at>`.",
        "It is {claim}`after Jan 2 <new.started_at < old.started_at>`.",
        "It is {claim}`before Jan 3 <new.started_at < old.started_at>`.",
        "It is {claim}`a day early <old.started_at - old.logical_date>`.",
    ),
    "noun": (
        "does not",
        "There are {claim}`three tasks <len(airflow.runs)>`.",
        f"There are {THREE} DAGs.",
        f"It takes {THREE} hours.",
        f"There are {THREE} failed runs.",
        f"Of those, {THREE} are queued.",
        'There are {claim}`no <len(airflow.runs.where(state="failed"))>` manual runs.',
    ),
    "other date": (
        "but is read from",
        "It starts on {claim}`Jan 1 <old.logical_date>`.",
        f"Its logical date is {JAN_2}.",
        quiz("What is its logical date?", "- [x] Jan 2", "- [ ] Jan 1"),
        f"The `start_date` is {JAN_2}.",
        f"| | Old |\n|---|---|\n| `ds` | {JAN_2} |",
    ),
    "other run": (
        "is read from another",
        f"The second run is on {JAN_2}.",
        f"Its last run starts on {JAN_2}.",
        f"The manual run starts on {JAN_2}.",
        quiz("When does the third run start?", "- [x] Jan 2", "- [ ] Jan 4"),
    ),
    "other DAG": ("but is about", f"`idle` first runs on {JAN_1}."),
    "condition": (
        '" says',
        "It gives {claim}`nothing, and no error <new.data_interval_start == new.logical_date>`.",
        'So {claim}`it is not paused <three.is_paused("idle")>`.',
        "So {claim}`it has no tasks <old.has_tasks>`.",
        'So {claim}`it failed <old.state == "success">`.',
        "So {claim}`it has a task because it is new <old.has_tasks>`.",
        "So {claim}`it is late and costly <old.started_at > old.logical_date>`.",
    ),
    "nothing": (
        "checks nothing",
        '{claim}`Every run failed <all(r.state == "failed" for r in three.runs.of("idle"))>`.',
        'There are {claim}`no <len(three.runs.of("idle").where(state="failed"))>` failed runs.',
        'It has {claim}`no logical date <set(three.runs.of("idle").each("logical_date"))>`.',
        'They {claim}`agree <three.runs.of("idle") == three.runs[:0]>`.',
        cell('fine = all(run.has_tasks for run in three.runs.of("idle"))'),
    ),
    "selection": (
        "DagclockError",
        '{claim}`No runs <len(airflow.runs.where(run_type="schedule"))>` exist.',
        'It has {claim}`no runs <len(airflow.runs.of("daily_sale"))>`.',
    ),
    "refusal": (
        "refused an action",
        cell(
            """
            taken = Airflow(version=2, now="2025-01-03")
            taken.deploy("dags/daily_sales.py", unpause=True)
            taken.trigger("daily_sales", logical_date="2025-01-01")
            """
        ),
    ),
    "same option": (
        "mean the same",
        quiz("When?", "- [x] Jan 2 at 00:00 UTC", "- [ ] Jan 1 at 19:00 EST"),
        quiz("When?", "- [x] 00:00", "- [ ] noon", "- [ ] 12:00"),
        quiz("How many?", "- [x] 3", "- [ ] No runs", "- [ ] Zero", on="len(airflow.runs)"),
    ),
    "stray option": (
        "at the margin",
        quiz("When?", "- [x] Jan 2", "- [ ] Jan 3", " - [ ] Soon"),
        quiz("When?", "- [x] Jan 2", "- [ ] Jan 3", "- [] Soon"),
    ),
    "spoiler": (
        "gives this answer away",
        f"It is on {JAN_2}.\n\n" + quiz("When?", "- [x] Thursday", "- [ ] Friday"),
        cell("timeline(airflow)") + quiz("When?", "- [x] Jan 2", "- [ ] Jan 3"),
        quiz(
            "Which?", "- [x] It waits first <old.has_tasks>", "- [ ] It is off <not old.has_tasks>"
        )
        + "\n\nSome words.\n\n## It waits first",
    ),
    "link": ("leads to chapter 5", "See [chapter 4](05-cron.md)."),
    "premise": ("spelt out in no cell", "You pause it at {premise}`noon on Jan 9`."),
}

TRUE = [
    f"It is on {JAN_2} in Airflow 2, and on {JAN_1} in Airflow 3.",
    f"Airflow 3 does not wait as Airflow 2 did. It starts on {JAN_1}.",
    f"It starts on {JAN_2}, but Airflow 3 is quicker.",
    "Both versions start it at {claim}`midnight <{old.started_at, new.started_at}>`.",
    f"On 3.1 it is {JAN_1}.",
    f"It does not start until {JAN_2}. After {JAN_2}, it is daily.",
    f"With catchup on, `@daily` makes {THREE} scheduled runs, at {MIDNIGHT} UTC.",
    "It is {claim}`19:00 <local.started_at>`, New York time, which is "
    "{claim}`00:00 UTC <old.started_at>`.",
    "It is {claim}`before Jan 3 <old.started_at < airflow.runs[1].started_at>`.",
    "Its label is {claim}`a day earlier <old.logical_date - old.started_at>`.",
    "There are {claim}`more than two runs <len(airflow.runs) > 2>`.",
    'The DAG `idle` {claim}`is paused <three.is_paused("idle")>`, with '
    '{claim}`no runs <len(three.runs.of("idle"))>`.',
    "Set `retry_delay` to 5 minutes.",
    "It starts from {premise}`Jan 1`, and you pause it at {premise}`noon on Jan 9`."
    + cell('paused_at = "2025-01-09 12:00"'),
]


def page_of(passages):
    """The page, and the lines of each passage's section."""
    text, lines = SETUP, []
    for number, passage in enumerate(passages):
        start = text.count("\n")
        text += f"## Case {'i' * number}\n\n{passage}\n\n"
        lines.append(range(start + 1, text.count("\n") + 1))
    return text, lines


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    """Of a book with a page for each kind, by kind."""
    book = Book(tmp_path_factory.mktemp("context"))
    pages = {kind: passages for kind, (_, *passages) in FALSE.items()} | {"true": TRUE}
    for kind, passages in pages.items():
        book.page(kind.replace(" ", "-"), page_of(passages)[0])
    found = book.check().failures
    return {
        kind: [one for one in found if one.file == f"book/{kind.replace(' ', '-')}.md"]
        for kind in pages
    }


@pytest.mark.parametrize("kind", FALSE)
def test_a_false_sentence_fails(failures, kind):
    message, *passages = FALSE[kind]
    blamed = {failure.line for failure in failures[kind] if message in failure.message}
    places = zip(passages, page_of(passages)[1], strict=True)
    assert [passage for passage, lines in places if blamed.isdisjoint(lines)] == []


def test_true_sentences_in_ordinary_english_pass(failures):
    assert failures["true"] == []
