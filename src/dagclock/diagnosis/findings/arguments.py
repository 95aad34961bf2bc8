"""DAG arguments that sit in `default_args`, which only tasks read."""

from collections.abc import Iterator

from dagclock.dagfile import Argument
from dagclock.diagnosis.findings.finding import Finding, Severity
from dagclock.diagnosis.phrases import by_version
from dagclock.diagnosis.subject import Subject
from dagclock.diagnosis.words import describe
from dagclock.timetables import NullTimetable

SCHEDULE_NAMES = ("schedule", "schedule_interval", "timetable")


def misplaced(subject: Subject) -> Iterator[Finding]:
    for argument in subject.found.misplaced:
        name = "schedule" if argument.name in SCHEDULE_NAMES else argument.name
        code = f"{name if name in ('schedule', 'catchup') else 'argument'}-in-default-args"
        is_overruled = name in subject.found.arguments
        severity: Severity = "error" if name == "schedule" and not is_overruled else "warning"
        message = f"{argument.name} is in default_args, where Airflow ignores it."
        if instead := _instead(subject, argument, name):
            message += f" {by_version(instead, len(subject.importing))}"
        remedy = (
            f"Remove it; the DAG has its own {name}."
            if is_overruled
            else f"Pass {name}={argument.source} to the DAG itself."
        )
        yield Finding(code, severity, argument.line, message, remedy)


def _instead(subject: Subject, argument: Argument, name: str) -> dict[int, str]:
    """What each version does in its place."""
    sentences = {}
    for major, forecast in subject.forecasts.items():
        dag = forecast.dag
        if name == "schedule":
            words = describe(dag.timetable, dag.condition, forecast.zone)
            is_manual = isinstance(dag.timetable, NullTimetable) and not dag.condition
            sentences[major] = f"The DAG runs {'only when triggered' if is_manual else words}."
        elif name == "catchup":
            sentences[major] = (
                f"Catchup is {'on' if dag.catchup else 'off'}, and unpausing makes "
                f"{forecast.backlog_words}."
            )
        elif hasattr(dag, name):
            sentences[major] = f"The DAG has {argument.name}={getattr(dag, name)}."
    return sentences


CHECKS = (misplaced,)
