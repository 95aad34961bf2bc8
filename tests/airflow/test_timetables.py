import pytest

from dagclock.model.release import NEWEST
from tests.airflow.fuzz import fuzz_timetables

STEPS = 10_000


@pytest.mark.parametrize("release", NEWEST.values(), ids=str)
def test_random_timetables_agree_with_airflows_own(release):
    assert fuzz_timetables(release, STEPS, seed=0) >= STEPS
