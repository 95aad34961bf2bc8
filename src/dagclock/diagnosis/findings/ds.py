"""A `ds` that is not the date on the DAG's own clocks."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta

from dagclock.diagnosis.changes import changes_ahead
from dagclock.diagnosis.findings.finding import Finding, on_each_version
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.subject import Subject
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT, spell, to_utc, zone_name
from dagclock.timetables import Cron, Delta, EventsTimetable, OnceTimetable

DAY = timedelta(days=1)
STEPS_TRIED = 24


@on_each_version
def ds_on_another_day(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    zone, (_, latest, _) = forecast.zone, forecast.dag.restriction
    if zone_name(zone) == "UTC" or not forecast.runs:
        return
    with suppress(TimetableError, OverflowError):
        for date in _logical_dates(forecast):
            if date.date() == date.astimezone(zone).date() or date > (latest or date):
                continue
            # Of several runs a day, some are bound to fall on the far side of midnight in UTC.
            is_daily = isinstance(forecast.dag.timetable, EventsTimetable) or any(
                len(cron.wall_clock.times) == 1 for cron in subject.crons
            )
            yield Finding(
                "ds-other-day",
                "warning" if is_daily else "note",
                subject.line_of("schedule"),
                f"ds is a date in UTC. The run dated {spell(date, zone)} has the ds {date.date()}.",
                f"For the local date, use {{{{ logical_date.in_timezone('{zone_name(zone)}') "
                "| ds }}.",
            )
            return


def _logical_dates(forecast: Forecast) -> Iterator[datetime]:
    """Those of the coming runs that are likeliest to be near midnight, in UTC."""
    timetable, zone = forecast.dag.timetable, forecast.zone
    since = max(forecast.now, forecast.dag.restriction.earliest or forecast.now)
    if isinstance(timetable, EventsTimetable):
        yield from (date for date in timetable.event_dates if date >= since)
    if isinstance(timetable, OnceTimetable) and forecast.tick:
        yield forecast.tick
    for part in getattr(timetable, "parts", (timetable,)):
        covered = getattr(part, "interval", timedelta())
        for at in (since, *(change.at for change in changes_ahead(zone, since))):
            for ticks in part.ticks:
                if isinstance(ticks, Cron):
                    yield from (tick - covered for tick in _ends_of_a_day(ticks, at))
                elif isinstance(ticks, Delta) and forecast.tick:
                    yield from (tick - covered for tick in _steps(ticks, forecast.tick, at))


def _ends_of_a_day(cron: Cron, at: datetime) -> tuple[datetime, datetime]:
    """The first and the last tick of the first whole day after `at` that has any."""

    def end_of_day(within: datetime) -> datetime:
        return to_utc(datetime.combine(cron.reading(within) + DAY, time(), cron.timezone))

    first = cron.after(end_of_day(at) - MOMENT)
    return first, cron.before(end_of_day(first))


def _steps(delta: Delta, tick: datetime, at: datetime) -> Iterator[datetime]:
    if isinstance(delta.span, timedelta) and tick < at:
        tick -= (tick - at) // delta.span * delta.span
    for _ in range(STEPS_TRIED):
        yield tick
        tick = delta.after(tick)


CHECKS = (ds_on_another_day,)
