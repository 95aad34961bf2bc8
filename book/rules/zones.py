"""Chapter 7."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .stories import DAY, HOUR, dag_file, schedule_of

DEFAULT_ZONE = "Australia/Sydney"


@dataclass(frozen=True)
class Change:
    """A clock change of 2025, and the local hour that it drops or repeats."""

    zone: str
    at: datetime
    hour: int
    is_forward: bool


def utc(month, day, hour):
    return datetime(2025, month, day, hour, tzinfo=UTC)


CHANGES = [
    Change("America/New_York", utc(3, 9, 7), hour=2, is_forward=True),
    Change("America/New_York", utc(11, 2, 6), hour=1, is_forward=False),
    Change("Europe/Berlin", utc(3, 30, 1), hour=2, is_forward=True),
    Change("Europe/Berlin", utc(10, 26, 1), hour=2, is_forward=False),
    Change("Australia/Sydney", utc(10, 4, 16), hour=2, is_forward=True),
    Change("Australia/Sydney", utc(4, 5, 16), hour=2, is_forward=False),
]


@stories(count=2, change=CHANGES, minute=[30, 10, 45])
def clock_change(version, change, minute):
    """Some DAGs, each with its own kind of schedule, meet a clock change."""
    zone = ZoneInfo(change.zone)
    start = change.at - DAY - 2 * HOUR
    local_start = start.astimezone(zone)
    config = {"default_timezone": DEFAULT_ZONE}
    airflow = Airflow(version, now=start, config=config)

    def deploy(dag_id, schedule, begins=local_start, **more):
        source = dag_file(schedule, catchup=True)
        airflow.deploy(
            source, dag_id=dag_id, start_date=begins, unpause=True, **more
        )

    morning = repr(f"{minute} 6 * * *")
    deploy("named", schedule_of(morning, "trigger", change.zone), start)
    deploy("local", morning)
    deploy("naive", morning, start.replace(tzinfo=None))
    deploy("delta", repr(DAY))
    night = repr(f"{minute} {change.hour} * * *")
    deploy("night", night)
    if change.is_forward:
        intervals = schedule_of(night, "interval", change.zone)
        deploy("no_catchup", intervals, catchup=False)
    deploy(
        "hourly",
        repr(f"{minute} * * * *"),
        (change.at - 2 * HOUR).astimezone(zone),
        end_date=change.at + HOUR,
    )
    airflow.run_until(change.at + DAY + 7 * HOUR)


def clock_times(story, dag_id, zone):
    runs = story.runs.of(dag_id).in_zone(zone)
    return {(run.run_after.hour, run.run_after.minute) for run in runs}


def starts_near_the_change(story, dag_id):
    """How long after the change each run starts, within an hour of it."""
    offsets = (
        run.started_at - story.change.at for run in story.runs.of(dag_id)
    )
    return [offset for offset in offsets if abs(offset) <= HOUR]


@rule(clock_change)
def zone_of_a_cron(story):
    """A cron is read in its timetable's zone, or else that of `start_date`,
    or else `default_timezone`

    The timetable's zone wins

    The `timezone` of a timetable that you name

    The zone of `start_date`

    The installation's `default_timezone`

    gives the DAG its time zone

    because the `start_date` is

    on `start_date`

    A named timetable ignores it

    The last applies to a `start_date` without a zone, such as a plain
    `datetime(2025, 1, 1)`

    A timetable that you name takes a zone too

    a plain cron takes its zone from there

    moves every tick

    the `timezone` of its timetable

    the first of these that it finds

    a local `start_date`, so its schedule is read in Sydney time

    The cron is read in another zone

    by your zone's offset

    in the DAG's own zone

    Give `start_date` your zone
    """
    morning = {(6, story.minute)}
    yield clock_times(story, "named", story.change.zone) == morning
    yield clock_times(story, "local", story.change.zone) == morning
    yield clock_times(story, "naive", DEFAULT_ZONE) == morning


@rule(clock_change)
def dates_are_stored_in_utc(story):
    """A run's dates are stored in UTC

    keeps every date in UTC

    stores that
    """
    for run in story.runs:
        for date in (run.logical_date, *run.data_interval):
            yield not date.utcoffset()


@rule(clock_change)
def cron_keeps_time_and_timedelta_keeps_gap(story):
    """When the clocks change, a local cron keeps the local time, and a
    timedelta keeps the gap
    """
    for runs in (story.runs.of("local"), story.runs.of("delta")):
        yield runs[0].logical_date < story.change.at < runs[-1].run_after
    yield clock_times(story, "local", story.change.zone) == {
        (6, story.minute)
    }
    for earlier, later in pairwise(story.runs.of("delta")):
        yield later.started_at - earlier.started_at == DAY


@rule(clock_change)
def missing_time_moves_forward(story):
    """A fixed time in the missing hour moves forward with the clocks

    moves the tick to one that does

    keeps its minutes

    moves forward with the clocks

    Turn catchup on

    does not run as soon as the clocks have jumped

    when it would have come had the clocks not changed

    has moved forward

    Daylight saving (DST) moved

    The clocks went forward
    """
    if story.change.is_forward:
        moved = timedelta(minutes=story.minute)
        yield starts_near_the_change(story, "night") == [moved]


@rule(clock_change, on="before 3.4", about="catchup off, interval timetable")
def missing_time_loses_its_run(story):
    """with intervals and catchup off, its run is lost

    is skipped

    with catchup off it moves on

    the run could be lost
    """
    if story.change.is_forward:
        yield not starts_near_the_change(story, "no_catchup")
        yield len(story.runs.of("no_catchup")) == 1


@rule(clock_change)
def repeated_hour(story):
    """A fixed time in the repeated hour runs only in the second pass

    An every-hour cron runs in both

    the later of its two instants

    lets the first pass go by, and runs in the second

    a job at a fixed time is not doubled

    in the second pass

    runs in both passes

    is a list of fixed times

    treats `30 * * * *` differently
    """
    if not story.change.is_forward:
        second = timedelta(minutes=story.minute)
        yield starts_near_the_change(story, "night") == [second]
        yield starts_near_the_change(story, "hourly") == [
            second - HOUR,
            second,
        ]


@rule(clock_change, about="cron")
def cron_keeps_the_time(story):
    """It keeps the local time

    cron

    The zone of `start_date` holds a cron to the local clock

    A time on the wall clock is a cron

    Write the local time, and name the zone
    """
    times = clock_times(story, "local", story.change.zone)
    yield times == {(6, story.minute)}


@rule(clock_change, about="timedelta")
def timedelta_keeps_the_gap(story):
    """It keeps the gap

    is counted in UTC, whatever the zone of `start_date`

    keeps its gap

    the clocks change

    drifts on the wall clock

    cannot keep its time on the clock

    the run moves

    A timedelta ignores it
    """
    yield len(clock_times(story, "delta", "UTC")) == 1
    yield len(clock_times(story, "delta", story.change.zone)) == 2


@rule(clock_change)
def every_hour_cron_follows_real_time(story):
    """covers every hour, the cron follows the time that really passes

    follows the time that really passes

    whose hour field covers every hour
    """
    for earlier, later in pairwise(story.runs.of("hourly")):
        yield later.started_at - earlier.started_at == HOUR


@rule(clock_change)
def clocks_go_forward_in_spring(story):
    """the seasons swap

    have gone forward

    remove some local times in spring, and repeat some in autumn
    """
    at, zone = story.change.at, ZoneInfo(story.change.zone)
    old, new = (one.astimezone(zone).utcoffset() for one in (at - HOUR, at))
    is_southern = story.change.zone.startswith("Australia")
    is_spring = (at.month > 6) == is_southern
    yield new - old == (HOUR if is_spring else -HOUR)


@rule(clock_change, about="cron")
def local_cron_moves_in_utc(story):
    """right for one season only

    In a zone with DST, one is short each year and one is long
    """
    first, *_, last = story.runs.of("local")
    ticks = [first.logical_date, *story.runs.of("local").each("run_after")]
    gaps = {later - earlier for earlier, later in pairwise(ticks)}
    yield (DAY - HOUR if story.change.is_forward else DAY + HOUR) in gaps
    yield first.logical_date.hour != last.run_after.hour


@rule(clock_change)
def interval_ends_on_the_local_tick(story):
    """`data_interval_end`"""
    for run in story.runs.of("local").in_zone(story.change.zone):
        end = run.data_interval_end
        yield (end.hour, end.minute) == (6, story.minute)
        yield end == run.run_after


@rule(clock_change)
def zones_change_on_different_dates(story):
    """New York, Sydney and UTC move against each other on different dates"""
    for name in ("America/New_York", "Australia/Sydney", "UTC"):
        around = (story.change.at - DAY, story.change.at + DAY)
        old, new = (at.astimezone(ZoneInfo(name)) for at in around)
        has_moved = old.utcoffset() != new.utcoffset()
        yield has_moved == (name == story.change.zone)
