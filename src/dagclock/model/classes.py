"""The standard `dataclass`, in half the time that it takes to define a class.

It compiles source for every method of every class, which was a third of a command's start-up.
Here `==`, `hash` and `repr` are shared functions that do the same.
"""

import dataclasses
from functools import partial
from operator import attrgetter
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]


def _dataclass(cls: type | None = None, /, *, eq: bool = True, **options: Any) -> Any:
    if cls is None:
        return partial(_dataclass, eq=eq, **options)
    if options.get("order"):
        return dataclasses.dataclass(cls, eq=eq, **options)
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or one is made from its signature, slowly.
    made: Any = dataclasses.dataclass(cls, repr=False, eq=False, **options)
    compared = attrgetter("__class__", *(f.name for f in dataclasses.fields(made) if f.compare))

    def equals(self: object, other: object) -> Any:
        if self.__class__ is not other.__class__:
            return NotImplemented
        return compared(self) == compared(other)

    def hashed(self: object) -> int:
        return hash(compared(self))

    methods: dict[str, object] = {"__repr__": _spelled}
    if eq:
        methods |= {"__eq__": equals, "__hash__": hashed if options.get("frozen") else None}
    for name, method in methods.items():
        if not vars(made).get(name):
            setattr(made, name, method)
    return made


@recursive_repr()
def _spelled(self: Any) -> str:
    shown = (f"{f.name}={getattr(self, f.name)!r}" for f in dataclasses.fields(self) if f.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


if TYPE_CHECKING:
    from dataclasses import dataclass
else:
    dataclass = _dataclass
