"""A forked copy of this process. It inherits its work, so only its results are pickled."""

import copyreg
import os
import pickle
import signal
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Generic, TypeVar

import pendulum

from dagclock.model.instants import zone

R = TypeVar("R")
# A zone is compared by identity, and one that was read from a file cannot be pickled.
copyreg.pickle(pendulum.Timezone, lambda tz: (zone, (tz.name,)))


class Worker(Generic[R]):
    def __init__(self, work: Callable[[], Iterable[R]]) -> None:
        reading, writing = os.pipe()
        self._pipe = os.fdopen(reading, "rb")
        with os.fdopen(writing, "wb") as pipe:
            self._process = os.fork()
            if not self._process:
                try:
                    self._pipe.close()
                    pickle.dump(list(work()), pipe, pickle.HIGHEST_PROTOCOL)
                    pipe.flush()
                finally:
                    os._exit(0)

    def results(self) -> list[R]:
        """Waits for them. There are none if the work failed."""
        with suppress(EOFError, pickle.UnpicklingError):
            results: list[R] = pickle.load(self._pipe)
            return results
        return []

    def stop(self) -> None:
        self._pipe.close()
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)
