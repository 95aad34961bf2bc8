"""The words around an answer of `why`."""

from dagclock.diagnosis.why import Answer, Answers
from dagclock.model.instants import spell
from dagclock.views.wording import ASSUMED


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
