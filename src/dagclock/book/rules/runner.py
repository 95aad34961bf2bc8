"""Tries rules in a second process while Sphinx reads the pages."""

import hashlib
import os
import pickle
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import dagclock
from dagclock.book.isolation import TimeLimit, TookTooLong
from dagclock.book.report import Failure, Trial
from dagclock.errors import DagclockError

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
        self._effort = _effort()
        self._memory = _memory_file(folder) if names else None
        is_remembered = self._memory and self._memory.is_file()
        self._known: dict[str, Trial] = (
            pickle.loads(self._memory.read_bytes()) if self._memory and is_remembered else {}
        )
        self._pid = 0
        if wanted := names - self._known.keys():
            self._answer = TemporaryFile()  # noqa: SIM115 - `results` closes it.
            # Not a `multiprocessing.Process`, which a build under `serve` may not start.
            self._pid = os.fork()
            if not self._pid:
                try:
                    pickle.dump(self._try(folder, wanted), self._answer)
                    self._answer.flush()
                finally:
                    os._exit(0)

    def _try(self, folder: Path, names: set[str]) -> Results:
        sys.dont_write_bytecode = True  # A stale .pyc could hide an edit of the same second.
        with TemporaryDirectory() as scratch, chdir(folder.parent):
            os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
            # Only this process pays for importing Hypothesis.
            from dagclock.book.rules.trials import Trials, failure_of, load_rules

            try:
                with TimeLimit(_SECONDS * self._effort):
                    rules = [rule for name, rule in load_rules(folder).items() if name in names]
                    return Trials(folder, self._effort).run(rules)
            except (Exception, TookTooLong) as error:
                return failure_of(error, folder)

    def results(self) -> Results:
        if not self._pid:
            return self._known
        os.waitpid(self._pid, 0)
        with self._answer:
            self._answer.seek(0)
            answer = self._answer.read()
        if not answer:
            return Failure("", 0, "the process that tries the rules has died")
        results: Results = pickle.loads(answer)
        if isinstance(results, Failure):
            return results
        results |= self._known
        if self._memory:
            draft = self._memory.with_suffix(".draft")  # A newer save may kill this build.
            draft.write_bytes(pickle.dumps(results))
            draft.replace(self._memory)
        return results


def _memory_file(folder: Path) -> Path | None:
    """Named after all that a trial can depend on: the library, and the book's Python files."""
    if not (memory := os.environ.get(MEMORY_VARIABLE)):
        return None
    files = sorted([*Path(dagclock.__file__).parent.rglob("*.py"), *folder.parent.rglob("*.py")])
    stamps = [(str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in files]
    return Path(memory) / f"rules-{hashlib.sha256(repr(stamps).encode()).hexdigest()}.pickle"
