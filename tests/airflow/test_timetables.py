import pytest

from dagclock.versions import VERSIONS
from tests.airflow.fuzz import fuzz_timetables

STEPS = 10_000


@pytest.mark.parametrize("major", VERSIONS)
def test_random_timetables_agree_with_airflows_own(major):
    assert fuzz_timetables(major, STEPS, seed=0) >= STEPS
