"""What a kernel's own process would give for free: a time limit, and a clean slate."""

import builtins
import faulthandler
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import is_
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")
_GRACE = 3
_STDERR = 2


class TookTooLong(BaseException):
    """Not an `Exception`, so that a cell's own `except` does not swallow it."""


class TimeLimit:
    """It has the process's alarm until `close`."""

    def __init__(self, seconds: float, *, may_hang: bool = True) -> None:
        self._seconds, self._may_hang = seconds, may_hang
        self._may_stop = False
        self._previous = signal.signal(signal.SIGALRM, self._stop)

    def _stop(self, *_: object) -> None:
        if self._may_stop:
            limit = f"{self._seconds:g} s (`execute.timeout` in _config.yml)"
            raise TookTooLong(f"it was stopped after {limit}")

    @contextmanager
    def counting(self) -> Iterator[None]:
        """All that is `run` in the block must fit in the time together."""
        signal.setitimer(signal.ITIMER_REAL, self._seconds, 0.1)  # Repeats, in case it is caught.
        if self._seconds and self._may_hang:
            # Code that never returns to Python cannot be stopped. This prints its line and exits.
            faulthandler.dump_traceback_later(self._seconds + _GRACE, exit=True, file=_STDERR)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            signal.setitimer(signal.ITIMER_REAL, 0)

    def run(self, code: Callable[..., T], *given: object) -> T:
        self._may_stop = True
        try:
            return code(*given)
        finally:
            self._may_stop = False

    def close(self) -> None:
        signal.signal(signal.SIGALRM, self._previous)


class ProcessState:
    """The process-wide state that a chapter can reach, so that the next finds it unchanged."""

    def __init__(self) -> None:
        self._environment = dict(os.environ)
        self._path = list(sys.path)
        self._streams = {"stdout": sys.stdout, "stderr": sys.stderr}
        self._attributes: dict[ModuleType | type, dict[str, object]] = {}
        self.watch([builtins])

    def watch(self, imported: Iterable[object]) -> None:
        for value in imported:
            if isinstance(value, ModuleType | type) and value not in self._attributes:
                self._attributes[value] = dict(vars(value))
                if value is sys:  # A cell sees streams of its own, which must not be put back.
                    self._attributes[sys] |= self._streams

    def restore(self) -> None:
        sys.path[:] = self._path
        if os.environ != self._environment:
            os.environ.clear()
            os.environ.update(self._environment)
        for owner, before in self._attributes.items():
            now = vars(owner)
            if now.keys() == before.keys() and all(map(is_, now.values(), before.values())):
                continue
            for name, value in list(vars(owner).items()):
                if name not in before and not isinstance(value, ModuleType):
                    delattr(owner, name)
            for name, value in before.items():
                if name not in vars(owner) or vars(owner)[name] is not value:
                    setattr(owner, name, value)
