"""What a kernel's own process would give for free: a clean slate for each chapter."""

import builtins
import os
import sys
from collections.abc import Iterable
from operator import is_
from types import ModuleType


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
