"""The names that the book may use, against the real releases. `make vocabulary` renews them."""

import json

import pytest

from dagclock.book.names import TABLE
from dagclock.model.release import NEWEST
from tests.airflow.vocabulary import vocabulary_of


@pytest.mark.parametrize("line", NEWEST)
def test_the_table_is_current(line):
    assert json.loads(TABLE.read_text())[str(line)] == vocabulary_of(NEWEST[line])
