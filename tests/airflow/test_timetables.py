import pytest

from dagclock.model.release import NEWEST
from tests.airflow.fuzz import fuzz_timetables

STEPS = 10_000


@pytest.mark.parametrize("major", NEWEST)
def test_random_timetables_agree_with_airflows_own(major):
    assert fuzz_timetables(major, STEPS, seed=0) >= STEPS
