"""Work on many items: with a progress bar, and on every core."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
# Fewer than this are done before a progress bar could be read.
MANY = 50
# Fewer than this are done before a process could be started for them.
LEAST_FOR_A_CORE = 12


def with_progress(items: Iterable[T], total: int, doing: str, cores: int = 1) -> Iterable[T]:
    """With several `cores`, the `items` are one share of the `total`."""
    if total < MANY or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track  # Slow to import, and seldom needed.

    return track(items, doing, total / cores, console=Console(stderr=True), transient=True)


def on_every_core(
    job: Callable[[T], R], items: Sequence[T], doing: str, least: int = LEAST_FOR_A_CORE
) -> list[R]:
    """As `map`. What the job does to an item may be lost, since it may work on a copy.

    Unlike with a pool, this process does a share itself, which is neither pickled nor waited for.
    It also does whatever a worker fails to hand over, so any error is raised here.
    """
    cores = min(os.cpu_count() or 1, len(items) // least)
    if cores < 2 or not hasattr(os, "fork"):
        return list(with_progress(map(job, items), len(items), doing))
    from dagclock.forks import Fork, ForkFailed, taking_turns

    gc.freeze()  # Or a collection in a worker would copy every page of memory.
    with taking_turns(len(items)) as places, ExitStack() as exits:
        share = ((place, job(items[place])) for place in places)
        workers: list[Fork[dict[int, R]]] = []
        with suppress(OSError):  # No more processes are allowed, or there is no room for answers.
            for _ in range(cores - 1):
                workers.append(exits.enter_context(closing(Fork(lambda: dict(share)))))
        results = dict(with_progress(share, len(items), doing, cores))
        for worker in workers:
            with suppress(ForkFailed):
                results.update(worker.result())
    return [results[n] if n in results else job(item) for n, item in enumerate(items)]
