"""The quick `dataclass` makes what the standard one does."""

import dataclasses

import pytest

from dagclock.model import classes


def behaviour(dataclass, options):
    @dataclass(**options)
    class Point:
        x: int
        note: str = dataclasses.field(default="", compare=False, repr=False)

    @dataclass(**options)
    class Other(Point):
        def __repr__(self):
            return "its own"

    one, same, moved = Point(1, "a"), Point(1, "b"), Point(2, "a")
    equal = [one == other for other in (one, same, moved, Other(1, "a"), 1)]
    different = Point.__hash__ and len({one, same, moved})
    return equal, different, repr(one), repr(Other(1)), dataclasses.replace(one, x=3).x


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("eq", [False, True])
@pytest.mark.parametrize("slots", [False, True])
def test_equality_hash_and_repr(frozen, eq, slots):
    options = {"frozen": frozen, "eq": eq, "slots": slots}
    assert behaviour(classes.dataclass, options) == behaviour(dataclasses.dataclass, options)


@pytest.mark.parametrize("dataclass", [dataclasses.dataclass, classes.dataclass])
def test_a_frozen_class_takes_its_fields_and_then_no_change(dataclass):
    @dataclass(frozen=True)
    class Point:
        x: int
        y: int = 0
        tags: list = dataclasses.field(default_factory=list, kw_only=True)

    assert dataclasses.astuple(Point(1)) == (1, 0, [])
    assert dataclasses.astuple(Point(y=2, x=1, tags=[3])) == (1, 2, [3])
    assert Point(1).tags is not Point(1).tags
    for args, keywords in [((), {"y": 1}), ((1, 2, []), {}), ((1,), {"x": 1}), ((1,), {"z": 1})]:
        with pytest.raises(TypeError):
            Point(*args, **keywords)
    with pytest.raises(dataclasses.FrozenInstanceError):
        Point(1).x = 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        del Point(1).x
