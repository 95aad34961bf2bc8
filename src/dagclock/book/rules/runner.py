"""Tries rules in a second process while Sphinx reads the pages."""

import hashlib
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

import dagclock
from dagclock.book.report import Failure, Trial
from dagclock.book.source import ROLE, split_role
from dagclock.book.time_limit import TimeLimit, TookTooLong
from dagclock.errors import DagclockError
from dagclock.forks import Fork, ForkFailed

FOLDER = Path("book/rules")
EFFORT_VARIABLE = "DAGCLOCK_STORIES"
# `serve` names a folder of its own here, so that a save tries only the rules that it can affect.
MEMORY_VARIABLE = "DAGCLOCK_RULE_MEMORY"
_SECONDS = 120

Results = dict[str, Trial] | Failure


def _effort() -> int:
    asked = os.environ.get(EFFORT_VARIABLE, "1")
    if not asked.isdecimal() or int(asked) < 1:
        raise DagclockError(f"{EFFORT_VARIABLE} must be a whole number from 1, not {asked!r}")
    return int(asked)


class Runner:
    """Starts at once. `results` waits, and lacks the names for which there is no rule."""

    def __init__(self, folder: Path, names: set[str]) -> None:
        self.names, self._effort = names, _effort()
        self._memory = _memory_file(folder) if names else None
        is_remembered = self._memory and self._memory.is_file()
        self._known: dict[str, Trial] = (
            pickle.loads(self._memory.read_bytes()) if self._memory and is_remembered else {}
        )
        wanted = names - self._known.keys()
        self._fork = Fork(lambda: self._try(folder, wanted)) if wanted else None

    def close(self) -> None:
        if self._fork:
            self._fork.close()

    def _try(self, folder: Path, names: set[str]) -> Results:
        sys.dont_write_bytecode = True  # A stale .pyc could hide an edit of the same second.
        with TemporaryDirectory() as scratch, chdir(folder.parent):
            os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
            # Only this process pays for importing Hypothesis.
            from dagclock.book.rules.trials import Trials, failure_of, load_rules

            def try_them() -> Results:
                rules = [rule for name, rule in load_rules(folder).items() if name in names]
                return Trials(folder, self._effort).run(rules)

            limit = TimeLimit(_SECONDS * self._effort)
            try:
                with closing(limit), limit.counting():
                    return limit.run(try_them)
            except (Exception, TookTooLong) as error:
                return failure_of(error, folder)

    def results(self) -> Results:
        if not self._fork:
            return self._known
        try:
            results = self._fork.result()
        except ForkFailed as fate:
            return Failure("", 0, f"the process that tries the rules {fate}")
        if isinstance(results, Failure):
            return results
        results |= self._known
        if self._memory:
            draft = self._memory.with_suffix(".draft")  # A newer save may kill this build.
            draft.write_bytes(pickle.dumps(results))
            draft.replace(self._memory)
        return results


_begun: ContextVar[Runner | None] = ContextVar("begun", default=None)


def names_in(pages: Iterable[Path]) -> set[str]:
    """Of the rules that these files point to."""
    texts = (page.read_text("utf-8-sig", "replace") for page in pages if page.is_file())
    roles = (role for text in texts for role in ROLE.finditer(text) if role["name"] == "rule")
    return {halves[1] for role in roles if (halves := split_role(role["text"] or ""))}


@contextmanager
def head_start(source: Path, files: Sequence[str] = ()) -> Iterator[None]:
    """Begins with the rules of these pages, or of all, for the build in the block to take over."""
    pages = [source / file for file in files] or source.glob("book/**/*.md")
    with closing(Runner(source / FOLDER, names_in(pages))) as runner:
        token = _begun.set(runner)
        try:
            yield
        finally:
            _begun.reset(token)


def runner_for(source: Path, names: set[str]) -> Runner:
    begun = _begun.get()
    return begun if begun and begun.names == names else Runner(source / FOLDER, names)


def _memory_file(folder: Path) -> Path | None:
    """Named after all that a trial can depend on: the library, and the book's Python files."""
    if not (memory := os.environ.get(MEMORY_VARIABLE)):
        return None
    files = sorted([*Path(dagclock.__file__).parent.rglob("*.py"), *folder.parent.rglob("*.py")])
    stamps = [(str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in files]
    return Path(memory) / f"rules-{hashlib.sha256(repr(stamps).encode()).hexdigest()}.pickle"
