"""One run for each shift of the warehouse, as the shift ends."""

from datetime import timedelta
from itertools import count

import pendulum
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable

ZONE = pendulum.timezone("America/New_York")
# By day of the week, from Monday. On Sunday the warehouse is shut.
HOURS = [(8, 18), (8, 18), (8, 18), (8, 18), (8, 18), (9, 13), None]
MOMENT = timedelta(microseconds=1)


def shifts(instant, step):
    """Shifts from the day of `instant`, going forwards (1) or back (-1)."""
    local = pendulum.instance(instant).in_timezone(ZONE)
    for days in count(0, step):
        day = local.add(days=days)
        if hours := HOURS[day.weekday()]:
            start, end = (day.at(hour).in_timezone("UTC") for hour in hours)
            yield DataInterval(start, end)


def first_to_open_after(instant):
    return next(s for s in shifts(instant, 1) if s.start > instant)


def last_closed_by(instant):
    return next(s for s in shifts(instant, -1) if s.end <= instant)


class OpeningHours(Timetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        bounds = []
        if last := last_automated_data_interval:
            bounds.append(first_to_open_after(last.end))
        if restriction.earliest:
            bounds.append(first_to_open_after(restriction.earliest - MOMENT))
        if not restriction.catchup or not bounds:
            bounds.append(last_closed_by(pendulum.now("UTC")))
        shift = max(bounds)
        if restriction.latest and shift.start > restriction.latest:
            return None
        return DagRunInfo.interval(shift.start, shift.end)

    def infer_manual_data_interval(self, *, run_after):
        return last_closed_by(run_after)


class OpeningHoursPlugin(AirflowPlugin):
    name = "opening_hours"
    timetables = (OpeningHours,)
