"""Which run each timetable asks for. Instants are in 2025 and in UTC unless they say otherwise."""

from datetime import UTC, timedelta
from itertools import islice

import pendulum
import pytest
from dateutil.relativedelta import relativedelta

from dagclock.errors import InvalidSchedule, TimetableError
from dagclock.model.instants import instant, zone
from dagclock.model.release import AIRFLOW_2_11, AIRFLOW_3_3
from dagclock.timetables import (
    Cron,
    CustomTimetable,
    DagRunInfo,
    DataInterval,
    Delta,
    EventsTimetable,
    MultipleCronTriggerTimetable,
    TimeRestriction,
    TriggerTimetable,
    timetable_for,
)

DAY, FOUR_DAYS, MONTH = timedelta(days=1), timedelta(days=4), relativedelta(months=1)
WITH_INTERVALS = AIRFLOW_3_3.configured({"create_cron_data_intervals": True})
NEW_YORK = zone("America/New_York")


def at(text):
    return text and instant(f"2025-{text}", UTC)


def interval(text):
    """Reads "01-01..01-02", or one instant for an interval of no length."""
    start, _, end = (text or "").partition("..")
    return text and DataInterval(at(start), at(end or start))


def ask(timetable, now, *, start=None, end=None, catchup=False, last=None):
    restriction = TimeRestriction(at(start), at(end), catchup)
    info = timetable.next_run(interval(last), restriction, at(now))
    return info and info.data_interval


def trigger(cron, **options):
    return TriggerTimetable(Cron(cron, UTC, AIRFLOW_3_3), AIRFLOW_3_3, **options)


@pytest.mark.parametrize(
    ("schedule", "version", "catchup", "first"),
    [
        ("@daily", AIRFLOW_2_11, True, "01-02..01-03"),
        ("@daily", AIRFLOW_2_11, False, "03-09..03-10"),
        ("@daily", AIRFLOW_3_3, True, "01-02"),
        ("@daily", AIRFLOW_3_3, False, "03-10"),
        # A timedelta's three anchors: start_date, a grid from 1970, and the present.
        (FOUR_DAYS, AIRFLOW_2_11, True, "01-01T06:00..01-05T06:00"),
        (FOUR_DAYS, AIRFLOW_2_11, False, "03-05..03-09"),
        (FOUR_DAYS, AIRFLOW_3_3, False, "03-10T09:00"),
        # Airflow 2 rounds to months of 30 days, and Airflow 3 counts them from start_date.
        (MONTH, AIRFLOW_2_11, False, "01-11..02-11"),
        (MONTH, WITH_INTERVALS, False, "02-01T06:00..03-01T06:00"),
        ("@once", AIRFLOW_2_11, False, "01-01T06:00"),
        ("@continuous", AIRFLOW_3_3, False, "01-01T06:00..03-10T09:00"),
        (None, AIRFLOW_3_3, True, None),
    ],
)
def test_first_run(schedule, version, catchup, first):
    timetable = timetable_for(schedule, UTC, version)
    assert ask(timetable, "03-10T09:00", start="01-01T06:00", catchup=catchup) == interval(first)


@pytest.mark.parametrize(
    ("version", "last", "following"),
    [
        (AIRFLOW_2_11, "01-02..01-03", "01-03..01-04"),  # end_date bounds an interval's start.
        (AIRFLOW_2_11, "01-03..01-04", None),
        (AIRFLOW_3_3, "01-02", "01-03"),
        (AIRFLOW_3_3, "01-03", None),
    ],
)
def test_end_date(version, last, following):
    timetable = timetable_for("@daily", UTC, version)
    found = ask(timetable, "06-01", start="01-01", end="01-03", catchup=True, last=last)
    assert found == interval(following)


@pytest.mark.parametrize(
    ("run_immediately", "now", "first"),
    [
        (False, "01-01T02:24", "01-01"),  # A tenth of the period.
        (False, "01-01T02:25", "01-02"),
        (True, "01-01T23:00", "01-01"),
        (timedelta(hours=6), "01-01T06:00", "01-01"),
        (timedelta(hours=6), "01-01T06:01", "01-02"),
    ],
)
def test_without_a_start_date_a_recent_tick_still_runs(run_immediately, now, first):
    assert ask(trigger("@daily", run_immediately=run_immediately), now) == interval(first)


@pytest.mark.parametrize(("catchup", "first"), [(True, "01-01T09:00"), (False, "01-02T16:30")])
def test_several_crons(catchup, first):
    timetable = MultipleCronTriggerTimetable(trigger("0 9 * * *"), trigger("30 16 * * *"))
    assert ask(timetable, "01-02T18:00", start="01-01", catchup=catchup) == interval(first)


@pytest.mark.parametrize(("catchup", "first"), [(True, "01-20"), (False, "07-04")])
def test_a_missed_event_runs_only_with_catchup(catchup, first):
    timetable = EventsTimetable(map(at, ["07-04", "01-01", "01-20"]))
    assert ask(timetable, "02-01", start="01-02", catchup=catchup) == interval(first)


@pytest.mark.parametrize(
    ("timetable", "covered"),
    [
        (timetable_for("@daily", UTC, AIRFLOW_2_11), "01-09..01-10"),
        (timetable_for(DAY, UTC, AIRFLOW_2_11), "01-09T15:00..01-10T15:00"),
        (trigger("@daily"), "01-10T15:00"),
        (trigger("@daily", interval=FOUR_DAYS), "01-06T15:00..01-10T15:00"),
        (EventsTimetable([at("01-01"), at("02-01")], restrict_to_events=True), "01-01"),
        (EventsTimetable([at("02-01")], restrict_to_events=True), "02-01"),
    ],
)
def test_manual_interval(timetable, covered):
    assert timetable.manual_interval(at("01-10T15:00")) == interval(covered)


@pytest.mark.parametrize(
    ("version", "words"), [(AIRFLOW_2_11, "loops"), (WITH_INTERVALS, "get past")]
)
def test_weekday_hours_never_get_past_the_autumn_change(version, words):
    runs = timetable_for("0 * * * 1-5", NEW_YORK, version).runs_between(at("10-31"), None)
    with pytest.raises(TimetableError, match=words):
        list(islice(runs, 100))


@pytest.mark.parametrize("span", [timedelta(), -DAY, relativedelta(months=-1)])
def test_a_span_must_be_positive(span):
    with pytest.raises(InvalidSchedule, match="longer than zero"):
        Delta(span, AIRFLOW_3_3)


@pytest.mark.parametrize(
    ("span", "count"),
    [(DAY, 59), (relativedelta(hours=12), 118), (MONTH, 2), (relativedelta(days=1, hour=0), 60)],
)
def test_counting_spans(span, count):
    assert Delta(span, AIRFLOW_3_3).count(at("01-01T12:00"), at("03-01T00:00")) == count


class AtOnce:
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        return DagRunInfo.interval(restriction.earliest.add(days=1), pendulum.now("UTC"))

    def infer_manual_data_interval(self, *, run_after):
        raise NotImplementedError


def test_a_custom_timetable_gets_pendulum_dates_and_the_simulated_clock():
    assert ask(CustomTimetable(AtOnce()), "03-01", start="01-01") == interval("01-02..03-01")


def test_what_a_custom_timetable_raises_is_named():
    with pytest.raises(TimetableError, match="AtOnce raised NotImplementedError"):
        CustomTimetable(AtOnce()).manual_interval(at("01-01"))


@pytest.mark.parametrize(
    ("version", "following"), [(AIRFLOW_2_11, "03-12..03-10"), (AIRFLOW_3_3, "01-01..01-02")]
)
def test_continuous_after_an_interval_that_has_not_ended(version, following):
    timetable = timetable_for("@continuous", UTC, version)
    assert ask(timetable, "03-10", start="01-01", last="03-11..03-12") == interval(following)
