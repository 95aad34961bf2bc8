"""Cron ticks. The random comparison in tests/airflow ties these rules to Airflow's classes."""

from datetime import UTC

import pytest

from dagclock.errors import InvalidSchedule, TimetableError, Unknowable
from dagclock.model.instants import instant, zone
from dagclock.model.release import AIRFLOW_3_3, AIRFLOW_3_4
from dagclock.timetables import Cron


def ticks_after(expression, zone_name, start, number, release=AIRFLOW_3_3):
    cron, at, found = Cron(expression, zone(zone_name), release), instant(start), []
    for _ in range(number):
        at = cron.after(at)
        found.append(at.astimezone(cron.timezone).isoformat(timespec="minutes"))
    return found


# 2025-01-01 is a Wednesday.
@pytest.mark.parametrize(
    ("expression", "days"),
    [
        ("0 0 * * fri", "01-03 01-10 01-17"),
        ("0 0 * * 7", "01-05 01-12 01-19"),
        ("0 0 * * sat-sun", "01-04 01-05 01-11"),
        ("0 0 */15 * *", "01-16 01-31 02-01"),
        ("0 0 4 * 5", "01-03 01-04 01-10"),  # The 4th, or a Friday.
        ("0 0 31 * *", "01-31 03-31 05-31"),
        ("0 0 L * *", "01-31 02-28 03-31"),
        ("0 0 * * 5#2", "01-10 02-14 03-14"),
        ("0 0 * * 5#5", "01-31 05-30 08-29"),
        ("0 0 14 * 5#2", "02-14 03-14 11-14"),  # With "#", both day fields must fit.
        ("0 0 * * L5", "01-31 02-28 03-28"),
        ("0 0 1W * *", "02-03 03-03 04-01"),
        ("0 0 31W 5,8,11 *", "05-30 08-29 11-28"),
        ("0 0 2,* * *", "01-02 01-03 01-04"),
        ("@quarterly", "04-01 07-01 10-01"),
    ],
)
def test_days(expression, days):
    expected = [f"2025-{day}T00:00+00:00" for day in days.split()]
    assert ticks_after(expression, "UTC", "2025-01-01T00:00Z", 3) == expected


# New York:  2025-03-09 02:00 -> 03:00, 2025-11-02 02:00 -> 01:00.
# Lord Howe: 2025-10-05 02:00 -> 02:30.
# Santiago:  2025-09-07 00:00 -> 01:00.
# Havana:    2025-11-02 01:00 -> 00:00.
@pytest.mark.parametrize(
    ("expression", "zone_name", "ticks"),
    [
        # A missing time moves past the gap.
        ("30 2 * * *", "America/New_York", "03-08T02:30-05:00 03-09T03:30-04:00 03-10T02:30-04:00"),
        ("0 2 * * *", "Australia/Lord_Howe", "10-04T02:00+10:30 10-05T02:30+11:00"),
        ("@daily", "America/Santiago", "09-06T00:00-04:00 09-07T01:00-03:00 09-08T00:00-03:00"),
        # A repeated time runs once, in its second pass.
        ("30 1 * * *", "America/New_York", "11-01T01:30-04:00 11-02T01:30-05:00 11-03T01:30-05:00"),
        ("@daily", "America/Havana", "11-01T00:00-04:00 11-02T00:00-05:00 11-03T00:00-05:00"),
        # A cron for every hour keeps its pace.
        ("0 * * * *", "America/New_York", "03-09T01:00-05:00 03-09T03:00-04:00"),
        ("0 * * * *", "America/New_York", "11-02T01:00-04:00 11-02T01:00-05:00 11-02T02:00-05:00"),
        # So across a weekend it lands an hour off.
        ("0 * * * 1-5", "America/New_York", "03-07T23:00-05:00 03-10T01:00-04:00"),
        ("0 * * * 1-5", "America/New_York", "10-31T23:00-04:00 11-02T23:00-05:00"),
    ],
)
def test_clock_changes(expression, zone_name, ticks):
    first, *others = (f"2025-{tick}" for tick in ticks.split())
    assert ticks_after(expression, zone_name, first, len(others)) == others


@pytest.mark.parametrize(
    ("expression", "zone_name", "ticks"),
    [
        ("0 * * * 1-5", "America/New_York", "03-07T23:00-05:00 03-10T00:00-04:00"),
        ("0 * * * 1-5", "America/New_York", "10-31T23:00-04:00 11-03T00:00-05:00"),
        ("30 * * * *", "America/New_York", "11-02T01:30-04:00 11-02T01:30-05:00 11-02T02:30-05:00"),
        ("0 * * * *", "Australia/Lord_Howe", "10-05T01:00+10:30 10-05T03:00+11:00"),
    ],
)
def test_from_3_4_an_hourly_cron_ticks_when_the_clocks_show_a_match(expression, zone_name, ticks):
    first, *others = (f"2025-{tick}" for tick in ticks.split())
    assert ticks_after(expression, zone_name, first, len(others), AIRFLOW_3_4) == others
    cron = Cron(expression, zone(zone_name), AIRFLOW_3_4)
    assert cron.before(instant(others[0])) == instant(first)


def test_in_a_repeated_hour_3_4_needs_a_tick_on_both_sides():
    cron = Cron("0 * * * * 0 2026", zone("America/New_York"), AIRFLOW_3_4)
    assert cron.after(instant("2025-11-02T00:30-04:00")) == instant("2026-01-01T00:00-05:00")
    with pytest.raises(TimetableError, match="has no previous date"):
        cron.after(instant("2025-11-02T01:30-04:00"))


def test_a_sixth_field_is_seconds_and_a_seventh_is_years():
    cron = Cron("0 0 1 1 * 30 2030", UTC, AIRFLOW_3_3)
    assert cron.after(instant("2025-01-01T00:00Z")) == instant("2030-01-01T00:00:30Z")


@pytest.mark.parametrize(
    ("expression", "zone_name"),
    [
        ("*/20 * * * *", "Australia/Lord_Howe"),
        ("10,25 * * * *", "America/New_York"),
        ("10 * * * *", "Antarctica/Troll"),
        ("30 1,2,3 * * *", "America/New_York"),
        ("0 * * * 1-5", "America/New_York"),
        ("0 * * * L0", "America/New_York"),
        ("0 0 L * *", "UTC"),
    ],
)
@pytest.mark.parametrize("release", [AIRFLOW_3_3, AIRFLOW_3_4], ids=str)
def test_counting_gives_the_number_of_steps(expression, zone_name, release):
    cron = Cron(expression, zone(zone_name), release)
    first = tick = cron.after(instant("2024-12-01T00:00Z"))
    last, steps = instant("2026-01-01T00:00Z"), 0
    while tick <= last:
        steps, tick = steps + 1, cron.after(tick)
    assert cron.count(first, last) == steps


@pytest.mark.parametrize(
    ("expression", "either"),
    [("0 0 1 * 5", True), ("0 0 * * 5", False), ("0 0 1 * 5#1", False), ("0 0 1W * 5", False)],
)
def test_which_crons_take_either_day_field(expression, either):
    assert Cron(expression, UTC, AIRFLOW_3_3).wall_clock.either_day is either


def test_a_date_that_never_comes():
    with pytest.raises(TimetableError, match="has no next date"):
        Cron("0 0 30 2 *", UTC, AIRFLOW_3_3).after(instant("2025-01-01T00:00Z"))


@pytest.mark.parametrize("expression", ["", "* * * *", "60 * * * *", "0 0 * * 1,2#2", "@often"])
def test_what_airflow_rejects(expression):
    with pytest.raises(InvalidSchedule, match="is not a valid cron"):
        Cron(expression, UTC, AIRFLOW_3_3)


def test_a_random_field_is_not_guessed():
    with pytest.raises(Unknowable, match="drawn at random"):
        Cron("R 0 * * *", UTC, AIRFLOW_3_3)
