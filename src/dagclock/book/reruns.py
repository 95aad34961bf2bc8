"""Runs each page again on the older releases, at its end or in a second process meanwhile.

A *rerun* is named after the one release that stands in for the newest of its line. Cells and claims
are a small part of a build, so running them again costs little more than replaying their scenarios
would, and it also covers what a scenario's runs do not show, such as a reason or a default.
"""

from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from itertools import groupby
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from dagclock.book.session import Session
from dagclock.book.ties import Footprint, lines_tied_to
from dagclock.forks import Fork, ForkFailed
from dagclock.model.release import NEWEST, RELEASES, Release

FIRST_RUN = ""  # In place of a rerun's name: the run on the newest releases, which the page shows.


def older_releases() -> list[str]:
    return [name for name, release in RELEASES.items() if name != NEWEST[release.major].name]


def lineup(run: str) -> dict[int, Release]:
    """What `version=2` and `version=3` stand for in a run."""
    return NEWEST | {RELEASES[run].major: RELEASES[run]} if run else NEWEST


def newest_of(runs: list[str]) -> str:
    return FIRST_RUN if FIRST_RUN in runs else runs[-1]


@dataclass(frozen=True)
class RerunStep:
    """Something that the first run has done, for each rerun to do as well."""

    page: Path
    seconds: float
    job: Callable[[Session], Any]
    footprint: Footprint
    only_on: frozenset[int] | None = None  # The reruns of other lines pass over it.
    otherwise: Callable[[Session], object] | None = None  # For a cell, where it has no tie.

    def take(self, session: Session, line: int, ties: frozenset[int]) -> Any:
        if line in ties:
            return self.job(session) if self.only_on is None or line in self.only_on else None
        if self.otherwise:
            self.otherwise(session)
        return None


class _Sessions:
    """The reruns of one page. Each has a result for every step so far: None if it passed."""

    def __init__(self) -> None:
        self.results: dict[str, list[Any]] = {}
        self._sessions: dict[str, Session] = {}
        self._exits = ExitStack()
        self._ties: list[frozenset[int]] = []

    def catch_up(self, steps: list[RerunStep]) -> None:
        before, self._ties = self._ties, lines_tied_to(step.footprint for step in steps)
        for run in older_releases():
            line = RELEASES[run].major
            if run in self._sessions:
                self._go_back(run, steps, before)
            if any(line in lines for lines in self._ties):
                self._catch_up_on(run, steps)

    def _go_back(self, run: str, steps: list[RerunStep], before: list[frozenset[int]]) -> None:
        """For what a new step has tied in. It shares no variable with what was taken meanwhile."""
        session, line = self._sessions[run], RELEASES[run].major
        late = {n for n, lines in enumerate(before) if line in self._ties[n] - lines}
        for n in range(min(late, default=len(before)), len(before)):
            if n in late:
                self.results[run][n] = steps[n].take(session, line, self._ties[n])
            else:  # Its imports and functions, which a late step may have replaced.
                steps[n].take(session, line, frozenset())

    def _catch_up_on(self, run: str, steps: list[RerunStep]) -> None:
        if run not in self._sessions:
            session = Session(steps[0].page, steps[0].seconds, rerun_on=lineup(run))
            self._sessions[run], self.results[run] = self._exits.enter_context(closing(session)), []
        session, results, line = self._sessions[run], self.results[run], RELEASES[run].major
        due = list(zip(steps, self._ties, strict=True))[len(results) :]
        for is_cell, row in groupby(due, key=lambda pair: pair[0].otherwise is not None):
            with nullcontext() if is_cell else session.surroundings():
                results += [step.take(session, line, lines) for step, lines in row]

    def close(self) -> None:
        self._exits.close()


class Reruns:
    """Takes a page's steps one by one, and answers them all at its end."""

    def __init__(self) -> None:
        self._steps: list[RerunStep] = []

    def send(self, step: RerunStep) -> None:
        self._steps.append(step)

    def end_page(self) -> dict[str, list[Any]]:
        """By rerun, the result of each step. Raises `ForkFailed` if their process is gone."""
        steps, self._steps = self._steps, []
        with closing(_Sessions()) as reruns:
            reruns.catch_up(steps)
        return reruns.results

    def stop(self) -> None:
        pass


class Worker(Reruns):
    """Does each step at once, in a second process, for when a core is free."""

    def __init__(self) -> None:
        self._pipe, theirs = Pipe()

        def serve() -> None:
            self._pipe.close()
            with suppress(EOFError, ConnectionError):  # The build is over.
                while True:
                    theirs.send(_follow_page(theirs))

        self._fork = Fork(serve)
        theirs.close()

    def send(self, step: RerunStep) -> None:
        with suppress(ConnectionError):  # `end_page` tells of it.
            self._pipe.send(step)

    def end_page(self) -> dict[str, list[Any]]:
        try:
            self._pipe.send(None)
            results: dict[str, list[Any]] = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._fork.result()
            raise ForkFailed("has ended") from None
        return results

    def stop(self) -> None:
        self._pipe.close()
        self._fork.close()


def _follow_page(pipe: Connection) -> dict[str, list[Any]]:
    """None ends a page."""
    steps: list[RerunStep] = []
    with closing(_Sessions()) as reruns:
        while step := pipe.recv():
            steps.append(step)
            if not pipe.poll():
                reruns.catch_up(steps)
        reruns.catch_up(steps)
    return reruns.results
