"""The words around an answer, which the terminal and the explorer both use."""

from datetime import datetime, timedelta, tzinfo

from dagclock.diagnosis import DeployedDag, Deployment
from dagclock.model.instants import MONTHS, WEEKDAYS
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


def not_listed(count: int) -> str:
    return f"Not among that release's first {counted(count, 'run')}."


def hidden_dags(deployment: Deployment) -> str:
    """The heading over what may make DAGs that the reader cannot see."""
    return "More DAGs may be made here" if deployment.dags else "DAGs may be made here"


def no_findings(dag: DeployedDag) -> str:
    return "None in what could be read." if dag.unknowns else "None."


def short_time(at: datetime, zone: tzinfo, beside: datetime) -> str:
    """`at` with no more than is needed to place it next to `beside`."""
    local = at.astimezone(zone)
    time = f"{local:%H:%M:%S}" if local.second else f"{local:%H:%M}"
    if abs(beside.date() - local.date()) < timedelta(days=7):
        return f"{WEEKDAYS[local.weekday()]} {time}"
    if local.time() == beside.time():
        return f"{local:%Y-%m-%d}"
    if local.year != beside.year:
        return f"{local:%Y-%m-%d} {time}"
    return f"{MONTHS[local.month - 1]} {local.day} {time}"
