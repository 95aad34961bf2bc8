"""Spares a build some imports, such as the database and sockets of a notebook's kernel."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

# By module, the one name that MyST-NB or Jupyter Book takes from it, and only ever calls.
_FOR_KERNELS = {
    "jupyter_client.kernelspec": "find_kernel_specs",
    "myst_nb.core.execute.cache": "NotebookClientCache",
    "myst_nb.core.execute.direct": "NotebookClientDirect",
    "myst_nb.core.execute.inline": "NotebookClientInline",
}


def _on_first_call(module: str, name: str) -> Callable[..., Any]:
    return lambda *given, **named: getattr(import_module(module), name)(*given, **named)


def import_time_machine() -> None:
    """Plugins need it. Left to itself, it would import pytest in each of a build's processes."""
    if "pytest" not in sys.modules:
        sys.modules["pytest"] = None  # type: ignore[assignment]
        try:
            import_module("time_machine")
        finally:
            del sys.modules["pytest"]


@contextmanager
def kernels_deferred() -> Iterator[None]:
    """What is imported in the block gets these names as functions that import them when called."""
    deferred = _FOR_KERNELS.keys() - sys.modules.keys()
    for module in deferred:
        sys.modules[module] = stand_in = ModuleType(module)
        setattr(stand_in, _FOR_KERNELS[module], _on_first_call(module, _FOR_KERNELS[module]))
    try:
        yield
    finally:
        for module in deferred:
            del sys.modules[module]
