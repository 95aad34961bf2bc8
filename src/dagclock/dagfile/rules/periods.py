"""A DAG's zone, and the start and end dates of it and of its tasks."""

import re
from datetime import MAXYEAR, UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

import pendulum

from dagclock.dagfile.declared.dags import DagObject
from dagclock.dagfile.declared.record import decides
from dagclock.dagfile.rules.conditions import is_condition
from dagclock.dagfile.rules.notes import Invalid, Notes, known, spelled
from dagclock.errors import InvalidSchedule, Unknowable
from dagclock.interpreter.libraries.dates import parse_date
from dagclock.interpreter.libraries.zones import DateutilZone, has_lost_zone, offset_of, zone_of
from dagclock.interpreter.machine.values import Model, Opaque, Value
from dagclock.model.dag import Unmodelled
from dagclock.model.instants import YEARS, to_utc, zone

EVERY_HOUR = re.compile(r"@hourly|\S+( +\*){4}")
OUT_OF_RANGE = f"it is outside the years {YEARS[0]} to {YEARS[-1]}"
# Dates are stored as a float of seconds, in which this one is rounded up to the year 10000.
END_OF_TIME = datetime.max.replace(tzinfo=UTC).timestamp()


class Period(NamedTuple):
    """`timezone` is None if it is unknown."""

    timezone: tzinfo | None
    start: datetime | None
    end: datetime | None


def dag_period(dag: DagObject, notes: Notes) -> Period:
    home = zone(notes.release.settings.default_timezone)
    timezone = start = end = None
    with notes.about("start_date", line := dag.line_of("start_date"), "start_date"):
        timezone, start = _zone_and_start(dag, notes, home, line)
    with notes.about("end_date", line := dag.line_of("end_date")):
        end = _instant("end_date", dag.arguments.find("end_date"), home, line)
        _check_ends(dag, home)
    return Period(timezone, start, end)


def _check_ends(dag: DagObject, home: tzinfo) -> None:
    ends = [dag.arguments.find("end_date"), dag.first_defaults.find("end_date")]
    if all(end is None for end in ends):  # Or else Airflow may put one in place of a task's own.
        ends = [task.arguments.find("end_date") for task in dag.graph.tasks if task.is_certain]
    for end in ends:
        if not (isinstance(end, datetime) and end.year == MAXYEAR):
            continue
        if datetime.combine(end.date(), end.time(), end.tzinfo or home).timestamp() >= END_OF_TIME:
            raise Invalid("end_date is too late for Airflow to store; for no end, leave it out")


def _zone_and_start(
    dag: DagObject, notes: Notes, home: tzinfo, line: int
) -> tuple[tzinfo, datetime | None]:
    given = known(dag.arguments.find("start_date"), line)
    if isinstance(given, datetime) and given.year < YEARS[0] and not given.utcoffset():
        return home, _ancient_start(dag, given, home)
    adopts = notes.rules.dag_adopts_default_start_date
    default = dag.first_defaults.find("start_date")
    schedule = dag.arguments.get("schedule")
    has_cron = isinstance(schedule, str) and schedule not in ("@once", "@continuous")
    if notes.rules.needs_pendulum_zone and has_cron and has_lost_zone(given or default):
        raise Invalid("start_date is a pendulum date without a pendulum zone; give it a tz")
    if not isinstance(default, datetime | str | Opaque | Model | None):
        raise InvalidSchedule(f"start_date must be a datetime, not {spelled(default)}")
    start = _instant("start_date", given, home, line)
    zoned: Value = given
    # Airflow 2 also looks to default_args for the zone if the DAG's own date has none.
    if not isinstance(given, datetime) or not (adopts or given.tzinfo):
        zoned = _parsed(known(default, line), home) or given
        inherited = _instant("start_date", zoned, home, line)
        if "start_date" not in dag.arguments if adopts else isinstance(default, str):
            start = inherited
    elif default and isinstance(default, str) and not notes.rules.parses_spare_start_date:
        raise InvalidSchedule("the start_date in default_args must be a datetime, like the DAG's")
    if not (isinstance(zoned, datetime) and zoned.tzinfo) or has_lost_zone(zoned):
        return home, start
    if not isinstance(zoned.tzinfo, DateutilZone):
        return zone_of(zoned), start
    if isinstance(schedule, str) and has_cron and not EVERY_HOUR.fullmatch(schedule):
        what = "a zone from dateutil, which changes its clocks only with a recent dateutil"
        notes.unmodelled.append(Unmodelled(line, what, "runs"))
    return zone(zoned.tzinfo.key) if notes.rules.dateutil_names_zones else offset_of(zoned), start


def _ancient_start(dag: DagObject, start: datetime, home: tzinfo) -> datetime | None:
    """`datetime.min` is a common start for a DAG that no timetable counts from."""
    schedule = dag.arguments.get(dag.schedule_name, timedelta(days=1))
    if schedule is None or is_condition(schedule):
        return None
    # Without catchup, Airflow still looks for a tick at or before the start, and fails on none.
    has_tick = start == datetime.min and home is pendulum.UTC and schedule in ("@hourly", "@daily")
    if has_tick and dag.arguments.get("catchup") is False:
        return datetime(YEARS[0], 1, 1, tzinfo=UTC)  # Gives the same runs.
    raise Unknowable(OUT_OF_RANGE)


def _parsed(value: Value, home: tzinfo) -> Value:
    """In default_args, and only there, a date may be text."""
    if not (value and isinstance(value, str)):
        return value
    try:
        parsed: Value = parse_date(value, home)
    except ValueError:
        raise InvalidSchedule(f"{value!r} is not a date") from None
    return parsed


def _instant(name: str, value: Value, home: tzinfo, line: int) -> datetime | None:
    if known(value, line) is None:
        return None
    if not isinstance(value, datetime):
        raise InvalidSchedule(f"{name} must be a datetime, not {spelled(value)}")
    if name == "end_date" and value.year > YEARS[-1]:
        return None
    if value.year not in YEARS:
        raise Unknowable(OUT_OF_RANGE)
    if has_lost_zone(value) and value.utcoffset():
        raise Unknowable("it is a pendulum date in another library's zone")
    # Airflow fails to give a pendulum date the default zone, so that one is in the computer's.
    if value.tzinfo is None and home is not pendulum.UTC and not has_lost_zone(value):
        value = pendulum.instance(datetime.combine(value.date(), value.time()), home)
    return to_utc(value)


def task_periods(dag: DagObject, period: Period, notes: Notes) -> list[Period]:
    """One for each of the DAG's own tasks, and one more for all that unseen code may have added."""
    declared = [task.arguments for task in dag.graph.tasks]
    lines = [task.line for task in dag.graph.tasks]
    if dag.hidden_tasks:
        declared.append(dag.first_defaults)
        lines.append(dag.hidden_tasks[0].line)
    if not any(each.find("start_date") or each.find("end_date") for each in declared):
        return [period] * len(declared)
    # One task without an end, or an end on the DAG, makes the other tasks' ends of no account.
    ends_matter = not period.end and all(each.find("end_date") is not None for each in declared)
    home = zone(notes.release.settings.default_timezone)

    def date(name: str, value: Value, line: int, *, matters: bool) -> datetime | None:
        inherited = value is dag.first_defaults.find(name)
        readable = isinstance(value, datetime) or (inherited and isinstance(value, str))
        if value is None or not (matters or readable):
            return None
        subject = name if inherited else f"a task's {name}"
        with notes.about(subject, line := dag.line_of(name) if inherited else line):
            if not (readable or inherited):
                raise Unknowable(
                    f"only its operator can make sense of {spelled(known(value, line))}"
                )
            return _instant(name, _parsed(value, period.timezone or home), home, line)
        return None

    periods: list[Period] = []
    for arguments, line in zip(declared, lines, strict=True):
        start = date("start_date", arguments.find("start_date"), line, matters=not period.start)
        end = date("end_date", arguments.find("end_date"), line, matters=ends_matter)
        starts, ends = filter(None, (start, period.start)), filter(None, (end, period.end))
        periods.append(Period(period.timezone, max(starts, default=None), min(ends, default=None)))
    if not (dag.doubt or notes.unknowns):
        doubts = [*(task.doubt for task in dag.graph.tasks), *dag.hidden_tasks[:1]]
        _check_doubtful(periods, doubts, notes)
    return periods


def _check_doubtful(periods: list[Period], doubts: list[Opaque | None], notes: Notes) -> None:
    """A task that may not exist is of no account, unless it would widen the DAG's dates."""
    sure = [period for period, doubt in zip(periods, doubts, strict=True) if not doubt]
    if 0 < len(sure) < len(periods) and _widest(sure) != _widest(periods):
        notes.unknowns.append(decides(next(filter(None, doubts)), "the span of its tasks' dates"))


def _widest(periods: list[Period]) -> tuple[datetime | None, datetime | None]:
    ends = [period.end for period in periods if period.end]
    earliest = min((period.start for period in periods if period.start), default=None)
    return earliest, max(ends) if len(ends) == len(periods) else None
