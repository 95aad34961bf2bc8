"""What a reader would paste from any page works on the real Airflow that it is offered for."""

import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest

from dagclock import Airflow
from dagclock.errors import InvalidSchedule
from dagclock.model.release import NEWEST, RELEASES
from tests.airflow.environments import ROOT, python_for
from tests.airflow.real import PROCESSES, run_inside
from tests.airflow.recipes import Story, stories
from tests.airflow.snippets import EVERY, Snippet, snippets_of
from tests.airflow.test_example_dags import EVERY_RELEASE

pytestmark = pytest.mark.xdist_group("pasted")

BOOK = ROOT / "book"
TRIED = list(RELEASES.values() if EVERY_RELEASE else NEWEST.values())
# test_lab.py follows the lab from its first command to its last.
PAGES = [page for page in sorted(BOOK.glob("*.md")) if page.name != "lab.md"]
SNIPPETS = [snippet for page in PAGES for snippet in snippets_of(page)]
ANY_DAG = "card_payments"
NOW = "2025-03-01T12:00Z"  # After the dates in the commands.
MISTAKES = [
    Snippet("mistakes", 0, kind, text, EVERY, is_inline=True)
    for kind, text in [
        ("command", "airflow dags trigger --no-such-option"),
        ("command", "airflow dags list-run"),
        ("command", "airflow dags trigger no_such_dag"),
        ("command", "airflow config get-value core dag_folder"),
        ("template", "{{ dag_run.logical_day }}"),
        ("template", "{{ dag_run.run_after.in_tz('UTC') }}"),
        ("settings", "[core]\ncatchup_by_default = True"),
        ("import", "from airflow.timetables import Cron"),
        ("python", (BOOK / "dags/till_report.py").read_text().replace("macros.", "")),
    ]
]


class Answers(NamedTuple):
    problems: dict[Snippet, str | None]
    how: dict[Snippet, str]  # A command is "run", "parsed" or "named".
    stories: dict[str, Story]
    runs: dict[str, list[dict]]


def command_job(snippet, release):
    """The command, and what happens before it: the DAG that it names is deployed, and has a run."""
    text = re.sub(r"\b(DAG_ID|stock)\b", ANY_DAG, snippet.text)
    named = (word for word in shlex.split(text) if (BOOK / "dags" / f"{word}.py").is_file())
    dag_id = next(named, ANY_DAG)
    source = (BOOK / "dags" / f"{dag_id}.py").read_text(encoding="utf-8")
    try:
        Airflow(release.name, NOW).deploy(source)
    except InvalidSchedule:  # The file is for the other line, but a reader's own would not be.
        source = (BOOK / "dags" / f"{ANY_DAG}.py").read_text().replace(ANY_DAG, dag_id)
    steps = [{"do": "deploy", "source": source}, {"do": "trigger", "dag_id": dag_id}]
    setup = [step | {"at": NOW} for step in steps]
    return {"text": text, "is_inline": snippet.is_inline, "setup": setup}


def ask(release):
    offered = dict(enumerate(each for each in SNIPPETS + MISTAKES if release.name in each.releases))
    jobs = {"commands": {}, "blocks": {}}
    for key, snippet in offered.items():
        if snippet.kind == "command":
            jobs["commands"][key] = command_job(snippet, release)
        elif snippet.kind != "unrecognised":
            jobs["blocks"][key] = {"kind": snippet.kind, "text": snippet.text}
    jobs["plugins"] = {file.name: file.read_text() for file in (BOOK / "plugins").glob("*.py")}
    with TemporaryDirectory() as name:
        asked, answered = Path(name, "jobs.json"), Path(name, "answers.json")
        told = stories(release, inbox=Path(name))
        jobs["recipes"] = {title: story.events for title, story in told.items()}
        asked.write_text(json.dumps(jobs))
        run_inside(python_for(release), "pasted", asked, answered)
        found = json.loads(answered.read_text())
    problems = found["blocks"] | {key: each["problem"] for key, each in found["commands"].items()}
    return Answers(
        {offered[int(key)]: problem for key, problem in problems.items()},
        {offered[int(key)]: each["how"] for key, each in found["commands"].items()},
        told,
        found["recipes"],
    )


@pytest.fixture(scope="module")
def answers():
    with ThreadPoolExecutor(PROCESSES) as pool:
        return dict(zip(TRIED, pool.map(ask, TRIED), strict=True))


@pytest.fixture(params=TRIED, ids=str)
def release(request):
    return request.param


def test_every_block_is_of_a_kind_that_we_know():
    assert [str(each) for each in SNIPPETS if each.kind == "unrecognised"] == []


@pytest.mark.parametrize("kind", ["command", "template"])
def test_it_works_on_each_release_that_it_is_offered_for(answers, release, kind):
    problems = answers[release].problems
    # A command's bare name cannot be pasted, and may well be that of the other line.
    named = {one for each in answers.values() for one, how in each.how.items() if how == "named"}
    tried = [each for each in SNIPPETS if each.kind == kind and each in problems.keys() - named]
    assert tried
    wrong = [f"{each}\n    {problems[each]}" for each in tried if problems[each]]
    assert not wrong, "\n".join(wrong)


def test_most_commands_are_run_and_not_only_parsed(answers, release):
    how = list(answers[release].how.values())
    assert how.count("run") > len(how) / 2


def test_python_that_works_on_the_newest_of_a_line_works_on_the_rest(answers, release):
    problems, newest = answers[release].problems, answers[NEWEST[release.major]].problems
    listings = [each for each in SNIPPETS if each.kind == "python" and each in problems]
    assert listings
    wrong = [
        f"{each}\n    {problems[each]}"
        for each in listings
        if problems[each] and not newest.get(each)
    ]
    assert not wrong, "\n".join(wrong)


def test_everything_works_on_some_release(answers):
    for snippet in SNIPPETS:
        tried = [each for each in answers.values() if snippet in each.problems]
        problems = [each.problems[snippet] for each in tried]
        assert not (problems and all(problems)), f"{snippet}\n    {problems}"


def test_mistakes_are_noticed(answers, release):
    assert [str(each) for each in MISTAKES if not answers[release].problems[each]] == []


def test_each_recipe_has_a_story():
    listed = {Path(each.file).stem for each in SNIPPETS if each.page == "recipes.md" and each.file}
    assert listed == {story.dag_id for story in stories(NEWEST[3], Path()).values()}


@pytest.mark.parametrize("name", stories(NEWEST[3], Path()))
def test_a_recipe_gives_its_result_however_it_is_started(answers, release, name):
    runs = answers[release].runs[name]
    results = [", ".join(run["said"]) or run["state"] for run in runs]
    assert results == answers[release].stories[name].results


def test_a_wait_ends_at_the_first_poke_after_the_file_or_the_deadline(answers, release):
    found, missed, *_ = answers[release].runs["bank_statement"]
    assert found["ended_at"].startswith("2025-01-06T12:30")  # 07:30 in New York.
    assert missed["ended_at"].startswith("2025-01-07T14:10")


PAGE = """
# Title

Type `airflow version`. In Airflow 2, `airflow dags backfill`. {on}`From 3.3`, write `{{ ds }}`.

| Airflow 2 | Airflow 2.11 and 3 |
|---|---|
| `airflow webserver` | `airflow api-server` |

::::{tab-set}
:::{tab-item} Airflow 2
```console
$ airflow dags list \\
    -o json > dags.json && airfow info
output
```
:::
::::

## Later

:::{section-on} From 3.4
:::

- In a list:

  ```python
  import airflow
  ```

## Last

```sql
SELECT 1
```
"""


def test_snippets_are_found_with_their_releases(tmp_path):
    (page := tmp_path / "page.md").write_text(PAGE)
    two = {"2.10", "2.11"}
    assert [(each.line, each.kind, each.releases) for each in snippets_of(page)] == [
        (4, "command", EVERY),
        (4, "command", two),
        (4, "template", {name for name in EVERY - two if name >= "3.3"}),
        (8, "command", two),
        (8, "command", EVERY - {"2.10"}),
        (12, "command", two),
        (12, "unrecognised", two),
        (27, "python", {name for name in EVERY - two if name >= "3.4"}),
        (33, "unrecognised", EVERY),
    ]
