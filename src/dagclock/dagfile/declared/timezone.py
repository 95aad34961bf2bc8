"""Airflow's own ways to write a date."""

from collections.abc import Callable
from datetime import datetime, time, tzinfo
from functools import partial

import pendulum

from dagclock.dagfile.declared.record import record
from dagclock.interpreter.libraries.dates import DAY, from_clock, parse_date
from dagclock.interpreter.machine.compute import apply
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Behaviour, Call, Value
from dagclock.model.instants import zone


def _days_ago(
    now: datetime, n: float, hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0
) -> datetime:
    return datetime.combine(now, time(hour, minute, second, microsecond), pendulum.UTC) - n * DAY


def _default_zone(function: Callable[..., Value]) -> Behaviour:
    def handle(state: State, call: Call) -> Value:
        home = zone(record(state).release.settings.default_timezone)
        return apply(state, partial(function, home), call)

    return handle


def _make_aware(home: tzinfo, value: datetime, timezone: tzinfo | None = None) -> datetime:
    if value.tzinfo:
        raise ValueError("make_aware needs a datetime without a zone")
    tz, value = timezone or home, value.replace(fold=1)
    place = getattr(tz, "localize", None) or getattr(tz, "convert", None)
    return place(value) if place else value.replace(tzinfo=tz)


DATE_FUNCTIONS: dict[str, Behaviour] = {
    "airflow.days_ago": from_clock(_days_ago, DAY),
    "airflow.timezone.datetime": _default_zone(
        lambda home, *args, **named: datetime(*args, **{"tzinfo": home, **named})
    ),
    "airflow.timezone.make_aware": _default_zone(_make_aware),
    "airflow.timezone.parse": _default_zone(
        lambda home, string, timezone=None: parse_date(string, timezone or home)
    ),
    "airflow.timezone.utcnow": from_clock(lambda now: now.astimezone(pendulum.UTC)),
}
