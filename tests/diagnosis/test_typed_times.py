"""Times and zones as people type and paste them."""

from datetime import UTC, timedelta

import pytest

from dagclock import DagclockError
from dagclock.model.instants import BEST_KNOWN_ZONES, instant, spell, zone, zone_name
from dagclock.views.typed_times import meanings, read_time, read_zone, whole_day

BERLIN = zone("Europe/Berlin")  # At +01:00 in winter. Its clocks go back on 2025-10-26.
NOW = instant("2025-01-31T23:30Z")  # There, February has begun.


@pytest.mark.parametrize(
    ("text", "in_utc"),
    [
        ("2025-01-31T09:00:00Z", "2025-01-31 09:00"),
        ("2025-01-31t09:00z", "2025-01-31 09:00"),
        ("2025-01-31", "2025-01-30 23:00"),
        ("2025-01-31 9:00", "2025-01-31 08:00"),
        ("2025-01-31 09.30", "2025-01-31 08:30"),
        ("2025-01-31+01:00", "2025-01-30 23:00"),
        ("2025-01-31 -05:00", "2025-01-31 05:00"),
        ("2025-01-31 09:00-0530", "2025-01-31 14:30"),
        (" 2025\u201101\u201131\u00a0 09:00 \u221203", "2025-01-31 12:00"),
        ("2025/1/31 9pm", "2025-01-31 20:00"),
        ("12/26/2026 9am", "2026-12-26 08:00"),
        ("26.12.2026 09.30", "2026-12-26 08:30"),
        ("Mon 5-5-2025", "2025-05-04 22:00"),
        ("Jan 31, 2025, 12:05 AM", "2025-01-30 23:05"),
        ("Friday 31st January 2025 at 9:00 GMT+2", "2025-01-31 07:00"),
        ("2025-01-31, 09:00:00 UTC", "2025-01-31 09:00"),
        ("[2025-01-31T09:00:00.250+0000]", "2025-01-31 09:00:00.25"),
        ("2025-01-31 09:00 America/New_York", "2025-01-31 14:00"),
        ("2025-07-31 09:00 AEST", "2025-07-30 23:00"),
        ("Sun 2025-10-26 02:30 CEST", "2025-10-26 00:30"),
        ("Sun 2025-10-26 02:30 CET", "2025-10-26 01:30"),
        ("20250131T090000", "2025-01-31 08:00"),
        ("now", "2025-01-31 23:30"),
        ("Yesterday", "2025-01-30 23:00"),
        ("yesterday 6:00 UTC", "2025-01-30 06:00"),
        ("yesterday 6:00 America/New_York", "2025-01-30 11:00"),
    ],
)
def test_a_time_is_read_rightly(text, in_utc):
    assert read_time(text, BERLIN, NOW) == instant(in_utc, UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2025-01-31 9.5", "not a date and time"),
        ("2025-01-31 09:30.5", "not a date and time"),
        ("2025-01-31-09:00", "not a date and time"),
        ("2025-02-30", "day is out of range"),
        ("2025-01-31 13pm", "with am or pm"),
        ("01/02/2025", "its day or its month first; write 2025-01-02 or 2025-02-01"),
        ("13/13/2025", "not a date and time"),
        ("30/02/2025", "day is out of range"),
        ("12/26/2026 9.5", "not a date and time"),
        ("12/26/26", "no full year"),
        ("Mon 2025-01-31", "2025-01-31 is a Fri"),
        ("2025-10-26 02:30", "skip or repeat"),
        ("2025-07-01 09:00 EST", "America/New_York is not on EST"),
        ("2025-01-31 09:00 CST", r"-0600 \(America/Chicago\) or \+0800 \(Asia/Shanghai\)"),
        ("2025-01-31 09:00 XYZ", "not a known abbreviation"),
        ("1900-01-01T00:00+01:00", "outside the years"),
        ("9" * 10_000, "not a date and time"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_unclear_is_refused(text, cause):
    with pytest.raises(DagclockError, match=cause) as refusal:
        read_time(text, BERLIN, NOW)
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "start", "hours"),
    [
        ("yesterday", "2025-01-30 23:00", 24),
        ("20250131", "2025-01-30 23:00", 24),
        ("2025-10-26", "2025-10-25 22:00", 25),
        ("2025-01-31 UTC", "2025-01-31 00:00", 24),
        ("2025-01-31 JST", "2025-01-30 15:00", 24),
        ("2025-03-09 America/Havana", "2025-03-09 05:00", 23),  # Its clocks skip midnight.
    ],
)
def test_a_date_alone_is_a_whole_day(text, start, hours):
    begins = instant(start, UTC)
    assert whole_day(text, BERLIN, NOW) == (begins, begins + timedelta(hours=hours))


@pytest.mark.parametrize("text", ["", "now", "2025-01-31 00:00", "today 12am", "20250131T000000"])
def test_a_time_is_no_whole_day(text):
    assert whole_day(text, BERLIN, NOW) is None


@pytest.mark.parametrize("text", ["2025-01-31 09.30", "2025-01-31+01:00", "2025-01-31 09:30.5"])
def test_the_library_refuses_what_python_misreads(text):
    with pytest.raises(DagclockError, match="not a date and time"):
        instant(text, UTC)


@pytest.mark.parametrize("name", [*BEST_KNOWN_ZONES.split(), "America/Sao_Paulo", "Asia/Manila"])
def test_our_own_output_reads_back(name):
    for at in (NOW + timedelta(days=days, seconds=5) for days in (0, 180)):
        assert meanings(spell(at, zone(name)), UTC, NOW, [zone(name)]) == [at]


@pytest.mark.parametrize(
    ("text", "name"),
    [("europe/berlin ", "Europe/Berlin"), ("GMT+2", "+02:00"), ("-0330", "-03:30"), ("z", "UTC")],
)
def test_a_zone_is_read_rightly(text, name):
    assert zone_name(read_zone(text)) == name


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("GMT+2", "; that offset is named 'Etc/GMT-2', with the sign reversed"),
        ("UTC+05:30", ""),
        ("CEST", "; did you mean 'Europe/Berlin'?"),
        ("AEST", "; did you mean 'Australia/Sydney' or 'Australia/Brisbane'?"),
        ("new york", "; did you mean 'America/New_York'?"),
        ("Asia/Mumbai", ""),
        ("NPT", ""),
    ],
)
def test_a_suggested_zone_is_the_one_that_was_meant(name, advice):
    with pytest.raises(DagclockError) as refusal:
        zone(name)
    assert str(refusal.value) == f"unknown time zone {name!r}{advice}"
