"""What an author writes rules with."""

import inspect
import re
from collections.abc import Callable, Generator
from dataclasses import dataclass
from datetime import datetime
from types import SimpleNamespace
from typing import Any

from dagclock.airflow import Airflow, observer
from dagclock.book.release_words import in_order, read_releases
from dagclock.errors import DagclockError
from dagclock.model.release import RELEASES, Release, release_named
from dagclock.views.table import Runs

# What a rule may be `about`.
OPPOSITES = [
    ("catchup on", "catchup off"),
    ("interval timetable", "trigger timetable"),
    ("cron", "timedelta"),
    ("execution_timeout", "dagrun_timeout"),
]
CASES = [case for pair in OPPOSITES for case in pair]


@dataclass(frozen=True)
class StoryStep:
    """One action, or one stretch of waiting, with what stood before and after it."""

    action: str  # As in a scenario, such as "unpause", or else "wait".
    event: dict[str, Any]
    since: datetime
    now: datetime
    before: Runs
    runs: Runs
    paused: frozenset[str]  # The ids of the DAGs that are paused after it.

    @property
    def made(self) -> Runs:
        return self.runs[len(self.before) :]


class Story(SimpleNamespace):
    """What was drawn and what the story returned, by name, beside its first `Airflow`."""

    airflow: Airflow
    runs: Runs
    steps: list[StoryStep]

    def did(self, *actions: str) -> list[StoryStep]:
        return [step for step in self.steps if step.action in actions]


class _Witness:
    """Notes the steps of the first `Airflow` that a story makes."""

    def __init__(self) -> None:
        self.airflow: Airflow | None = None
        self.steps: list[StoryStep] = []
        self._events = 0

    def release_for(self, version: int | str) -> Release:
        return release_named(version)

    def stopped(self, airflow: Airflow) -> None:
        if self.airflow is None:
            self.airflow, self._now, self._runs = airflow, airflow.now, airflow.runs
        elif airflow is self.airflow:
            event = dict(airflow.events[-1]) if len(airflow.events) > self._events else {}
            paused = frozenset(key for key, dag in airflow.simulation.dags.items() if dag.paused)
            action, runs = event.get("do", "wait"), airflow.runs
            self.steps.append(
                StoryStep(action, event, self._now, airflow.now, self._runs, runs, paused)
            )
            self._events, self._now, self._runs = len(airflow.events), airflow.now, runs


@dataclass(frozen=True, eq=False)
class Stories:
    """A kind of story. All the rules that name it share the stories that are drawn."""

    tell: Callable[..., dict[str, Any] | None]
    choices: dict[str, Any]
    count: int

    def play(self, release: str, drawn: dict[str, Any]) -> Story:
        witness = _Witness()
        token = observer.set(witness)
        try:
            more = self.tell(release, **drawn) or {}
        finally:
            observer.reset(token)
        if witness.airflow is None or witness.airflow.release.name != release:
            raise DagclockError("a story must make an `Airflow` of the version that it is given")
        for dag_id, unmodelled in witness.airflow.unmodelled:
            raise DagclockError(f"{dag_id} has {unmodelled.what}, which is not simulated")
        seen = {"airflow": witness.airflow, "runs": witness.airflow.runs, "steps": witness.steps}
        return Story(**drawn | seen | more)


def stories(count: int = 8, **choices: Any) -> Callable[[Callable[..., Any]], Stories]:
    """Marks a function of a version and of one value for each keyword.

    A keyword's choices are a list with the simplest first, or a Hypothesis strategy.
    `count` is how many stories each release plays, at least.
    """
    return lambda tell: Stories(tell, choices, count)


Property = Callable[[Story], Generator[object, None, None]]


@dataclass(frozen=True, eq=False)
class Rule:
    holds: Property
    kinds: tuple[Stories, ...]
    releases: tuple[str, ...]
    about: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.holds.__name__

    @property
    def wordings(self) -> tuple[str, ...]:
        return paragraphs(inspect.getdoc(self.holds) or "")


def paragraphs(docstring: str) -> tuple[str, ...]:
    return tuple(" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", docstring))


def releases_for(on: int | str | None) -> tuple[str, ...]:
    """`on` is a line, such as 3, or releases as a mark names them: "from 3.2". None is all."""
    if isinstance(on, str):
        return tuple(in_order(read_releases(on)))
    return tuple(name for name, release in RELEASES.items() if on in (None, release.major))


def rule(
    *kinds: Stories, on: int | str | None = None, about: str = ""
) -> Callable[[Property], Rule]:
    """Marks a generator of what must be true of a story. If it yields nothing, it does not apply.

    `about` names the cases that it is limited to: "catchup off, trigger timetable".
    """
    cases = tuple(about.split(", ")) if about else ()
    if not set(cases) <= set(CASES):
        raise DagclockError(f"a rule can be about {', '.join(CASES)}; not {about!r}")
    releases = releases_for(on)

    def mark(holds: Property) -> Rule:
        if not (kinds and releases and inspect.isgeneratorfunction(holds)):
            raise DagclockError(f"{holds.__name__} needs stories, releases and a `yield`")
        return Rule(holds, kinds, releases, cases)

    return mark
