"""Work that a copy of this process does meanwhile."""

import copyreg
import os
import pickle
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Generic, TypeVar

import pendulum

from dagclock.model.instants import zone

T = TypeVar("T")
_MOST_BATCHES = 256  # So that one byte names a batch.
_RAISED = 70  # The exit status that says that the answer is an error's message.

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
        self._status = 0
        self._pid = os.fork()
        if self._pid:
            return
        status = 1
        try:
            pickle.dump(work(), self._answer)
            self._answer.flush()
            status = 0
        except Exception as error:
            self._answer.seek(0)
            self._answer.write("".join(traceback.format_exception_only(error)).encode())
            self._answer.truncate()
            status = _RAISED
        finally:
            os._exit(status)

    def result(self) -> T:
        """Waits. Raises `ForkFailed`, with what has become of the process."""
        if pid := self._pid:
            self._pid = 0
            self._status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        self._answer.seek(0)
        answer = self._answer.read()
        if self._status == _RAISED:
            raise ForkFailed(f"has failed: {answer.decode().strip()}")
        if self._status or not answer:
            raise ForkFailed("has died")
        result: T = pickle.loads(answer)
        return result

    def close(self) -> None:
        if self._pid:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
            self._pid = 0
        self._answer.close()


@contextmanager
def taking_turns(count: int) -> Iterator[Iterator[int]]:
    """Numbers below `count`. Of the processes forked in the block, only one gets each."""
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(bytes(range(min(count, _MOST_BATCHES))))
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        batches = iter(lambda: pipe.read(1), b"")
        yield (number for batch in batches for number in range(batch[0], count, _MOST_BATCHES))
