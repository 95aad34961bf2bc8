"""The words of `why`, which the terminal, the explorer and the library share."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from dagclock.dagfile import Need
from dagclock.diagnosis.reasons import Cause, Reason
from dagclock.diagnosis.why import Answers
from dagclock.model.instants import spell
from dagclock.scheduler.decisions import Decision
from dagclock.views.gap_words import gap_words
from dagclock.views.phrases import alike
from dagclock.views.sentences import cause_words, filled
from dagclock.views.wording import ASSUMED

WAS = {"known": "was", "expected": "should have been", "forecast": "should be"}
ASSUMPTIONS = {
    "story-over": "The scenario ends at {end}; nobody stepped in after that.",
    "as-set": "All is as set above, and nobody steps in.",
    "deployed-long-ago": (
        "The file was deployed and unpaused before its start_date (a year earlier, if it has no "
        "fixed one), and has not changed since."
    ),
    "installation": "It is {installation}.",
    "all-went-well": "The scheduler was up, all work succeeded at once, and nobody stepped in.",
    "all-took-time": "The scheduler was up, each run took {span}, and nobody stepped in.",
    "no-start-date": "No start_date is given, so it is taken to be well before: {start}.",
    "recent-only": "Only the latest runs are simulated; the earlier ones held nothing up.",
    "leapt": "Earlier runs came on time; only the last are simulated.",
    "standard-provider": "On Airflow 2, apache-airflow-providers-standard has been installed.",
    "pools-exist": "Every pool exists, and has free slots.",
    "sensors-succeed": "A sensor for something outside Airflow, such as a file, found it at once.",
    "others-succeed": "A DAG that is waited for or triggered, and is not played here, succeeded.",
    "loops-succeed": "A sensor that waits, in the end, for its own DAG succeeded at once.",
    "no-other-producers": "Only the DAGs that were read updated assets.",
    "never-held-up": "It was never paused or held up, which would shift a timedelta's run times.",
    "continuous": "A run of the @continuous DAG was still going, as one nearly always is.",
    "whole-history": "The history lists every run, and has the latest times of a cleared one.",
    "one-page": (
        "The history is only one page of a longer list. A run on another page may have been in "
        "the way, or may fill a gap."
    ),
    "other-dags": "The runs of {dag_ids:some} are left out, as no file that was read has them.",
    "same-file": "The file had this schedule all through the history.",
    "stays-so": "From now on no active run ends, new ones succeed at once, and nobody steps in.",
    "no-gaps-sought": "Missing runs are not looked for in a partitioned DAG.",
    "earlier-meaning": (
        "The clocks skip or repeat {text}, so it is taken as {earlier}. For {later}, write {iso}."
    ),
}
LIVE_ONLY = {
    "paused": "Was the DAG paused? New DAGs are. (airflow dags list)",
    "scheduler-down": "Was the scheduler down? (airflow jobs check --job-type SchedulerJob)",
    "import-error": "Did the file import there? (airflow dags list-import-errors)",
    "runs-in-the-way": (
        "Had max_active_runs been reached, or did a manual run hold the logical date? "
        "(airflow dags list-runs)"
    ),
    "left-unfinished": (
        "Was the run in the way at work, or had a pause or a scheduler that was down left it "
        "unfinished?"
    ),
    "tasks": (
        "What are the tasks of the unfinished run doing? "
        "(airflow tasks states-for-dag-run {dag_id:quoted} {run_id:quoted})"
    ),
}


class WordedReason(Reason):
    """What `Airflow.why` gives. A cell shows it by returning it."""

    @property
    def message(self) -> str:
        return message(self)

    def __repr__(self) -> str:
        return f"{self.code}: {self.message} Simulated for {self.release}."

    def _repr_html_(self) -> str:
        from html import escape  # Slow to import, and only a page needs it.

        by_code = groupby(zip(self.codes, _sentences(self), strict=True), key=itemgetter(0))
        return "".join(
            f'<p class="dagclock-reason"><code>{code}</code> '
            f"{escape(' '.join(sentence for _, sentence in pairs))}</p>"
            for code, pairs in by_code
        )


class Telling(NamedTuple):
    """One reason in words. Releases for which these are equal are shown together."""

    code: str
    message: str
    runs_around: dict[str, str]  # By label.
    chapter: int
    gaps: list[tuple[str, str | None]]  # The dates of each, and the command that fills it.
    needs: tuple[Need, ...]  # The outside values that would settle what is unknown.


def message(reason: Reason) -> str:
    return " ".join(_sentences(reason))


def fault_words(decision: Decision, fault: Cause) -> str:
    return f"{decision.dag.dag_id}, at {spell(decision.since)}: {cause_words(fault)}"


def tellings(answers: Answers) -> Iterator[tuple[str, Telling]]:
    """Each different answer, under the name of its DAG and of the releases that give it."""
    has_files = len({reason.file for reason in answers.reasons}) > 1
    by_dag: dict[tuple[str, str], list[dict[str, Telling]]] = {}
    for reason in answers.reasons:
        name = reason.dag_id or (has_files and reason.file) or "The file"
        told = _telling(reason)
        # DAGs whose ids are unknown share a name.
        dags = by_dag.setdefault((name, reason.file or ""), [])
        if not (free := [each for each in dags if reason.release.name not in each]):
            dags += (free := [{}])
        free[0][reason.release.name] = told
    for (name, _), dags in sorted(by_dag.items()):
        for by_release in dags:
            yield from ((f"{name} on {who}", told) for who, told in alike(by_release).items())


def assumptions(answers: Answers) -> list[str]:
    return [filled(ASSUMPTIONS[case], values) for case, values in answers.assumptions]


def live_only(answers: Answers) -> list[str]:
    return [filled(LIVE_ONLY[case], values) for case, values in answers.live_only]


def caveats(answers: Answers) -> dict[str, list[str]]:
    """By heading, what the answers rest on."""
    lists = {
        ASSUMED: assumptions(answers),
        "Only the live installation can tell": live_only(answers),
    }
    return {heading: sentences for heading, sentences in lists.items() if sentences}


def _telling(reason: Reason) -> Telling:
    return Telling(
        code=reason.code,
        message=message(reason),
        runs_around=_runs_around(reason),
        chapter=reason.chapter,
        gaps=gap_words(reason),
        needs=tuple(dict.fromkeys(need for spot in reason.blind_spots for need in spot.needs)),
    )


def _sentences(reason: Reason) -> Iterator[str]:
    just_named = None
    for cause in reason.causes:
        run = cause.facts.get("run")
        the_run = run and ("that run" if run is just_named else f"the run {run.run_id}")
        yield cause_words(cause, was=WAS[reason.runs_are], the_run=the_run, zone=reason.zone)
        just_named = run


def _runs_around(reason: Reason) -> dict[str, str]:
    runs = {}
    if reason.previous_at:
        expected = "" if reason.runs_are == "known" else "expected at "
        runs["Run before: "] = f"{expected}{spell(reason.previous_at, reason.zone)}."
    if reason.next_at:
        runs["Next run: "] = f"{spell(reason.next_at, reason.zone)}."
    elif not reason.next_is_known:
        runs["Next run: "] = "it cannot be told from here."
    elif reason.code != "import-error":
        runs["Next run: "] = "none, as things stand."
    return runs
