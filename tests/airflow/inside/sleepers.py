"""Runs code that sleeps, such as a sensor's loop, on the replay's jumping clock.

Each piece of such code has a greenlet. To sleep, it notes when to wake and hands back control.
"""

import asyncio
import signal
import time
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime, timedelta

from airflow.exceptions import AirflowTaskTimeout
from asgiref.sync import SyncToAsync
from greenlet import getcurrent, greenlet

from .calls import around


class Sleeper(greenlet):
    # Python would end a dropped greenlet with an exception, which Airflow takes for a failure.
    _unfinished: set["Sleeper"] = set()  # noqa: RUF012

    def __init__(self, work: Callable, aside: Callable[[], AbstractContextManager] = nullcontext):
        """`aside` puts away, for the time of a sleep, what the work keeps in global variables."""
        super().__init__(work)
        self.wakes = datetime.now(UTC)
        self.alarm: datetime | None = None
        self._aside = aside

    def resume(self) -> None:
        self._unfinished.add(self)
        self.switch()
        if self.dead:
            self._unfinished.remove(self)

    def sleep(self, seconds: float) -> None:
        ends = datetime.now(UTC) + timedelta(seconds=seconds)
        self.wakes = min(ends, self.alarm or ends)
        with self._aside():
            self.parent.switch()
        if self.wakes < ends:
            raise AirflowTaskTimeout("the task ran out of time")


def finish(coroutine: Coroutine):
    """Inside a sleeper nothing is ever awaited for long, so no event loop is needed."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        return done.value
    raise RuntimeError("a trigger waits for something other than the clock")


def _sleeper() -> Sleeper | None:
    current = getcurrent()
    return current if isinstance(current, Sleeper) else None


@around(time, "sleep")
def _(sleep, seconds):
    (_sleeper().sleep if _sleeper() else sleep)(seconds)


@around(time, "monotonic")
def _(monotonic):
    return time.time() if _sleeper() else monotonic()


@around(signal, "setitimer")
def _(setitimer, which, seconds, *interval):
    """This is how Airflow times `execution_timeout`."""
    if not (sleeper := _sleeper()):
        return setitimer(which, seconds, *interval)
    sleeper.alarm = datetime.now(UTC) + timedelta(seconds=seconds) if seconds else None
    return None


@around(asyncio, "sleep")
async def _(sleep, seconds, *result):
    return _sleeper().sleep(seconds) if _sleeper() else await sleep(seconds, *result)


@around(SyncToAsync, "__call__")
async def _(in_a_thread, self, *arguments, **keywords):
    if _sleeper():
        return self.func(*arguments, **keywords)
    return await in_a_thread(self, *arguments, **keywords)
