"""Every Thursday in New York, at 16:30 and at 09:00 by turns."""

from datetime import date, timedelta

import pendulum
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable

ZONE = pendulum.timezone("America/New_York")
WEEK_ZERO = date(2025, 1, 2)  # A Thursday that has the first of the times.
TIMES = [(16, 30), (9, 0)]
MOMENT = timedelta(microseconds=1)


def tick(week):
    day = WEEK_ZERO + timedelta(weeks=week)
    hour, minute = TIMES[week % len(TIMES)]
    local = pendulum.datetime(day.year, day.month, day.day, tz=ZONE)
    return local.at(hour, minute).in_timezone("UTC")


def latest_week(instant):
    """The last week whose tick is not after `instant`."""
    days = instant.astimezone(ZONE).toordinal() - WEEK_ZERO.toordinal()
    week = days // 7
    return week if tick(week) <= instant else week - 1


class AlternatingWeeks(Timetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        bounds = []
        if last := last_automated_data_interval:
            bounds.append(latest_week(last.end) + 1)
        if restriction.earliest:
            bounds.append(latest_week(restriction.earliest - MOMENT) + 1)
        if not restriction.catchup or not bounds:
            bounds.append(latest_week(pendulum.now("UTC")))
        due = tick(max(bounds))
        if restriction.latest and due > restriction.latest:
            return None
        return DagRunInfo.exact(due)

    def infer_manual_data_interval(self, *, run_after):
        return DataInterval.exact(run_after)


class AlternatingWeeksPlugin(AirflowPlugin):
    name = "alternating_weeks"
    timetables = (AlternatingWeeks,)
