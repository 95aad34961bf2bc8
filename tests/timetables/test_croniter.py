"""Our reading of crons, and our account of croniter's versions, against the real ones."""

import runpy
import subprocess
import sys
from datetime import datetime
from functools import cache
from importlib.metadata import version

import pytest
from croniter import croniter
from hypothesis import given, settings
from hypothesis import strategies as st
from uv import find_uv_bin

from dagclock.errors import InvalidCron
from dagclock.timetables import croniter_differences
from dagclock.timetables.cron_syntax import read_fields
from dagclock.timetables.cron_versions import LAST_VERSION, NEWEST_CHECKED, OLDEST_CHECKED
from tests.airflow.strategies import crons

VERSIONS = (OLDEST_CHECKED, "6.1.0", "6.2.0", "6.2.1", "6.2.4", "7.0.0", "8.0.0")
EXAMPLES = [
    ("0 0 */10 * *", "day-past-month-end", "other-ticks"),
    ("0 0 30,L * *", "day-past-month-end", "other-ticks"),
    ("0 9 15W * *", "nearest-weekday", "rejects"),
    ("0 0 29 * *", "back-to-leap-day", "other-ticks"),
    ("0 0 30 2 1", "day-that-never-comes", "raises"),
    ("59/15 * * * *", "step-from-last-value", "other-ticks"),
    ("0 0 * * 7 30", "sunday-as-7", "rejects"),
    ("0 0 0 * * 30", "day-0", "accepts"),
    ("0\N{NO-BREAK SPACE}9 * * *", "not-ascii", "accepts"),
    ("0 22-6/3 * * *", "step-round-the-end", "other-ticks"),
    ("0 0 31-L * *", "range-to-last-day", "other-ticks"),
    ("0 0 21-0 * *", "range-to-0", "accepts"),
    ("0 0 1 1 * 0 2030-2030", "range-of-years", "other-ticks"),
    ("0 0 1-31 * */2", "full-day-field", "other-ticks"),
    ("0 0 * * 5,5#2", "weekday-also-nth", "accepts"),
    ("0 0 * * 1-5#2", "range-with-nth", "rejects"),
    ("0 0 13 * 5#2", "both-day-fields", "other-ticks"),
]
# Around the ends of short months, and at both ends of an hour.
STARTS = [
    datetime(year, month, day, 0, minute)
    for year in (2024, 2025)
    for month, day, minute in [(2, 2, 1), (2, 27, 50), (2, 28, 1), (3, 2, 50), (4, 30, 1)]
]


@pytest.fixture(scope="module")
def older(tmp_path_factory):
    """Each version's class. The oldest imports pytz."""
    folder = tmp_path_factory.mktemp("croniter")
    install = find_uv_bin(), "pip", "install", "-q", "--no-deps", "--python", sys.executable
    with pytest.MonkeyPatch.context() as patch:
        subprocess.run([*install, "--target", folder / "pytz", "pytz"], check=True)
        patch.syspath_prepend(folder / "pytz")
        classes = {}
        for name in VERSIONS:
            subprocess.run([*install, "--target", folder / name, f"croniter=={name}"], check=True)
            classes[name] = runpy.run_path(str(folder / name / "croniter/croniter.py"))["croniter"]
        yield classes


@cache
def behaviour(kind, expression):
    try:
        times_of_day = kind(expression).expanded[:2]
    except ValueError:
        return "rejects"
    try:
        following = [kind(expression, at).get_next(datetime) for at in STARTS]
    except ValueError:
        return "raises"
    try:
        return times_of_day, following, [kind(expression, at).get_prev(datetime) for at in STARTS]
    except ValueError:
        return times_of_day, following


def effect_in(kind, expression):
    old, new = behaviour(kind, expression), behaviour(croniter, expression)
    if old == new:
        return None
    if new == "rejects":
        return "accepts"
    return old if isinstance(old, str) else "other-ticks"


def test_the_newest_is_the_one_that_the_replay_uses():
    assert version("croniter") == NEWEST_CHECKED


@settings(max_examples=600, derandomize=True, database=None, deadline=None)
@given(cron=crons, at=st.integers(0, 40), typo=st.sampled_from(["", *"07*-/,#?LWh "]))
def test_crons_are_read_as_the_newest_reads_them(cron, at, typo):
    def outcome(read, error):
        try:
            fields = read(expression)
        except error:
            return None
        return fields.expanded, fields.nth_weekday_of_month, fields.nearest_weekday

    expression = cron.replace("@quarterly", "@daily")
    expression = expression[:at] + typo + expression[at:]
    assert outcome(read_fields, InvalidCron) == outcome(croniter, ValueError)


def test_every_cause_has_an_example():
    assert {cause for _, cause, _ in EXAMPLES} == set(LAST_VERSION)


@pytest.mark.parametrize(("expression", "cause", "effect"), EXAMPLES)
def test_each_difference_ends_where_we_say(older, expression, cause, effect):
    up_to = LAST_VERSION[cause]
    assert (cause, effect, up_to) in croniter_differences(expression)
    assert effect_in(older[up_to], expression) == effect
    assert effect_in(older[VERSIONS[VERSIONS.index(up_to) + 1]], expression) is None


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(cron=crons)
def test_no_version_differs_unless_we_say_so(older, cron):
    up_to = max((found.up_to for found in croniter_differences(cron)), default="")
    first_to_agree = next(name for name in VERSIONS if name > up_to)
    assert effect_in(older[first_to_agree], cron) is None


@pytest.mark.parametrize("cron", ["@daily", "*/15 9-17 * * 1-5", "0 0 1,15,L * 5", "0 0 */2 * *"])
def test_everyday_crons_are_the_same_in_all(cron):
    assert croniter_differences(cron) == []
