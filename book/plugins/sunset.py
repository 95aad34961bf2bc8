"""Every day at sunset, to the minute. Needs `pip install astral`."""

from datetime import date, timedelta

import pendulum
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable
from astral import Observer, sun

MOMENT = timedelta(microseconds=1)


class Sunset(Timetable):
    def __init__(self, latitude, longitude, zone):
        self.place = Observer(latitude, longitude)
        self.zone = pendulum.timezone(zone)

    def serialize(self):
        return {
            "latitude": self.place.latitude,
            "longitude": self.place.longitude,
            "zone": self.zone.name,
        }

    @classmethod
    def deserialize(cls, data):
        return cls(**data)

    def sunsets(self, instant, step):
        """A year of them from `instant`'s day, forwards (1) or back (-1)."""
        first = instant.astimezone(self.zone).toordinal()
        for days in range(366):
            day = date.fromordinal(first + days * step)
            try:
                exact = sun.sunset(self.place, day, self.zone.name)
            except ValueError:  # Near the poles, some days have no sunset.
                continue
            yield pendulum.from_timestamp(exact.timestamp() // 60 * 60)

    def first_after(self, instant):
        return next(at for at in self.sunsets(instant, 1) if at > instant)

    def last_by(self, instant):
        return next(at for at in self.sunsets(instant, -1) if at <= instant)

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        bounds = []
        if last := last_automated_data_interval:
            bounds.append(self.first_after(last.end))
        if restriction.earliest:
            bounds.append(self.first_after(restriction.earliest - MOMENT))
        if not restriction.catchup or not bounds:
            bounds.append(self.last_by(pendulum.now("UTC")))
        due = max(bounds)
        if restriction.latest and due > restriction.latest:
            return None
        return DagRunInfo.exact(due)

    def infer_manual_data_interval(self, *, run_after):
        return DataInterval.exact(run_after)


class SunsetPlugin(AirflowPlugin):
    name = "sunset"
    timetables = (Sunset,)
