"""The words around an answer, which the terminal and the explorer both use."""

from datetime import datetime, timedelta, tzinfo

from dagclock.diagnosis.report import Explanation, Report
from dagclock.diagnosis.why import Answer, Answers
from dagclock.model.instants import MONTHS, WEEKDAYS, spell
from dagclock.model.plurals import counted
from dagclock.views.chapters import CHAPTERS

UNPAUSING = "When it is unpaused"
NEXT_RUNS = "Next runs"
CLOCK_CHANGES = "Clock changes in the next 13 months"
UNKNOWN = "Not known without running the file"
FINDINGS = "Findings"
ASSUMED = "Assumed"
NO_DAG = "No DAG was found."


def chapter(number: int) -> str:
    return f"Chapter {number}: {CHAPTERS[number].title}"


def summary(dag: Explanation) -> str:
    """The schedule as a sentence."""
    in_zone = f" ({dag.timezone or 'zone unknown'})" if dag.subject.crons else ""
    return f"{dag.description}{in_zone}."


def labelled(dag: Explanation, texts: dict[int, str]) -> list[tuple[str, str]]:
    """Each version's name and text; or one text with no name, if all versions share it."""
    if len(set(texts.values())) == 1 and len(texts) == len(dag.subject.question.releases):
        return [("", next(iter(texts.values())))]
    return [(f"Airflow {major}", text) for major, text in texts.items()]


def not_listed(count: int) -> str:
    return f"Not among that version's first {counted(count, 'run')}."


def hidden_dags(report: Report) -> str:
    """The heading over what may make DAGs that the reader cannot see."""
    return "More DAGs may be made here" if report.dags else "DAGs may be made here"


def no_findings(dag: Explanation) -> str:
    return "None in what could be read." if dag.unknown else "None."


def runs_around(answer: Answer) -> dict[str, str]:
    """By label, the run before the instant and the one after it."""
    runs = {}
    if answer.previous_at:
        runs["Run before: "] = f"{spell(answer.previous_at, answer.zone)}."
    if answer.reason and answer.reason.code != "import-error":
        runs["Next run: "] = _next_run(answer)
    return runs


def _next_run(answer: Answer) -> str:
    coming = answer.reason and answer.reason.next_at
    lacking = "none, as things stand" if answer.next_is_known else "it cannot be told from here"
    return f"{spell(coming, answer.zone) if coming else lacking}."


def caveats(result: Answers) -> dict[str, list[str]]:
    """By heading, what the answers rest on."""
    lists = {ASSUMED: result.assumptions, "Only the live installation can tell": result.live_only}
    return {heading: sentences for heading, sentences in lists.items() if sentences}


def short_time(at: datetime, zone: tzinfo, beside: datetime) -> str:
    """`at` with no more than is needed to place it next to `beside`."""
    local = at.astimezone(zone)
    time = f"{local:%H:%M:%S}" if local.second else f"{local:%H:%M}"
    if abs(beside.date() - local.date()) < timedelta(days=7):
        return f"{WEEKDAYS[local.weekday()]} {time}"
    if local.time() == beside.time():
        return f"{local:%Y-%m-%d}"
    return f"{MONTHS[local.month - 1]} {local.day} {time}"
