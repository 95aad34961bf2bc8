"""The standard `dataclass`, in a quarter of the time that it takes to define a class.

That compiles source for each method of each class, which would be a third of a command's start-up.
Here it keeps the fields, and most methods are shared functions that do the same.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, fields
from functools import partial
from operator import attrgetter
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]

Methods = dict[str, Callable[..., object] | None]


def _dataclass(
    cls: type | None = None, /, *, eq: bool = True, frozen: bool = False, **options: Any
) -> Any:
    if cls is None:
        return partial(_dataclass, eq=eq, frozen=frozen, **options)
    if options.get("order") or options.get("slots"):
        return dataclasses.dataclass(cls, eq=eq, frozen=frozen, **options)
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or one is made from its signature, slowly.
    dataclasses.dataclass(cls, init=not frozen, repr=False, eq=False, **options)
    methods: Methods = {"__repr__": _spelled}
    if frozen:
        methods |= {"__init__": _filling(cls), "__setattr__": _refuse, "__delattr__": _refuse}
    if eq:
        methods |= _comparing(cls, is_hashable=frozen)
    for name, method in methods.items():
        if not vars(cls).get(name):
            setattr(cls, name, method)
    return cls


def _filling(cls: type) -> Callable[..., None]:
    """An `__init__` that goes round `__setattr__`."""
    every = fields(cls)
    names, positional = {f.name for f in every}, [f.name for f in every if not f.kw_only]
    defaults = {f.name: f.default for f in every if f.default is not MISSING}
    factories = [(f.name, f.default_factory) for f in every if f.default_factory is not MISSING]
    finish = getattr(cls, "__post_init__", None)

    def fill(self: object, /, *args: object, **given: object) -> None:
        count = len(args) + len(given)
        if args:
            given.update(zip(positional, args, strict=False))
        values = defaults | given
        if len(given) != count or not names.issuperset(given):
            raise TypeError(f"{cls.__name__} is given an argument that it does not take")
        for name, make in factories:
            if name not in given:
                values[name] = make()
        if len(values) < len(names):
            raise TypeError(f"{cls.__name__} needs {min(names - values.keys())}")
        object.__setattr__(self, "__dict__", values)
        if finish:
            finish(self)

    return fill


def _comparing(cls: type, *, is_hashable: bool) -> Methods:
    compared = attrgetter("__class__", *(f.name for f in fields(cls) if f.compare))

    def equals(self: object, other: object) -> object:
        if self.__class__ is not other.__class__:
            return NotImplemented
        return compared(self) == compared(other)

    def hashed(self: object) -> int:
        return hash(compared(self))

    return {"__eq__": equals, "__hash__": hashed if is_hashable else None}


def _refuse(self: object, name: str, *_: object) -> None:
    raise FrozenInstanceError(f"cannot change {name!r}")


@recursive_repr()
def _spelled(self: Any) -> str:
    shown = (f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if f.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


if TYPE_CHECKING:
    from dataclasses import dataclass
else:
    dataclass = _dataclass
