"""Runs each page again on the older releases, at its end or in a second process meanwhile.

A *rerun* is named after the one release that stands in for the newest of its line. Cells and claims
are a small part of a build, so running them again costs little more than replaying their scenarios
would, and it also covers what a scenario's runs do not show, such as a reason or a default.
"""

import os
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from dagclock.book.session import Session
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
    lines: frozenset[int]  # Those that the page has asked for so far. The others need no rerun.
    only_on: frozenset[int] | None = None  # The reruns of other lines pass over it.

    def take(self, run: str, session: Session) -> Any:
        is_needed = self.only_on is None or RELEASES[run].major in self.only_on
        return self.job(session) if is_needed else None

    @property
    def runs(self) -> list[str]:
        return [run for run in older_releases() if RELEASES[run].major in self.lines]

    def session_for(self, run: str) -> Session:
        return Session(self.page, self.seconds, rerun_on=lineup(run))


class Reruns:
    """Takes a page's steps one by one, and answers them all at its end."""

    def __init__(self) -> None:
        self._steps: list[RerunStep] = []

    def send(self, step: RerunStep) -> None:
        self._steps.append(step)

    def end_page(self) -> dict[str, list[Any]] | None:
        """By rerun, the result of each step. None if the process that ran them has died."""
        steps, self._steps = self._steps, []
        results = {}
        for run in steps[-1].runs:
            with closing(steps[-1].session_for(run)) as session:
                results[run] = [step.take(run, session) for step in steps]
        return results

    def stop(self) -> None:
        pass


class Worker(Reruns):
    """Does each step at once, in a second process, for when a core is free."""

    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        # Not a `multiprocessing.Process`, which a build under `serve` may not start.
        self._pid = os.fork()
        if not self._pid:
            try:
                self._pipe.close()
                _serve(theirs)
            except (EOFError, ConnectionError):  # The build is over.
                pass
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        theirs.close()

    def send(self, step: RerunStep) -> None:
        with suppress(ConnectionError):  # `end_page` tells of it.
            self._pipe.send(step)

    def end_page(self) -> dict[str, list[Any]] | None:
        try:
            self._pipe.send(None)
            results: dict[str, list[Any]] = self._pipe.recv()
        except (EOFError, ConnectionError):
            return None
        return results

    def stop(self) -> None:
        self._pipe.close()
        os.waitpid(self._pid, 0)


def _serve(pipe: Connection) -> None:
    while True:
        steps: list[RerunStep] = []
        sessions: dict[str, Session] = {}
        results: dict[str, list[Any]] = {}
        with ExitStack() as exits:
            while step := pipe.recv():
                steps.append(step)
                for run in step.runs:
                    if run not in sessions:
                        session = step.session_for(run)
                        sessions[run], results[run] = exits.enter_context(closing(session)), []
                    due = steps[len(results[run]) :]
                    results[run] += [one.take(run, sessions[run]) for one in due]
            pipe.send(results)
