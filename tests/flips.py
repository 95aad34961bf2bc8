"""Takes one change away from a release, to see whether anything notices."""

from contextlib import contextmanager
from dataclasses import fields, replace

import pytest

from dagclock.model.release import NEWEST, RELEASES


def undone(before, after, but=()):
    for name in (field.name for field in fields(after) if field.name not in but):
        if (was := getattr(before, name)) != getattr(after, name):
            yield name, replace(after, **{name: was})


@contextmanager
def in_place_of_its_release(flipped):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(RELEASES, flipped.name, flipped)
        if NEWEST[flipped.major].name == flipped.name:
            patch.setitem(NEWEST, flipped.major, flipped)
        yield
