"""Calling and wrapping Airflow's functions, whose signatures change from release to release."""

from collections.abc import Callable
from functools import cache, wraps
from inspect import signature


@cache
def _parameters(function: Callable) -> frozenset[str]:
    return frozenset(signature(function).parameters)


def call(function: Callable, **offered):
    """Call a function with those of the keywords that it takes."""
    taken = _parameters(function)
    return function(**{name: value for name, value in offered.items() if name in taken})


def around(owner: object, name: str) -> Callable:
    """A decorator that puts `wrapper(original, ...)` in the place of one of owner's functions."""

    def install(wrapper: Callable) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def wrapped(*arguments, **keywords):
            return wrapper(original, *arguments, **keywords)

        setattr(owner, name, wrapped)

    return install
