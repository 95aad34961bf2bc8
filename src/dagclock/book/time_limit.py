"""Stops a cell, a claim or the rules when they take too long."""

import faulthandler
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic
from typing import ClassVar, TypeVar

T = TypeVar("T")
_GRACE = 3
_STDERR = 2


class TookTooLong(BaseException):
    """Not an `Exception`, so that a cell's own `except` does not swallow it."""


class _Watchdog:
    """Code that never returns to Python cannot be stopped. This prints its line and exits."""

    def __init__(self) -> None:
        self._deadline = -inf

    def allow(self, seconds: float) -> None:
        # Each setting starts a thread, so one serves all the steps of the next second.
        deadline = monotonic() + seconds + _GRACE
        if abs(deadline - self._deadline) > 1:
            self._deadline = deadline
            faulthandler.dump_traceback_later(seconds + _GRACE, exit=True, file=_STDERR)

    def call_off(self) -> None:
        self._deadline = -inf
        faulthandler.cancel_dump_traceback_later()


_watchdog = _Watchdog()
os.register_at_fork(before=_watchdog.call_off)  # The copy would wait for a thread that it lacks.


class TimeLimit:
    """It uses the process's alarm until `close`. Several may be open, and take turns."""

    _counting: ClassVar["TimeLimit | None"] = None

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._may_stop = False
        self._previous = signal.signal(signal.SIGALRM, self._ring)

    @staticmethod
    def _ring(*_: object) -> None:
        if not (limit := TimeLimit._counting):  # The last block has ended in time.
            _stand_down()
        elif limit._may_stop:
            seconds = f"{limit._seconds:g} s (`execute.timeout` in _config.yml)"
            raise TookTooLong(f"it was stopped after {seconds}")

    @contextmanager
    def counting(self) -> Iterator[None]:
        """All that is `run` in the block must fit in the time together."""
        TimeLimit._counting = self
        signal.setitimer(signal.ITIMER_REAL, self._seconds, 0.1)  # Repeats, in case it is caught.
        if self._seconds:
            _watchdog.allow(self._seconds)
        try:
            yield
        finally:
            TimeLimit._counting = None

    def run(self, code: Callable[..., T], *given: object) -> T:
        self._may_stop = True
        try:
            return code(*given)
        finally:
            self._may_stop = False

    def close(self) -> None:
        _stand_down()
        signal.signal(signal.SIGALRM, self._previous)


def _stand_down() -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)
    _watchdog.call_off()
