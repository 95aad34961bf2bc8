"""Work that a copy of this process does meanwhile."""

import copyreg
import os
import pickle
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import Generic, TypeVar, cast

import pendulum

from dagclock.model.instants import zone

T = TypeVar("T")
_MOST_BATCHES = 256  # So that one byte names a batch.

# A zone is compared by identity, and one that was read from a file cannot be pickled.
copyreg.pickle(pendulum.Timezone, lambda tz: (zone, (tz.name,)))


class ForkFailed(Exception):
    pass


class Fork(Generic[T]):
    """Starts at once. A build under `serve` may not start a `multiprocessing.Process`.

    The answer goes through a file, so that the process ends even if nobody is left to ask for it.
    """

    def __init__(self, work: Callable[[], T]) -> None:
        self._answer = TemporaryFile()  # noqa: SIM115 - `close` closes it.
        self._pid = os.fork()
        if self._pid:
            return
        try:
            try:
                answer = pickle.dumps((work(), ""))
            except Exception as error:
                answer = pickle.dumps((None, "".join(traceback.format_exception_only(error))))
            self._answer.write(answer)
            self._answer.flush()
        finally:
            os._exit(0)

    def result(self) -> T:
        """Waits. Raises `ForkFailed`, with what has become of the process."""
        self._wait()
        self._answer.seek(0)
        try:
            result, error = pickle.load(self._answer)
        except (EOFError, pickle.UnpicklingError):
            raise ForkFailed("has died") from None
        if error:
            raise ForkFailed(f"has failed: {error.strip()}")
        return cast(T, result)

    def close(self) -> None:
        if self._pid:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
        self._wait()
        self._answer.close()

    def _wait(self) -> None:
        if self._pid:
            with suppress(ChildProcessError):  # Whoever started us ignores SIGCHLD.
                os.waitpid(self._pid, 0)
        self._pid = 0


@contextmanager
def taking_turns(count: int) -> Iterator[Iterator[int]]:
    """Numbers below `count`. Of the processes forked in the block, only one gets each."""
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(bytes(range(min(count, _MOST_BATCHES))))
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        batches = iter(lambda: pipe.read(1), b"")
        yield (number for batch in batches for number in range(batch[0], count, _MOST_BATCHES))
