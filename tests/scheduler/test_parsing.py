"""Airflow parses all the time. The simulator skips only the parses that cannot matter."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dagclock.diagnosis.simulation import installed, plain_dag
from dagclock.model.instants import offset_changes, zone
from dagclock.model.release import NEWEST
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import Cron, IntervalTimetable, TriggerTimetable
from tests.scheduler.stories import running, source, times

SECOND, STEP, DAY = timedelta(seconds=1), timedelta(minutes=15), timedelta(days=1)
YEAR = datetime(2025, 1, 1, tzinfo=UTC)
NEW_YORK = 'pendulum.datetime(2025, 1, 1, tz="America/New_York")'
INTERVALS = {"create_cron_data_intervals": True}

# Every tick and every clock change falls on a multiple of STEP.
crons = st.tuples(
    st.sampled_from(["0", "30", "*/15", "15,45"]),
    st.sampled_from(["*", "*", "0", "1", "2", "23", "1-3", "*/2"]),
    st.sampled_from(["* * *", "* * 1-5", "* * 1", "* * 0", "* * 6"]),
).map(" ".join)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    cron=crons,
    tz=st.sampled_from(["America/New_York", "Australia/Lord_Howe", "America/Santiago"]).map(zone),
    kind=st.sampled_from([IntervalTimetable, TriggerTimetable]),
    version=st.sampled_from(list(NEWEST.values())),
    season=st.integers(0, 1),
    steps=st.integers(-8, 8) | st.integers(-200, 100),
)
def test_more_parses_make_no_other_run(cron, tz, kind, version, season, steps):
    start = offset_changes(tz, YEAR, YEAR + 364 * DAY)[season] + steps * STEP
    dag = plain_dag(kind(Cron(cron, tz, version), version), YEAR, catchup=False)
    stops = [start + n * STEP + SECOND for n in range(4 * DAY // STEP)]

    def runs(parses):
        simulation = installed([dag], version, stops[0])
        for at in parses:
            simulation.run_until(at)
            simulation.apply(SchedulerUp())
        return [(run.data_interval, run.created_at) for run in simulation.runs]

    assert runs([stops[0], stops[-1]]) == runs(stops)


# New York's clocks go forward on Sunday 2025-03-09, and Monday begins there at 04:00 UTC.
@pytest.mark.parametrize("version", [2, 3])
def test_a_weekday_cron_resumes_with_monday_after_the_spring_change(version):
    dag = {"schedule": '"*/15 * * * 1-5"', "start": NEW_YORK, "more": "catchup=False"}
    airflow = running(version, "2025-03-08 04:50", INTERVALS, **dag)
    airflow.run_until("2025-03-10 04:40")
    assert times(airflow.runs[-2:], "logical_date") == ["03-10 04:00", "03-10 04:15"]
    assert times(airflow.runs[-2:]) == ["03-10 04:15", "03-10 04:30"]


def test_a_delta_after_a_trigger_runs_when_its_first_whole_interval_closes():
    airflow = running(3, "2025-01-03 12:00", schedule='"30 9 * * *"')
    imports = "from airflow.timetables.interval import DeltaDataIntervalTimetable\n"
    airflow.deploy(imports + source("DeltaDataIntervalTimetable(timedelta(days=1))"))
    airflow.run_until("2025-01-05 12:00")
    assert times(airflow.runs) == ["01-03 12:00", "01-05 00:00"]
