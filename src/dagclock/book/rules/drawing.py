"""Draws stories' values with Hypothesis, the same ones in every build."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NoReturn

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

from dagclock.book.rules.writing import Stories
from dagclock.errors import DagclockError

Drawn = dict[str, Any]


class _Evenly(PrimitiveProvider):
    """Gives each choice the same chance.

    Hypothesis's own backend favours small values, which a few dozen stories cannot afford. It also
    mixes in constants from whatever is imported, so the stories to replay would keep changing.
    """

    lifetime = "test_function"

    def __init__(self, data: Any, /) -> None:
        super().__init__(data)
        self._random = Random(0)

    def draw_boolean(self, p: float = 0.5) -> bool:
        return self._random.random() < p

    def draw_integer(
        self, min_value: int | None = None, max_value: int | None = None, **_: Any
    ) -> int:
        if min_value is None or max_value is None:
            self._refuse()
        return self._random.randint(min_value, max_value)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise DagclockError("a story draws only from lists, booleans and bounded integers")

    draw_float = draw_string = draw_bytes = _refuse


AVAILABLE_PROVIDERS["evenly"] = _Evenly


def _run(kind: Stories, count: int, test: Callable[[Drawn], None]) -> None:
    choices = {
        name: st.sampled_from(values) if isinstance(values, Sequence) else values
        for name, values in kind.choices.items()
    }
    chosen = settings(
        backend="evenly",
        max_examples=count,
        phases=(Phase.generate, Phase.shrink),
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    seed(0)(chosen(given(st.fixed_dictionaries(choices))(test)))()


def draw(kind: Stories, count: int) -> list[Drawn]:
    """Up to `count` different sets of values."""
    found: dict[str, Drawn] = {}

    def keep(drawn: Drawn) -> None:
        found[repr(sorted(drawn.items()))] = drawn

    _run(kind, count, keep)
    return list(found.values())


class _Found(Exception):
    pass


def smallest(kind: Stories, count: int, fails: Callable[[Drawn], bool]) -> Drawn:
    """Draws the same values again, and shrinks the first that fail. One of them must."""
    failing: list[Drawn] = []

    def search(drawn: Drawn) -> None:
        if fails(drawn):
            failing.append(drawn)
            raise _Found

    with suppress(_Found):
        _run(kind, count, search)
    return failing[-1]
