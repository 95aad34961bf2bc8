"""Work on many items: with a progress bar, and on every core."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
# Fewer than this are done before a progress bar could be read, or a process started.
MANY = 50
_jobs: list[Callable[[], Any]] = []  # Forked workers inherit these, so none is pickled.


def with_progress(items: Iterable[T], total: int, doing: str) -> Iterable[T]:
    if total < MANY or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track  # Slow to import, and seldom needed.

    return track(items, doing, total, console=Console(stderr=True), transient=True)


def on_every_core(job: Callable[[T], R], items: Sequence[T], doing: str) -> list[R]:
    """As `map`. What the job does to an item is lost, since it works on a copy."""
    if len(items) < MANY or not hasattr(os, "fork"):
        return list(with_progress(map(job, items), len(items), doing))
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    _jobs[:] = [partial(job, item) for item in items]
    gc.freeze()  # Or a collection in a worker would copy every page of memory.
    workers = min(os.cpu_count() or 1, len(items) // MANY)
    with ProcessPoolExecutor(workers, get_context("fork")) as pool:
        results = pool.map(_run, range(len(items)), chunksize=MANY // 2)
        return list(with_progress(results, len(items), doing))


def _run(index: int) -> Any:
    return _jobs[index]()
